import { createServer } from 'node:http';
import { expect, test } from './cockpit';
import { customers, invoices } from './samples';

test('from two dropped files to a downloaded report takes three clicks', async ({ cockpit }) => {
  await cockpit.drop({ 'customers.csv': customers(), 'invoices.csv': invoices() });
  await expect(cockpit.page.getByRole('table', { name: 'First rows of invoices' })).toBeVisible();
  await cockpit.look('just-added');
  await cockpit.click('Check Missing Keys');
  await expect(cockpit.page.getByText('98% of 1,200 rows match')).toBeVisible();
  await cockpit.look('editor');
  await cockpit.click('Run');
  await expect(cockpit.verdict).toHaveText(
    '24 of 1,200 rows in invoices are missing from customers (7 distinct keys).',
  );
  await cockpit.look('run');
  const lines = (await cockpit.download('Download report')).text.trimEnd().split('\r\n');
  expect(lines).toHaveLength(25);
  expect(lines[0]).toMatch(/^\ufeffOperation,Dataset,Finding,Input file,Line,.*Invoice,Customer,Posted,Amount,Status$/);
  expect(lines[1]).toMatch(
    /^1\. Check Missing Keys,invoices,missing key,invoices\.csv,9,.*INV-260008,C2001,2026-11-08,566\.33,posted$/,
  );

  for (const [item, start] of [
    ['Excel', 'PK'],
    ['HTML', '<!doctype html>'],
  ]) {
    expect((await cockpit.download(() => cockpit.menu('Formats for report', item))).text.startsWith(start)).toBe(true);
  }
});

test('Matching Fields take options, a validity and a condition', async ({ cockpit }) => {
  const { page, click, choose, preview } = cockpit;
  await cockpit.drop({
    'postings.csv': 'Centre,Day,Amount\n0071,2026-01-15,5\n0071,2026-03-01,5\n0072,2026-01-20,500\n0072,2026-01-21,5\n',
    'centres.csv': 'Centre,From,To,Ceiling\n71,2026-01-01,2026-01-31,100\n72,2026-01-01,,100\n',
  });
  await expect(page.getByRole('table', { name: 'First rows of centres' })).toBeVisible();
  await click('Check Missing Keys');
  await expect(preview).toContainText('4 of 4 rows');
  await click('Options for pair 1');
  await page.getByRole('checkbox', { name: 'Ignore leading zeros' }).check();
  await page.keyboard.press('Escape');
  await expect(preview).toContainText('Nothing is missing');
  await click('Valid between');
  await choose('Target date 1', 'Day');
  await choose('Valid from 1', 'From');
  await choose('Valid to 1', 'To');
  await expect(preview).toContainText('1 of 4 rows');
  await click('SQL condition');
  await cockpit.type('Condition 1', 'target.Amount <= source.Ceiling ');
  await expect(preview).toContainText('2 of 4 rows');
  await cockpit.look('conditions');

  for (const name of ['Remove condition 1', 'Remove valid between 1', 'Remove pair 1']) await click(name);
  await expect(preview).toContainText('Add at least one Matching Fields pair or one condition');
});

