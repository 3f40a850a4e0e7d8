import { request } from 'node:http';
import { chromium } from '@playwright/test';
import { cli, drive, expect, launchOptions, serve, test } from './cockpit';
import { invoices } from './samples';

async function runExample({ page, click, verdict }) {
  await page.getByRole('button', { name: 'Keep the highest price' }).click();
  await click('Run');
  await expect(verdict).toContainText('Deleted 1 of 3 rows');
}
const RESULT = 'PRODUCT,PRICE,VALUE\nProd 01,4,21\nProd 02,5,20\n';

test('the workspace survives a browser restart', async ({ baseURL }, testInfo) => {
  const launch = () => chromium.launchPersistentContext(testInfo.outputPath('profile'), { ...launchOptions, baseURL });
  const first = await launch();
  await first.pages()[0].goto('/');
  await runExample(drive(first.pages()[0], testInfo));
  await first.close();

  const second = await launch();
  await second.pages()[0].goto('/#/runs/1');
  expect((await drive(second.pages()[0], testInfo).download('Download result')).text).toBe(RESULT);
  await second.close();
});

test('a second tab waits, and can take over and give back', async ({ cockpit, context }, testInfo) => {
  await runExample(cockpit);
  const other = drive(await context.newPage(), testInfo);
  await other.page.goto('/#/runs/1');
  await other.click('Use it here');
  await other.click('Undo');
  await expect(other.page.getByText('This run was undone')).toBeVisible();
  await expect(cockpit.page.getByRole('heading', { name: 'Tieout is open in another tab' })).toBeVisible();
  await cockpit.look('other-tab');
  await cockpit.click('Use it here');
  await expect(cockpit.page.getByText('This run was undone')).toBeVisible();
});

test('a full disk is a clear error that loses nothing', async ({ cockpit, context, baseURL }) => {
  await runExample(cockpit);
  const session = await context.newCDPSession(cockpit.page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: baseURL, quotaSize: 2e6 });
  await cockpit.drop({ 'large.csv': invoices(200_000) });
  await expect(cockpit.page.getByRole('alert')).toContainText('The disk is full');
  await cockpit.page.goto('/#/runs/1');
  await cockpit.page.reload();
  await expect(cockpit.verdict).toBeVisible();
  await cockpit.drop({ 'Prices.csv': `PRODUCT,PRICE,VALUE\n${'Prod 09,1,1\n'.repeat(400_000)}` });
  await cockpit.page.getByRole('dialog').getByRole('button', { name: 'Run', exact: true }).click();
  await expect(cockpit.page.getByRole('alert')).toContainText('The disk is full');
  await cockpit.page.reload();
  await expect(cockpit.page.getByRole('region', { name: 'Runs' }).getByRole('link')).toHaveCount(1);
  expect((await cockpit.download('Download result')).text).toBe(RESULT);
  await expect(cockpit.page.getByRole('region', { name: 'Datasets' }).getByRole('link')).toHaveCount(1);
});

test('a workspace is exported, cleaned up and imported', async ({ cockpit }) => {
  const { page, click } = cockpit;
  await runExample(cockpit);
  await cockpit.link('Workspace');
  await cockpit.look('workspace');
  const archive = await cockpit.download('Export workspace');
  await cockpit.type('Runs to keep for each DTP', '0');
  await click('Delete old versions and runs…');
  await expect(page.getByRole('dialog')).toContainText('0 old versions and 1 run go for good');
  await click('Delete');
  await expect(page.getByRole('region', { name: 'Runs' })).toContainText('None yet');

  await cockpit.upload(() => click('Import workspace…'), [archive.path]);
  await click('Replace');
  await expect(page.getByText(/^Imported Tieout workspace.*1 dataset, 1 DTP and 1 run/)).toBeVisible();
  await click('Take back last change');
  await click('Take back');
  await expect(page.getByRole('region', { name: 'Runs' })).toContainText('None yet');

  await cockpit.drop([archive.path]);
  await click('Replace');
  await cockpit.link('#1');
  expect((await cockpit.download('Download result')).text).toBe(RESULT);
});

test('no file handle is posted to a worker, since WebKit cannot clone one', async ({ cockpit, context }) => {
  const refuseHandles = () => {
    const { postMessage } = Worker.prototype;
    const hasHandle = (value) =>
      value instanceof FileSystemHandle ||
      (!!value && typeof value === 'object' && !ArrayBuffer.isView(value) && Object.values(value).some(hasHandle));
    Worker.prototype.postMessage = function (message, ...rest) {
      if (hasHandle(message)) throw new DOMException('The object can not be cloned.', 'DataCloneError');
      postMessage.call(this, message, ...rest);
    };
  };
  await context.route(/\/worker-[\w-]+\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${refuseHandles})();${await response.text()}` });
  });
  await cockpit.page.reload();
  await runExample(cockpit);
  await cockpit.page.reload();
  await expect(cockpit.verdict).toBeVisible();
});

test('with no storage it still works, and says that nothing is kept', async ({ cockpit, context }) => {
  await context.route(/\/worker-[\w-]+\.js$/, async (route) => {
    const response = await route.fetch();
    const refusal = 'navigator.storage.getDirectory = () => Promise.reject(new DOMException("", "SecurityError"));';
    await route.fulfill({ response, body: refusal + (await response.text()) });
  });
  await cockpit.page.reload();
  await expect(cockpit.page.getByText('nothing will be kept')).toBeVisible();
  await runExample(cockpit);
});

test('serve --workspace shows the CLI’s runs, to its own page with the token only', async ({ cockpit }, testInfo) => {
  const workspace = testInfo.outputPath('workspace');
  const [file] = cockpit.write({ 'prices.csv': 'k,v\nA,1\nA,2\n' });
  cli('delete-multiple-keys', file, '--key', 'k', '--workspace', workspace);
  const { url, stop } = await serve('--workspace', workspace);
  try {
    await cockpit.page.goto(url);
    await cockpit.link('#1');
    expect((await cockpit.download('Download result')).text).toBe('k,v\nA,1\n');
    cli('delete-multiple-keys', file, '--key', 'k', '--sort', 'v desc', '--workspace', workspace);
    await cockpit.link('#2');
    await cockpit.page.reload();
    await cockpit.drop({ 'dropped.csv': 'a,b\n1,2\n' });
    await cockpit.rows('First rows of dropped', ['1|2']);

    const { origin, searchParams } = new URL(url);
    const Authorization = `Bearer ${searchParams.get('token')}`;
    const status = (headers) =>
      new Promise((answered) =>
        request(`${origin}/api/call`, { method: 'POST', headers, family: 4 }, (response) =>
          answered(response.resume().statusCode),
        ).end('{"method":"overview","request":{},"jobId":"1"}'),
      );
    expect(await status({ Authorization })).toBe(200);
    expect(await status({})).toBe(401);
    expect(await status({ Authorization: `${Authorization.slice(0, -1)}!` })).toBe(401);
    expect(await status({ Authorization, Origin: 'http://localhost:1' })).toBe(403);
    expect(await status({ Authorization, Host: 'elsewhere.invalid' })).toBe(403);
  } finally {
    stop();
  }
});
