import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { seeded } from '../../../test/seeded';
import { tieout, workbook } from '../../../test/support';

const { read, dedupe } = tieout();
const book = (rows, options = {}) => ({
  name: `book.${options.bookType ?? 'xlsx'}`,
  content: workbook({ Data: rows }, options),
});
const number = (v, z) => ({ t: 'n', v, z });

/** The workbook with its first sheet's XML changed. */
function edited({ name, content }, change) {
  const parts = unzipSync(content);
  const sheet = 'xl/worksheets/sheet1.xml';
  return { name, content: zipSync({ ...parts, [sheet]: strToU8(change(strFromU8(parts[sheet]))) }) };
}

describe.each(['xlsx', 'xls'])('%s', (bookType) => {
  test('dates are ISO in both date systems', async () => {
    expect((await read(book([['d'], [number(45_658, 'm/d/yy')]], { bookType }))).rows).toEqual([['2025-01-01']]);
    expect((await read(book([['d'], [number(44_196, 'm/d/yy')]], { bookType, date1904: true }))).rows).toEqual([
      ['2025-01-01'],
    ]);
  });

  test('a number is its full stored value, unless zeros pad it', async () => {
    const cells = [
      number(1234.5678, '#,##0.00'),
      number(71, '0000'),
      number(0.075, '0%'),
      number(1e21),
      number(1.5e-7),
      number(45_658.75, 'm/d/yy h:mm'),
      number(1.5, '[h]:mm'),
      true,
      '0071',
      { t: 'e', v: 42 },
    ];
    const { rows } = await read(book([cells.map((_, at) => `c${at}`), cells], { bookType }));
    expect(rows).toEqual([
      [
        '1234.5678',
        '0071',
        '0.075',
        '1000000000000000000000',
        '0.00000015',
        '2025-01-01 18:00:00',
        '36:00:00',
        'TRUE',
        '0071',
        '#N/A',
      ],
    ]);
  });

  test('each row of a merged cell has its value', async () => {
    const { rows, account } = await read(
      book(
        [
          ['group', 'n'],
          ['G1', 1],
          [null, 2],
        ],
        { bookType, merges: ['A2:A3'] },
      ),
    );
    expect(rows).toEqual([
      ['G1', '1'],
      ['G1', '2'],
    ]);
    expect(account.notes).toEqual([expect.stringContaining('merged cell')]);
  });
});

test('the table is found among notes, and every row of the sheet is counted', async () => {
  const rows = [
    [],
    [null, 'Stock list'],
    [null, 'a', 'few', null, 'words'],
    [null, 'id', 'name', 'qty', 'day'],
    [null, 'A', 'x', 1, 2],
    [null, 'B', 'y', 3, 4],
    [],
    [null, 'Counted by the night shift'],
  ];
  expect(await read(book(rows))).toMatchObject({
    fields: ['id', 'name', 'qty', 'day'],
    lines: [5, 6],
    account: { lines: { titles: 2, empty: 2, header: 1, rows: 2, footer: 1 } },
  });
  expect((await read(book(rows), { footer: 'keep' })).lines).toEqual([5, 6, 8]);
});

test('a cover sheet is passed over, and any sheet can be picked', async () => {
  const file = {
    name: 'b.xlsx',
    content: workbook({
      Cover: [['Month end']],
      One: [
        ['a', 'b'],
        [1, 2],
      ],
      Two: [
        ['c', 'd'],
        [3, 4],
      ],
    }),
  };
  expect((await read(file)).account).toMatchObject({ sheet: 'One', notes: [expect.stringContaining('“Two”')] });
  expect((await read(file, { sheet: 'two' })).fields).toEqual(['c', 'd']);
  await expect(read(file, { sheet: 'Three' })).rejects.toThrow('has no sheet “Three”');
});

test('a formula gives its cached value, and one with none is refused', async () => {
  const file = book([
    ['a', 'b'],
    [2, { t: 'n', v: 4, f: 'A2*2' }],
  ]);
  expect((await read(file)).rows).toEqual([['2', '4']]);
  for (const value of ['', '<v></v>', '<v/>'])
    await expect(read(edited(file, (xml) => xml.replace('<v>4</v>', value)))).rejects.toThrow('never calculated');
});

test('a stored 1.125 is never taken for a thousand', async () => {
  expect(
    (
      await dedupe(
        book([
          ['k', 'v'],
          ['A', 1.125],
          ['A', 900],
        ]),
        ['k'],
        'v desc',
      )
    ).kept,
  ).toEqual([['A', '900']]);
});

test('a rounding residue does not turn amounts into text', async () => {
  expect(
    (
      await dedupe(
        book([
          ['k', 'v'],
          ['A', 0.1 + 0.2 - 0.3],
          ['A', -123_456_789.12],
          ['B', 9],
          ['B', 100],
        ]),
        ['k'],
        'v desc',
      )
    ).foundLines,
  ).toEqual([3, 4]);
});

