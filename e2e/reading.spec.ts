import { gzipSync } from 'node:zlib';
import * as XLSX from '@e965/xlsx';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from './cockpit';
import { invoices } from './samples';

test('the grid sorts, filters, searches, copies and reaches its last row', async ({ cockpit, context }) => {
  const { page } = cockpit;
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await cockpit.drop({ 'Rechnungen 100% ä.csv': invoices(300_000) });
  await cockpit.link('Rechnungen');
  await expect(page.getByRole('columnheader', { name: /Status.*0 empty.*2 distinct/s })).toBeVisible();
  await cockpit.look('dataset');

  const grid = page.getByRole('grid');
  await grid.focus();
  await page.keyboard.press('Control+End');
  await expect(grid.getByRole('gridcell', { name: 'INV-560000' })).toBeInViewport();
  for (const key of ['Home', 'ArrowRight', 'Shift+ArrowUp', 'Control+c']) await page.keyboard.press(key);
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('INV-559999\nINV-560000');

  await page.getByRole('button', { name: /^Amount/ }).click();
  await page.getByRole('menuitem', { name: 'Sort descending' }).click();
  await expect(grid.getByRole('row').nth(1)).toContainText('9011.9');
  await page.getByRole('searchbox').fill('inv-26000');
  await expect(page.getByText('9 of 300,000 rows')).toBeVisible();
  await page.getByRole('button', { name: /^Status/ }).click();
  await page.getByRole('textbox', { name: /Status contains/ }).fill('void');
  await page.keyboard.press('Enter');
  await cockpit.rows('Rows of', ['2|INV-260001|C1001|2026-11-01|12.00|void']);
});

test('a total is left out, and every choice can be changed', async ({ cockpit }) => {
  const { page } = cockpit;
  await cockpit.drop({
    'stock.csv': Buffer.from(
      'Lagerliste M\xE4rz\r\n\r\nArtikel;Menge;Gr\xF6\xDFe\r\nT\xFCr ;1.200,50;\r\nFu\xDF\xA0;2,00;gro\xDF\r\nSumme;1.202,50;\r\n',
      'latin1',
    ),
  });
  await expect(page.getByText('Agrees with the file’s own total')).toBeVisible();
  await cockpit.rows('First rows of stock', ['Tür·|1.200,50|NULL', 'FußNBSP|2,00|groß']);

  await cockpit.link('stock');
  await cockpit.click('How this file was read');
  await expect(page.getByText('6 lines = 1 header + 2 rows + 1 title line + 1 empty line + 1 total')).toBeVisible();
  await cockpit.look('how-read');
  await page.getByRole('combobox', { name: 'Type of Menge' }).selectOption('text');
  await cockpit.choose('Encoding', 'windows-1251');
  await expect(page.getByRole('grid', { name: 'Preview of the file' })).toContainText('Tьr');
  await cockpit.click('Apply');
  await expect(cockpit.button('2 versions')).toBeVisible();
  await expect(page.getByRole('columnheader', { name: /Menge.*text/s })).toBeVisible();
});

test('workbooks, Parquet, gzip and pasted cells are read', async ({ cockpit }) => {
  const { page } = cockpit;
  const book = XLSX.utils.book_new(
    XLSX.utils.aoa_to_sheet([
      ['id', 'day'],
      ['A', { t: 'n', v: 45_658, z: 'm/d/yy' }],
    ]),
    'One',
  );
  XLSX.utils.book_append_sheet(
    book,
    XLSX.utils.aoa_to_sheet([
      ['code', 'n'],
      ['B', 2],
    ]),
    'Two',
  );
  await cockpit.drop({
    'book.xlsx': XLSX.write(book, { type: 'buffer', compression: true }),
    'lake.parquet': Buffer.from(
      parquetWriteBuffer({ columnData: [{ name: 'big', data: [9_007_199_254_740_993n], type: 'INT64' }] }),
    ),
    'packed.csv.gz': Buffer.concat([gzipSync('a,b\n'), gzipSync('1,2\n')]),
  });
  await cockpit.rows('First rows of book', ['A|2025-01-01']);
  await cockpit.rows('First rows of lake', ['9007199254740993']);
  await cockpit.rows('First rows of packed', ['1|2']);
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'who\tamount\r\nDoe, J\t1,50\r\n');
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await cockpit.rows('First rows of Pasted cells', ['Doe, J|1,50']);

  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'Amount, EUR\n1.234,50\n2,00');
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await cockpit.rows('First rows of Pasted cells 2', ['1.234,50', '2,00']);

  await cockpit.link('book');
  await cockpit.click('How this file was read');
  await cockpit.choose('Sheet', 'Two');
  await cockpit.rows('Preview of the file', ['2|B|2']);
});

test('several files become one dataset', async ({ cockpit }) => {
  await cockpit.drop({ 'ledger-01.csv': 'id,v\nA,1\n', 'ledger-02.csv': 'v;id\n2;B\n' });
  await cockpit.click('Join 2 as one dataset');
  await cockpit.rows('First rows of ledger', ['A|1|ledger-01.csv', 'B|2|ledger-02.csv']);
});

test('bad files name their cause and change nothing', async ({ cockpit }) => {
  const { page } = cockpit;
  await cockpit.drop({
    'empty.csv': '',
    'noise.csv': Buffer.from(Array.from({ length: 999 }, (_, n) => (n * n * 31 + n) % 256)),
    'quote.csv': 'id,item\n1,"Big" box\n',
  });
  await expect(page.getByRole('alert')).toHaveText([
    /empty.csv is empty/,
    /noise.csv is a binary file/,
    /quote.csv, line 2/,
  ]);
  await expect(page.getByRole('region', { name: 'Datasets' })).toContainText('None yet');
  await cockpit.look('refused');
  await cockpit.button('Choose how to read it').last().click();
  await page.getByRole('checkbox', { name: 'Quotes are ordinary characters' }).check();
  await cockpit.click('Apply');
  await cockpit.rows('First rows of quote', ['1|"Big" box']);
});
