import { readFileSync } from 'node:fs';
import * as XLSX from '@e965/xlsx';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from './cockpit';

const fixture = (name) => readFileSync(`test/fixtures/files/${name}`);
const CHART = 'Account,Name\n1000,Cash\n2000,Bank\n3000,Stock\n';
const ledger = (month, amount, total) =>
  `Acme Ltd\nLedger for ${month} 2026\n\nDocument,Account,Text,Amount\n` +
  `B-0,1000,Float on 1 ${month} 2026,50.00\nD-1,1000,Rent,${amount}\nD-2,2000,Fees,7.00\nD-3,3000,Nails,1.00\nTotal,,,${total}\n`;

function book(sheets) {
  const all = XLSX.utils.book_new();
  for (const [name, text] of Object.entries(sheets)) {
    const rows = text.split('\n').map((line) => (line ? line.split(',') : []));
    XLSX.utils.book_append_sheet(all, XLSX.utils.aoa_to_sheet(rows), name);
  }
  return XLSX.write(all, { type: 'buffer' });
}

test('a printed ledger shows every line, and a choice about one holds next month', async ({ cockpit }) => {
  const { page, click, verdict } = cockpit;
  const dialog = page.getByRole('dialog');
  await cockpit.drop({ 'grouped.csv': fixture('grouped.csv'), 'list.txt': fixture('list.txt') });
  await expect(page.getByText('Agrees with the file’s own total')).toHaveCount(2);
  await cockpit.look('reports-added');
  await cockpit.link('grouped');
  await click('How this file was read');
  await dialog.getByText('Every line').click();
  await expect(dialog.getByRole('row', { name: /Group heading.*2000 Bank/ })).toBeVisible();
  await cockpit.look('every-line');
  await click('Discard changes');
  await cockpit.link('Cockpit');
  await click('Dismiss');

  await cockpit.drop({ 'ledger.csv': ledger('March', '5.00', '63.00'), 'chart.csv': CHART });
  await cockpit.link('ledger');
  await click('How this file was read');
  await dialog.getByText('Every line').click();
  await dialog.getByRole('gridcell', { name: /Float/ }).click();
  await click('Left out');
  await expect(dialog.getByRole('row', { name: /Left out.*Float/ })).toBeVisible();
  await expect(dialog.locator('[data-current]')).toContainText('Float');
  await cockpit.look('line-chosen');
  await click('Apply');
  await expect(cockpit.button('2 versions')).toBeVisible();
  await cockpit.link('Cockpit');
  await click('Check Missing Keys');
  await click('Run');
  await expect(verdict).toContainText('3 rows of ledger checked');
  await expect(page.getByText(/Agrees with the file’s own total, which also .*: ledger.csv/)).toBeVisible();

  await cockpit.drop({ 'ledger.csv': ledger('April', '6.00', '99.00') });
  await expect(dialog).toContainText('3 rows, against 3 before');
  await expect(dialog).toContainText('gives a total of 99.00');
  await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(verdict).toContainText('But ledger.csv does not agree with its own total.');
  await cockpit.look('total-differs');

  await cockpit.link('ledger');
  await click('3 versions');
  await click('Show version 1');
  await click('How this file was read');
  await expect(dialog).toContainText('Agrees with the file’s own total');
  await expect(cockpit.button('Apply')).toBeDisabled();
});

test('a doubtful line is asked about once', async ({ cockpit }) => {
  const { page, click, verdict } = cockpit;
  const open = (amount, total) => `Document,Account,Amount\nD-1,1000,${amount}\nD-2,4000,7.00\n,,${total}\n`;
  await cockpit.drop({ 'open.csv': open('5.00', '12.00'), 'chart.csv': CHART });
  await expect(page.getByText('may be a total, not a row')).toBeVisible();
  await cockpit.look('doubt');
  await cockpit.link('open');
  await click('Delete Multiple Keys');
  await click('Run');
  await expect(verdict).toContainText('The result depends on it');
  await cockpit.look('line-question');
  await click('Leave out as a total');
  await expect(verdict).toContainText('2 rows');
  await cockpit.drop({ 'open.csv': open('6.00', '13.00') });
  await expect(page.getByRole('dialog')).toContainText('2 rows, against 2 before. Agrees with');
  await cockpit.drop({ 'login.csv': '<!doctype html><html><body>Sign in</body></html>' });
  await expect(page.getByRole('dialog')).toContainText('login.csv is a web page');
});

test('one workbook feeds two datasets, also next month from a zip and with a sheet renamed', async ({ cockpit }) => {
  const { page, click, verdict } = cockpit;
  const dialog = page.getByRole('dialog');
  const postings = (account) => `Document,Account\nD-1,1000\nD-2,1000\nD-3,2000\nD-4,${account}`;
  await cockpit.drop({ 'close.xlsx': book({ Postings: postings(3000), Chart: CHART, Blank: '' }) });
  await click('Add sheet “Chart”');
  await cockpit.rows('First rows of Chart', ['1000|Cash', '2000|Bank', '3000|Stock']);
  await click('Check Missing Keys');
  await click('Run');
  await expect(verdict).toContainText('Nothing is missing');

  await cockpit.drop({
    'april.zip': Buffer.from(zipSync({ 'close.xlsx': book({ Postings: postings(9000), Accounts: CHART }) })),
  });
  await expect(dialog).toContainText('has no sheet “Chart”');
  await cockpit.look('sheet-renamed');
  await cockpit.choose('Read the sheet', 'Accounts');
  await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(verdict).toContainText('1 of 4 rows');

  await click('Undo');
  await cockpit.link(/^close \d/);
  await click('How this file was read');
  await cockpit.choose('Sheet', 'Blank');
  await expect(dialog).toContainText('is empty');
  await cockpit.choose('Sheet', 'Postings');
  await dialog.getByRole('combobox', { name: 'Type of Document' }).selectOption('number-point');
  await expect(dialog.getByRole('alert')).toBeVisible();
  await expect(cockpit.button('Apply')).toBeDisabled();
});

test('a zip gives its files, and a wrong file replaces nothing unasked', async ({ cockpit }) => {
  const { page } = cockpit;
  const dialog = page.getByRole('dialog');
  const entries = {
    'chart.csv': strToU8(CHART),
    'old.xls': fixture('excel95-1251.xls'),
    'web.xls': fixture('html-1252.xls'),
  };
  await cockpit.drop({ 'exports.zip': Buffer.from(zipSync(entries)) });
  for (const text of ['Иванов', 'Müller & Söhne €']) await expect(page.getByText(text)).toBeVisible();
  await cockpit.link('chart');
  const load = (content) =>
    cockpit.upload(() => cockpit.menu('More for this dataset', 'Load a new file'), { 'chart.csv': content });
  await load('<!DOCTYPE html>\n<html><body>Sign in</body></html>');
  await expect(dialog).toContainText('is a web page');
  await expect(cockpit.button('Load')).toBeDisabled();
  await page.keyboard.press('Escape');
  await load('Error\nSession expired\n');
  await expect(dialog).toContainText('none of its fields');
  await expect(cockpit.button('Load')).toBeDisabled();
  await dialog.getByRole('checkbox', { name: /all the same/ }).check();
  await cockpit.click('Load');
  await expect(page.getByRole('gridcell', { name: 'Session expired' })).toBeVisible();
});
