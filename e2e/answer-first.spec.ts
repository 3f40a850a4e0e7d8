import { expect, test } from './cockpit';

const FILES = {
  'ledger.csv': `Account,Text\n${Array.from({ length: 40 }, (_, n) => `K${100 + (n % 20)},Posting ${n}\n`).join('')}`,
  'chart.csv': `Account,Name\n${Array.from({ length: 19 }, (_, n) => `K${100 + n},Name ${n}\n`).join('')}`,
};
const suggestion = (page) => page.getByRole('region', { name: 'Suggested checks' }).getByRole('button').first();

/** In the page: keeps the manifest's table busy, so that files can be copied but no commit can end. */
const blockCommits = () =>
  new Promise((blocked) => {
    indexedDB.open('tieout').onsuccess = ({ target }) => {
      const table = target.result.transaction('workspace', 'readwrite').objectStore('workspace');
      const again = () => {
        table.get('owner').onsuccess = () => blocked(again());
      };
      again();
    };
  });

/** In the page: holds back the call that stores dropped files, until `window.store()`. */
function holdStoring() {
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...args) {
    if (args[0].argumentList?.[0]?.value === 'addFiles') window.store = () => postMessage.apply(this, args);
    else postMessage.apply(this, args);
  };
}

const storedFileCount = (page) =>
  page.evaluate(async () => {
    const folders = await Array.fromAsync((await navigator.storage.getDirectory()).values());
    return (await Promise.all(folders.map((folder) => Array.fromAsync(folder.keys())))).flat().length;
  });

test('the count shows before the files are stored, and a page that closes then asks, and keeps nothing', async ({
  cockpit,
  context,
}) => {
  const { page } = cockpit;
  // This screen shows only once the workspace is open.
  await cockpit.link('Workspace');
  await expect(page.getByRole('heading', { level: 1, name: 'Workspace' })).toBeVisible();
  await cockpit.link('Cockpit');
  await page.evaluate(blockCommits);
  await cockpit.drop(FILES);
  await expect(suggestion(page)).toContainText('2 missing');
  await expect(page.getByRole('status').filter({ hasText: 'Adding files' })).toBeVisible();
  await expect.poll(() => storedFileCount(page)).toBeGreaterThanOrEqual(2);

  const [question] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
  expect(question.type()).toBe('beforeunload');
  await Promise.all([page.waitForEvent('close'), question.accept()]);

  const next = await context.newPage();
  await next.goto('/');
  await expect(next.getByRole('button', { name: 'Choose files' })).toBeVisible();
  await expect(next.getByRole('link', { name: /ledger|chart/ })).toHaveCount(0);
});

test('a file that changes before it is stored takes its answer with it', async ({ cockpit }) => {
  const { page } = cockpit;
  await page.evaluate(holdStoring);
  await cockpit.drop(FILES);
  await expect(suggestion(page)).toContainText('2 missing');
  cockpit.write({ 'ledger.csv': 'Account,Text\nK999,Saved again\n' });
  await page.evaluate(() => window.store());
  await expect(page.getByRole('alert').filter({ hasText: 'changed or moved since it was dropped' })).toBeVisible();
  await expect(page.getByRole('table', { name: 'First rows of chart' })).toBeVisible();
  await expect(suggestion(page)).toBeHidden();
});

test('Check Missing Keys takes all the ledgers that were dropped, but for a copy', async ({ cockpit }) => {
  const ledger = (company) => FILES['ledger.csv'].replaceAll('Posting', company);
  await cockpit.drop({
    'chart.csv': FILES['chart.csv'],
    ...Object.fromEntries(['Austria', 'Belgium', 'Spain'].map((company) => [`ledger ${company}.csv`, ledger(company)])),
    'ledger Spain (1).csv': ledger('Spain'),
  });
  await expect(suggestion(cockpit.page)).toContainText('6 missing');
  await expect(cockpit.page.getByText('is a copy of ledger Spain, and is left out.')).toBeVisible();
  await expect(cockpit.page.getByRole('table', { name: 'First rows of chart' })).toBeVisible();
  await cockpit.look('dropped-ledgers');
  await cockpit.click('Check Missing Keys');
  await cockpit.click('Run');
  await expect(cockpit.verdict).toContainText('6 of 120 rows in ledger are missing from chart');
});
