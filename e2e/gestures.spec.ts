import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, test } from './cockpit';

const CLOSE = ['ledger.csv', 'accounts.csv', 'close.yaml'].map(
  (name) => `${process.cwd()}/test/fixtures/close/${name}`,
);
const listed = (page, region) => page.getByRole('region', { name: region, exact: true }).getByRole('link');

test('a double click acts once', async ({ cockpit }) => {
  const { page, button, verdict } = cockpit;
  await cockpit.drop({ 'a 1.csv': 'k,v\nA,1\n', 'a 2.csv': 'k,v\nB,2\n' });
  await button('Join 2 as one dataset').dblclick();
  await expect(listed(page, 'Datasets')).toHaveText(['a2']);
  await page.getByRole('button', { name: 'A group’s month end' }).dblclick();
  await button('Remove operation').dblclick();
  await expect(page.getByRole('navigation', { name: 'Operations' })).toContainText('Check Multiple Keys');
  await cockpit.link('Cockpit');
  await button('Run A group’s month end').dblclick();
  await expect(verdict).toBeVisible();
  await cockpit.link(/^Ledgers/);
  await button('Check Missing Keys').dblclick();
  await expect(cockpit.preview).toBeVisible();
  await cockpit.link('Workspace');
  await expect(listed(page, 'Datasets')).toHaveCount(3);
  await expect(listed(page, 'DTPs')).toHaveCount(2);
  await expect(listed(page, 'Runs')).toHaveCount(1);
});

test('edits have undo and redo, and outlast a reload while the worker is busy', async ({ cockpit, context }) => {
  const { page, click, preview } = cockpit;
  await context.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    // Stands for a long run, behind which an edit waits to be saved.
    Worker.prototype.postMessage = function (...message) {
      if (!(window.isBusy && JSON.stringify(message).includes('saveDtp'))) post.apply(this, message);
    };
  });
  await page.reload();
  await cockpit.drop(CLOSE);
  await cockpit.link('Close');
  const steps = page.getByRole('navigation', { name: 'Operations' }).locator('.step');
  await click('Remove operation');
  await expect(steps).toHaveCount(3);
  await click('Undo edit');
  await expect(preview).toContainText('Kept 8 of 11 rows');
  await page.keyboard.press('Control+Shift+Z');
  await expect(steps).toHaveCount(3);
  await page.keyboard.press('Control+Z');

  const name = page.getByRole('textbox', { name: 'Name in the audit' });
  await name.pressSequentially('Posted');
  await click('Undo edit');
  await expect(name).toHaveValue('');
  await page.evaluate(() => Object.assign(window, { isBusy: true }) && undefined);
  await name.fill('Cut off');
  await page.reload();
  await click('Run');
  await expect(page.getByRole('table', { name: 'Audit' })).toContainText('1. Cut off');

  await click('Edit DTP');
  await name.fill('Cut-off');
  await expect(cockpit.button('Undo edit')).toBeEnabled();
  await cockpit.link(/^accounts/);
  await cockpit.menu('More for this dataset', 'Rename');
  await page.getByRole('dialog').getByRole('textbox').fill('Chart');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Chart' })).toBeVisible();
  await cockpit.link('Close');
  await expect(cockpit.button('Undo edit')).toBeDisabled();
});

test('a parameter has one value on every way to run, and a second DTP says what it starts from', async ({
  cockpit,
}) => {
  const { page, click, verdict, menu } = cockpit;
  const dialog = page.getByRole('dialog');
  await cockpit.drop(CLOSE);
  await page.getByLabel('CUTOFF').fill('2026-02-28');
  await cockpit.link('Close');
  await expect(page.getByLabel('CUTOFF')).toHaveValue('2026-02-28');
  await expect(cockpit.preview).toContainText('Kept 9 of 11 rows');
  await click('Run');
  await expect(verdict).toContainText('5 of 8 rows');
  await click('Accept exceptions…');
  await expect(dialog.getByLabel('CUTOFF')).toHaveValue('2026-02-28');
  await click('Cancel');
  await cockpit.drop({ 'accounts.csv': 'Account,Name\n1000,Cash\n2000,Payables\n3000,Revenue\n9001,New\n' });
  await expect(dialog.getByLabel('CUTOFF')).toHaveValue('2026-02-28');
  await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(verdict).toContainText('3 of 8 rows');

  await click('Edit DTP');
  await menu('More for this DTP', 'Make a copy');
  await expect(page.getByLabel('ledger starts from')).toHaveValue('loaded');
  await click('Run');
  await expect(verdict).toContainText('worth 1,259.70 of 3,204.30');

  await cockpit.drop([CLOSE[2]]);
  await expect(cockpit.preview).toContainText('has changed ledger, and this DTP would change it too');
  await cockpit.look('starts-from');
  await click('The result of Close');
  await expect(page.getByText('ledger was read as Close left it')).toBeVisible();

  await cockpit.link(/^accounts/);
  await menu('More for this dataset', 'Delete');
  await expect(dialog).toContainText('The DTP Close needs accounts');
  await cockpit.look('losses');
  await click('Delete');
  await expect(listed(page, 'Datasets')).toHaveCount(1);
  await click('Take back last change');
  await click('Take back');
  await cockpit.link(/^accounts/);
  await click('2 versions');
  await click('Restore version 1');
  await expect(dialog).toContainText('version 1 restored');
  await cockpit.look('versions');
});

