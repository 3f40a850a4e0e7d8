// One ledger, saved again in the ways that people and spreadsheets save it, always gives one verdict and amount.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { dtpFromYaml } from '../src/core/workspace/dtp-file';
import { csv, tieout, workbook } from './support';

const { missing } = tieout();
const HEADER = ['Document', 'Account', 'Name', 'Amount'];
const ROWS = [
  ['D-1', '0071', 'Müller, Söhne', '1200.50'],
  ['D-2', '0815', 'The "Big" Co', '-15.25'],
  ['D-3', '0999', 'Größe Straße', '3.30'],
  ['D-4', '0071', 'Bolt', '115.00'],
];
const TOTAL = ['Total', '', '', '1303.55'];
const TABLE = [HEADER, ...ROWS];
const CHART = 'Account\n0071\n0815\n';

const column = (at, change) => [HEADER, ...ROWS.map((row) => row.with(at, change(row[at])))];
const german = column(3, (cell) => Number(cell).toLocaleString('de', { minimumFractionDigits: 2 }));
const numbers = (rows) =>
  rows.map((row) => row.map((cell, at) => (at === 3 && /\d/.test(cell) ? Number(cell) : cell || null)));
const book = (rows, bookType = 'xlsx') => ({
  name: `ledger.${/xlsx|ods|xlsb/.test(bookType) ? bookType : 'xls'}`,
  content: workbook({ Ledger: numbers(rows) }, { bookType }),
});
const padded = (joint) => TABLE.map((row) => row.map((cell) => cell.padEnd(14)).join(joint));

test.each([
  ['as it is', csv(TABLE)],
  ['by a German Excel', Buffer.from(csv(german, ';').replaceAll('\n', '\r\n'), 'latin1')],
  ['as CSV UTF-8', `\ufeff${csv(TABLE)}`],
  ['as Unicode text', Buffer.from(`\ufeff${csv(TABLE, '\t')}`, 'utf16le')],
  [
    'with empty columns and rows',
    csv([...TABLE, [''], ['']].map((row) => [...HEADER.map((_, at) => row[at] ?? ''), '', ''])),
  ],
  ['with codes kept as formulas', csv(column(1, (cell) => `="${cell}"`))],
  [
    'in accounting format',
    csv(
      column(3, (cell) =>
        cell < 0 ? ` $(${-cell})` : ` $${Number(cell).toLocaleString('en', { minimumFractionDigits: 2 })} `,
      ),
    ),
  ],
  ['after being opened as one column', csv(TABLE.map((row) => [csv([row]).trimEnd()]))],
  ['by MySQL', TABLE.map((row) => `${row.map((cell) => JSON.stringify(cell))}\n`).join('')],
  [
    'with a title, a total and a note',
    csv([['Ledger, December'], [''], ...TABLE, TOTAL, [''], ['Printed by the night shift']]),
  ],
  ['in fixed widths', padded('  ').join('\n')],
  [
    'as a Markdown table',
    padded(' | ')
      .map((line) => `| ${line} |`)
      .toSpliced(1, 0, '|---|---|---|---|')
      .join('\n'),
  ],
  ['packed', gzipSync(csv(TABLE))],
  ...['xlsx', 'xlsb', 'biff8', 'xlml', 'ods', 'html'].map((type) => [`as a workbook (${type})`, book(TABLE, type)]),
  ['as a workbook with a title and a sum', book([['Ledger'], [], ...TABLE, TOTAL])],
  [
    'as a workbook with subtotals',
    book([HEADER, ...ROWS.flatMap((row) => [row, ['', `${row[1]} Total`, '', row[3]]]), TOTAL.with(0, 'Grand Total')]),
  ],
  ['as a workbook of one column', book(TABLE.map((row) => [csv([row]).trimEnd()]))],
])('a ledger saved %s', async (_, content) => {
  const { text, found } = await missing(content, CHART, ['Account'], { amount: 'Amount' });
  expect(text).toMatch(/^1 of 4 rows .*worth \$?3\.30? of \$?1,303\.55/);
  expect(found[0][2]).toBe('Größe Straße');
});

test('choices about lines and widths are read from a DTP file', () => {
  const read = "{ widths: [8, 16], lines: [{ like: '2026', as: skip }] }";
  expect(
    dtpFromYaml('d', `format: 1\nname: D\ndatasets: { T: { read: ${read} } }\noperations: []\n`).datasets.T.read,
  ).toEqual({
    widths: [8, 16],
    lines: [{ like: '2026', as: 'skip' }],
  });
});