test('duplicates are previewed, removed and downloaded', async ({ cockpit }) => {
  const { page, click, preview } = cockpit;
  await cockpit.drop({
    'prices.csv':
      'Item;Price;Changed\nBolt;9,50;25.03.2026\nNut;1,20;02.01.2026\nBolt;1.200,00;01.02.2026\nBolt;80,25;01.04.2026\n',
  });
  await click('Delete Multiple Keys');
  await expect(preview).toContainText('No key repeats');
  await page.getByRole('checkbox', { name: 'Item' }).check();
  await click('Add sort field');
  await cockpit.choose('Sort field 1', 'Price');
  const sql = page.getByRole('textbox', { name: 'Sort criterion as SQL' });
  await expect(sql).toHaveText('Price desc');
  await cockpit.rows('By key', [
    'stays|4|Bolt|1.200,00|01.02.2026',
    'goes|2|Bolt|9,50|25.03.2026',
    'goes|5|Bolt|80,25|01.04.2026',
  ]);
  await cockpit.look('duplicates');

  await sql.fill("(select 1 from 'other.csv')");
  await expect(preview).toContainText('cannot hold a query');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('select');
  await cockpit.look('broken-formula');

  await sql.fill('');
  await sql.pressSequentially('Price + 1234567890 asc');
  await expect(sql).toHaveText('Price + 1234567890 asc');
  await sql.fill('');
  await sql.pressSequentially('Cha');
  await page
    .getByRole('option', { name: 'Changed field' })
    .or(page.getByRole('option', { name: 'Changedfield' }))
    .click();
  await page.keyboard.type(' desc ');
  await click('Run');
  await expect(cockpit.verdict).toContainText('Deleted 2 of 4 rows');
  expect((await cockpit.download('Download result')).text).toBe(
    'Item;Price;Changed\nNut;1,20;02.01.2026\nBolt;80,25;01.04.2026\n',
  );
  expect((await cockpit.download('Download report')).text).toContain(';2;5;Bolt;9,50;25.03.2026');
});

test('an unsettled field asks, and the DTP remembers the answer', async ({ cockpit }) => {
  await cockpit.drop({ 'rates.csv': 'k,d\nA,11/02/2025\nA,01/04/2025\n' });
  await cockpit.click('Delete Multiple Keys');
  await cockpit.page.getByRole('checkbox', { name: 'k', exact: true }).check();
  await cockpit.click('Run');
  await expect(cockpit.verdict).toContainText('day first or month first');
  await cockpit.look('question');
  await cockpit.click('Date, day first (31/12/2026)');
  await expect(cockpit.verdict).toContainText('Deleted 1 of 2 rows');
  expect((await cockpit.download('Download result')).text).toBe('k,d\nA,11/02/2025\n');
});

test('a result that would run in a spreadsheet downloads as a workbook, and markup stays text', async ({ cockpit }) => {
  await cockpit.drop({ 'risky.csv': 'k,v\n<img src=x>,=2+2\n' });
  await cockpit.rows('First rows of risky', ['<img src=x>|=2+2']);
  await cockpit.link('risky');
  expect((await cockpit.download('Download')).name).toBe('risky.xlsx');
});

test('a long run shows progress, and a cancelled one is saved and changes nothing', async ({ cockpit }) => {
  await cockpit.drop({ 'a.csv': invoices(150_000), 'b.csv': invoices(150_000) });
  await expect(cockpit.page.getByRole('table', { name: 'First rows of b' })).toBeVisible();
  await cockpit.click('Check Missing Keys');
  await cockpit.click('SQL condition');
  await cockpit.type('Condition 1', 'target.Amount * source.Amount < 0 ');
  await cockpit.click('Run');
  await expect(cockpit.page.getByRole('status').filter({ hasText: 'Running · Comparing keys' })).toBeVisible();
  await cockpit.click('Cancel');
  await expect(cockpit.verdict).toHaveText('Cancelled. Nothing was changed.');
  await cockpit.page.reload();
  await expect(cockpit.verdict).toHaveText('Cancelled. Nothing was changed.');
});

test('the page cannot reach another origin', async ({ cockpit }) => {
  let reached = 0;
  const other = createServer((_, response) => response.end(String(++reached)));
  await new Promise((listening) => other.listen(0, '127.0.0.1', listening));
  const url = `http://localhost:${other.address().port}/`;
  const attempt = (address) =>
    fetch(address, { mode: 'no-cors' }).then(
      () => 'reached',
      () => 'blocked',
    );
  await expect.poll(() => cockpit.page.workers().length).toBeGreaterThan(0);
  for (const place of [cockpit.page, ...cockpit.page.workers()])
    expect(await place.evaluate(attempt, url)).toBe('blocked');
  await expect(cockpit.page.locator('meta[http-equiv]')).toHaveAttribute('content', /default-src 'self'/);
  other.close();
  expect(reached).toBe(0);
});