test('a test is out of date once its data changes, and Find all shows all at 1024 px', async ({ cockpit }) => {
  const { page, click, verdict } = cockpit;
  await page.setViewportSize({ width: 1024, height: 768 });
  const rows = (count, word) =>
    `id,name,street,town\n${Array.from({ length: count }, (_, n) => `${n},${word} Trading Company ${n},${n} Long Street Name,Newcastle upon Tyne\n`).join('')}`;
  await cockpit.drop({ 'first.csv': rows(300, 'North'), 'second.csv': rows(300, 'North') });
  await expect(listed(page, 'Datasets')).toHaveCount(2);
  await cockpit.link('Tests');
  await click('New test');
  await click('Run test');
  await expect(verdict).toContainText('Passed');
  await cockpit.link(/^second/);
  await cockpit.upload(() => cockpit.menu('More for this dataset', 'Load a new file'), {
    'next.csv': rows(300, 'South'),
  });
  await click('Load');
  await expect(page.getByText('from next.csv')).toBeVisible();
  await cockpit.link('Tests');
  await expect(page.getByText('Its data has changed since it last ran')).toBeVisible();
  await expect(cockpit.button('Download results')).toHaveCount(0);
  await click('Run test');
  await click('Find all');
  await expect(page.getByRole('grid', { name: 'All that differs in second' })).toHaveAttribute('aria-rowcount', '301');
  await expect(page.getByRole('cell', { name: 'South Trading Company 0', exact: true })).toBeInViewport({ ratio: 1 });
  await cockpit.look('find-all');
});

test('small things stay where the user left them', async ({ cockpit }) => {
  const { page, click } = cockpit;
  await page.setViewportSize({ width: 1024, height: 768 });
  const fields = Array.from({ length: 20 }, (_, n) => `Field${n}`);
  const keys = Array.from({ length: 12 }, (_, n) => (n < 2 ? ` 00ÉK-${n}` : `${n < 7 ? 'x' : 'y'}${n}`));
  await cockpit.drop({
    'wide.csv': `Key,${fields}\n${[...keys, ...'aabbccddaabbccdd'].map((key, n) => `${key},${fields.map(() => n)}\n`).join('')}`,
    'codes.csv': 'Key,Name\nek0,p\nek1,q\na,r\nb,s\nc,t\nd,u\n',
    'check.yaml':
      'format: 1\nname: Check\noperations:\n  - { operation: check-missing-keys, target: wide, source: codes, match: [{ target: Key, source: Key }] }\n',
  });
  await cockpit.link(/^wide/);
  const grid = page.getByRole('grid');
  await grid.evaluate((element) => element.scrollTo(5000, 0));
  await grid.getByRole('button', { name: 'Field19' }).click();
  await page.getByRole('menuitem', { name: /descending/i }).click();
  await expect(grid.getByRole('row').nth(1)).toContainText('27');
  await expect(grid.getByRole('button', { name: 'Field19' })).toBeInViewport();

  await cockpit.link('Check');
  await expect(page.getByRole('button', { name: /^Ignore .*,.* and / })).toBeInViewport({ ratio: 1 });
  await cockpit.look('combined-ignore');
  const formula = page.getByRole('textbox', { name: 'Filter for the target' });
  await formula.pressSequentially('case');
  await expect(page.getByRole('listbox', { name: 'Completions' })).toBeVisible();
  await formula.press('Enter');
  await formula.pressSequentially('when true then true end');
  await expect(formula.locator('.cm-line')).toHaveText(['case', 'when true then true end']);

  await click('Run');
  await click('Accept exceptions…');
  for (const search of ['x', 'y']) {
    await page.getByRole('searchbox', { name: 'Find keys' }).fill(search);
    await page.getByRole('checkbox', { name: 'All 5 keys' }).check();
  }
  await expect(page.getByText('10 of 12 keys ticked')).toBeVisible();
});

/** Puts files into the browser's storage as release 0.1.0 keeps them, from a page of the same origin that is not the app. */
async function store(page, entries) {
  await page.goto('/third-party-notices.txt');
  await page.evaluate(
    async (all) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('tieout-files', {
        create: true,
      });
      const opening = indexedDB.open('tieout', 1);
      const database = await new Promise((opened) => opening.addEventListener('success', () => opened(opening.result)));
      for (const [name, bytes] of all.filter(([path]) => /^files\/./.test(path))) {
        const writable = await (await folder.getFileHandle(name.slice(6), { create: true })).createWritable();
        await writable.write(Uint8Array.from(bytes));
        await writable.close();
      }
      const manifest = all.find(([path]) => path === 'workspace.json');
      const transaction = database.transaction('workspace', 'readwrite');
      const list = transaction.objectStore('workspace');
      if (manifest) list.put(new TextDecoder().decode(Uint8Array.from(manifest[1])), 'manifest');
      else list.delete('manifest');
      await new Promise((done) => transaction.addEventListener('complete', done));
    },
    entries.map(([name, bytes]) => [name, [...bytes]]),
  );
}

test('format 1 opens in a browser, and files that have lost their manifest are left alone', async ({ cockpit }) => {
  const { page, verdict } = cockpit;
  await cockpit.drop({ 'a.csv': 'k\n1\n' });
  await expect(listed(page, 'Datasets')).toHaveCount(1);
  const entries = Object.entries(unzipSync(readFileSync('test/fixtures/format-1/folder.zip')));
  await store(
    page,
    entries.filter(([name]) => name !== 'workspace.json'),
  );
  await page.goto('/');
  await expect(page.getByText('has lost the list of them. Nothing was deleted')).toBeVisible();

  await store(
    page,
    entries.filter(([name]) => name === 'workspace.json'),
  );
  await page.goto('/');
  await cockpit.click('Run Close');
  await expect(verdict).toContainText('worth 1,259.70 of 3,204.30');
  await page.goto('/#/runs/2');
  await page.reload();
  expect((await cockpit.replayEvidence()).verdict).toContain('worth 299.70 of 2,244.30');
});