test('a wrong stated size hides no rows', async () => {
  expect(
    (await read(edited(book([['a'], [1], [2]]), (xml) => xml.replace(/<dimension ref="[^"]*"/, '<dimension ref="A1"'))))
      .rows,
  ).toHaveLength(2);
});

test('each way in which programs spell a cell gives its text', async () => {
  const cells = {
    '<c t="inlineStr"><is><t xml:space="preserve"> a &amp; b </t></is></c>': ' a & b ',
    '<c t="inlineStr"><is><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウキョウ</t></rPh></is></c>': '東京',
    '<c t="inlineStr"><is><t><![CDATA[<c r="A2"><v>1</v></c>&amp;]]></t></is></c>': '<c r="A2"><v>1</v></c>&amp;',
    '<c t="inlineStr"><is><t>&#x1F600;_x0009__x005F_x0041_</t></is></c>': '😀\t_x0041_',
    '<c t="d"><v>2026-01-31T00:00:00.000Z</v></c>': '2026-01-31',
    '<c t="d"><v>2026-01-31T08:30:00</v></c>': '2026-01-31 08:30:00',
    "<x:c t='str'><x:f>A1</x:f><x:v>0071</x:v></x:c>": '0071',
    '<c>\n  <v>1.5E-3</v>\n</c>': '0.0015',
    '<c t="b"><v>0</v></c>': 'FALSE',
  };
  const rows = Object.keys(cells).map((cell, at) => `<row><c t="str"><v>K${at}</v></c>${cell}</row>`);
  const file = edited(book([['k', 'text']]), (xml) => xml.replace('</sheetData>', `${rows.join('')}$&`));
  expect((await read(file)).rows.map(([, text]) => text)).toEqual(Object.values(cells));
});

test('a workbook gives the same rows streamed as XLSX and read whole as XLSB', async () => {
  const random = seeded(19);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const cell = () =>
    pick([
      null,
      random() < 0.5,
      number(Math.floor(random() * 1e6) / 100, pick(['General', '#,##0.00', 'm/d/yy h:mm', '[h]:mm', '[>9]0.0;0'])),
      number(Math.floor(random() * 5e4), pick(['000000', 'yyyy-mm-dd'])),
      Array.from({ length: 9 }, () => pick(['ü', '<', '&', '"', '😀', ' ', '東', 'a', '\n'])).join(''),
    ]);
  // Enough rows for tags, references and characters to lie across the chunks in which the sheet is unpacked.
  const rows = [['k', 'a', 'b', 'c'], ...Array.from({ length: 6000 }, (_, at) => [`K${at}`, cell(), cell(), cell()])];
  const [streamed, whole] = [await read(book(rows)), await read(book(rows, { bookType: 'xlsb' }))];
  expect(streamed.rows).toHaveLength(6000);
  expect(streamed.rows).toEqual(whole.rows);
});

test('damage is refused', async () => {
  const file = book([['a'], [1], [2]]);
  await expect(read({ ...file, content: file.content.subarray(0, 2000) })).rejects.toThrow('damaged');
  await expect(read(edited(file, (xml) => xml.slice(0, xml.indexOf('<row r="3"'))))).rejects.toThrow('damaged');
  await expect(read({ name: 'b.xlsx', content: 'a,b\n' })).rejects.toThrow('not an Excel workbook');
  const flipped = Buffer.from(file.content);
  flipped[flipped.indexOf('<v>2</v>') + 3] = 0x33;
  await expect(read({ ...file, content: flipped })).rejects.toThrow('damaged');
});

describe('Parquet', () => {
  async function parquet(query) {
    const folder = mkdtempSync(join(tmpdir(), 'tieout-test-'));
    const instance = await DuckDBInstance.create();
    await (await instance.connect()).run(
      `COPY (${query}) TO '${join(folder, 'p.parquet')}' (COMPRESSION zstd, ROW_GROUP_SIZE 2048)`,
    );
    const content = readFileSync(join(folder, 'p.parquet'));
    rmSync(folder, { recursive: true });
    return { name: 'p.parquet', content };
  }

  test('keeps declared types and every digit', async () => {
    const file =
      await parquet(`SELECT '12' AS code, 9007199254740993 AS big, -12345678901234567890.1234::DECIMAL(30, 4) AS wide, 0.05::DECIMAL(5, 2) AS small,
      0.1::FLOAT AS single, true AS flag, DATE '2026-01-31' AS day, TIMESTAMP '1969-01-31 10:00:00.000123' AS moment, TIME '10:30:00' AS clock, [1, 2] AS many, NULL::DATE AS never`);
    const { rows, describe: fields } = await read(file);
    expect(rows).toEqual([
      [
        '12',
        '9007199254740993',
        '-12345678901234567890.1234',
        '0.05',
        '0.1',
        '1',
        '2026-01-31',
        '1969-01-31 10:00:00.000123',
        '10:30:00',
        '[1,2]',
        null,
      ],
    ]);
    expect((await fields()).map(({ type }) => type).join(' ')).toBe(
      'text number number number number number date timestamp text text text',
    );
  });

  test('nested decimals, which the library would round, are refused', async () => {
    await expect(read(await parquet('SELECT [1.10::DECIMAL(30, 2)] AS parts'))).rejects.toThrow(
      'nested inside “parts”',
    );
  });

  test('bytes that are all text are read as text', async () => {
    expect((await read(await parquet("SELECT encode('Müller') AS name"))).rows).toEqual([['Müller']]);
  });

  test('an empty text is not NULL', async () => {
    const file = await parquet("FROM (VALUES (''), (NULL)) AS t(k)");
    expect((await read(file)).rows).toEqual([[''], [null]]);
  });

  test('every row group is read, and half a file is refused', async () => {
    const file = await parquet('SELECT range AS n FROM range(9000)');
    expect((await read(file)).rows.flat()).toEqual(Array.from({ length: 9000 }, (_, n) => String(n)));
    await expect(read({ ...file, content: file.content.subarray(0, 500) })).rejects.toThrow('cut short');
  });
});
