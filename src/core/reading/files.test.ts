import { mkdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { bytes, cli, fixture, fresh, scratchFolder, tieout, workbook } from '../../../test/support';
import { OpenFiles } from '../workspace/open-files';

const { read, missing, dedupe } = tieout();
const table = async (content, reading) => {
  const { fields, rows } = await read(content, reading);
  return [fields, ...rows].map((row) => row.join('|'));
};
const zip = (name, entries) => ({
  name,
  content: zipSync(Object.fromEntries(Object.entries(entries).map(([path, text]) => [path, strToU8(text)]))),
});
const book = (sheets) => ({ name: 'book.xlsx', content: workbook(sheets) });
const LOG_IN =
  '<!DOCTYPE html>\n<html><body><form><table><tr><td><input type="password"></td></tr></table></form></body></html>';

describe('what is not a table', () => {
  test.each([
    [LOG_IN, 'a web page'],
    [{ name: 'export.xls', content: LOG_IN }, 'a web page'],
    [{ name: 'export.xlsx', content: LOG_IN }, 'a web page'],
    ['{\n  "error": "expired"\n}', 'a JSON document'],
    ['[{"id":1},{"id":2}]', 'a JSON document'],
    ['<?xml version="1.0"?>\n<rows><row id="1"/></rows>', 'an XML document'],
    [Buffer.from('\ufeff<rows>\n<row/></rows>', 'utf16le'), 'an XML document'],
    [{ name: 'export.xls', content: 'MIME-Version: 1.0\r\nContent-Type: multipart/related\r\n' }, 'MHTML'],
    [zip('notes.docx', { '[Content_Types].xml': '', 'word/document.xml': '' }), 'a Word document'],
  ])('is refused by name: %#', async (content, words) => {
    await expect(read(content)).rejects.toThrow(words);
  });

  test('a file with none of a dataset’s fields replaces it only once that is confirmed', async () => {
    const { add, call, load, dataset } = fresh();
    await add('T', 'k,v\nA,1\n');
    const loads = [await load('T', 'Name\nSession expired\n')];
    expect(await call('checkArrivals', { loads })).toMatchObject([{ isUnlike: true }]);
    await expect(call('loadFiles', { loads })).rejects.toThrow('none of the fields of T');
    await call('loadFiles', { loads, anyway: true });
    expect(await dataset('T')).toEqual([['Session expired']]);
  });

  test('a file past the limit is refused before it is hashed', async () => {
    const hashed = [];
    const files = { open: async () => ({ size: 21e9 }), sha256: async (file) => hashed.push(file) };
    await expect(
      new OpenFiles({ files, loader: {} }).reader({}).read({ name: 'big.csv', file: 'f' }, {}),
    ).rejects.toThrow('more than 20 GB');
    expect(hashed).toEqual([]);
  });
});

describe('a zip of exports', () => {
  const exports = zip('exports.zip', { 'x/DE.csv': 'k\nA\n', 'x/FR.csv': 'k\nB\n', '__MACOSX/._DE.csv': '\0' });

  test('gives a dataset for each file', async () => {
    const { call, uploads } = fresh();
    const damaged = { name: 'half.zip', content: exports.content.subarray(0, 90) };
    expect(await call('addFiles', { uploads: await uploads([exports, damaged]) })).toMatchObject({
      datasets: ['DE', 'FR'],
      refused: [{ problem: { message: 'half.zip is damaged or cut short, and cannot be unpacked.' } }],
    });
  });

  test('is one dataset in the CLI', () => {
    const { json } = cli(['read', scratchFolder()('exports.zip', exports.content), '--json']);
    expect(json.top).toEqual([
      { k: 'A', File: 'DE.csv' },
      { k: 'B', File: 'FR.csv' },
    ]);
  });
});

describe('cells and separators', () => {
  test.each([
    ['Account\n="0071"\n"=""0815"""\n', ['Account', '0071', '0815']],
    ['Account\n"=""0815"""\n', ['Account', '0815']],
    ['id,name\n1,"The \\"Big\\" Co"\n2,"C:\\\\"\n', ['id|name', '1|The "Big" Co', '2|C:\\']],
    ['id,path\n1,"C:\\"\n', ['id|path', '1|C:\\']],
    ["'Id','Name'\n'1','Acme, Ltd'\n'2','O''Brien'\n", ['Id|Name', '1|Acme, Ltd', "2|O'Brien"]],
    ['Account~Name\n0071~Cash\n', ['Account|Name', '0071|Cash']],
    ['Account~Amount\n0071~1,50\n0072~2,50\n', ['Account|Amount', '0071|1,50', '0072|2,50']],
    ['Code\nA~1\nB~2\nC~3\n', ['Code', 'A~1', 'B~2', 'C~3']],
    ['"Id,Name"\n"1,Bolt"\n', ['Id|Name', '1|Bolt']],
    ['Id,Name\n"1,""Acme, Ltd"""\n2,Bolt\n', ['Id|Name', '1|Acme, Ltd', '2|Bolt']],
    ['"Amount, EUR"\n"1,50"\n', ['Amount, EUR', '1,50']],
    [book({ S: [['Id;Name'], ['1;Bolt']] }), ['Id|Name', '1|Bolt']],
  ])('%j', async (content, expected) => {
    expect(await table(content)).toEqual(expected);
  });

  test('a gzip of several members is read, also where one ends with a chunk', async () => {
    const first = (rows) => gzipSync(`k\n${'A\n'.repeat(rows)}`, { level: 0 });
    let rows = 65_500;
    while (first(rows).length < 128 << 10) rows++;
    const padded =
      first(rows).length === 128 << 10 ? first(rows) : gzipSync(`kk\n${'A\n'.repeat(rows - 1)}`, { level: 0 });
    for (const start of [first(2), padded]) {
      const content = Buffer.concat([start, gzipSync('B\n'), gzipSync('C\n')]);
      expect((await read(content)).rows.slice(-3).flat()).toEqual(['A', 'B', 'C']);
    }
    expect(padded).toHaveLength(128 << 10);
  });

  test('a glob minds neither letter case nor brackets', () => {
    const path = scratchFolder();
    mkdirSync(path('Close (2026) [final]'));
    for (const name of ['a (1).csv', 'C (1).CSV']) path(`Close (2026) [final]/${name}`, 'k\nA\n');
    for (const pattern of ['*.csv', '* (1).csv'])
      expect(cli(['read', path(`Close (2026) [final]/${pattern}`), '--json']).json.rowCount).toBe(2);
  });
});

describe('encodings', () => {
  const italian = fixture('italian-1252.csv');

  test('where code pages score alike, a word that differs is shown, and a result that depends on it is a question', async () => {
    const { fields, account } = await read(italian);
    expect([fields[1], account.doubts[0].text]).toEqual([
      'Società',
      expect.stringMatching(/“Società”, but that could be “Societа”/),
    ]);
    expect((await missing(italian, 'Documento\n100\n', ['Documento'])).status).toBe('warning');
    const towns = bytes('Town\nForl\xec\nCant\xf9\nCefal\xf9\n');
    expect((await missing(towns, 'Town\nForlì\nCantù\nCefalù\n', ['Town'])).status).toBe('success');
    const asked = await missing(towns, 'Town\nForlě\n', ['Town']);
    expect(asked.problem.readings[0]).toEqual({ label: '“Forlì” (windows-1252)', read: { encoding: 'windows-1252' } });
  });

  test('valid UTF-8 outranks a remembered code page', async () => {
    expect((await read('Name\nSocietà\n', { encoding: 'windows-1252' })).rows).toEqual([['Società']]);
  });

  test.each([
    ['Windows-1252', bytes('Name\nM\xfcller Stra\xdfe\n'), true],
    ['a workbook', book({ S: [['Name'], ['Müller']] }), true],
    ['UTF-8 with a mark', '\ufeffName\nMüller\n', true],
    ['UTF-8 without', 'Name\nMüller\n', false],
    ['a workbook with no umlaut', book({ S: [['Name'], ['Miller']] }), false],
  ])('the CSV export of %s has a byte order mark only where Excel needs one', async (_, content, isMarked) => {
    const { add, download } = fresh();
    await add('T', content);
    const text = String(await download('exportTable', { table: { dataset: 'T' }, title: 'T', format: 'csv' }));
    expect(text.startsWith('\ufeff')).toBe(isMarked);
  });
});

describe('workbooks', () => {
  const number = (v, z) => ({ t: 'n', v, z });

  test('a fraction has Excel’s 15 digits, and a whole number all of its own', async () => {
    expect((await missing(fixture('float-noise.xlsx'), 'Amount\n3.30\n115.00\n5.25\n', ['Amount'])).status).toBe(
      'success',
    );
    expect((await read(book({ S: [['id'], [9_007_199_254_740_991]] }))).rows).toEqual([['9007199254740991']]);
  });

  test('formulas that were never calculated are refused with their sheet, and the sheets to pick from', async () => {
    await expect(read(fixture('never-calculated.xlsx'))).rejects.toMatchObject({
      problem: { message: expect.stringMatching(/^Sheet “Sheet1” .* never calculated/), sheets: ['Sheet1'] },
    });
    const two = book({
      Sums: [
        ['a', 'b'],
        [1, { t: 'n', f: 'A2' }],
      ],
      Plain: [
        ['c', 'd'],
        [1, 2],
      ],
    });
    await expect(read(two)).rejects.toThrow('never calculated');
    expect(await table(two, { sheet: 'Plain' })).toEqual(['c|d', '1|2']);
  });

  test.each([
    ['html-1252.xls', ['0071|Müller & Söhne €|1.234,50|03/04/2026', '0074|Café Müller Ä a b|7,00|15/04/2026']],
    ['html-entities.xls', ['Müller|1', "O'Brien|2"]],
    ['html-utf16.xls', [expect.stringContaining('Müller')]],
    ['xml-1252.xls', ['Müller €1|2026-07-01|1231.5|1231.5|1231.5|1231.5|2026-07-01 10:00:00']],
    ['character-references.xlsx', ['𠮷田|1', 'Café 😀|2']],
    ['east-asian-dates.xlsx', ['1|2026-12-01', '2|2026-12-02']],
    ['excel95-1251.xls', [expect.stringContaining('1|Иванов|')]],
  ])('%s is read', async (name, rows) => {
    expect(await table(fixture(name))).toEqual(expect.arrayContaining(rows));
  });

  test('a date that shows only its time is a timestamp, and hours are a duration', async () => {
    const cells = [
      number(46_000.25, 'h:mm AM/PM'),
      number(0.25, 'h:mm AM/PM'),
      number(1000.5, '[h]:mm'),
      number(1231.5, 'Euro Currency'),
    ];
    expect((await read(book({ S: [['a', 'b', 'c', 'd'], cells] }))).rows).toEqual([
      ['2025-12-09 06:00:00', '06:00:00', '24012:00:00', '1231.5'],
    ]);
  });

  const month = (key) => [
    ['k', 'v'],
    [key, 1.5],
    ['Total', 1.5],
  ];
  const year = book({
    Jan: month('A'),
    Chart: [
      ['code', 'name'],
      ['A', 'Cash'],
    ],
    Feb: month('B'),
    Blank: [],
  });

  test('each other table is offered, and sheets of one layout are a question', async () => {
    expect((await read(year)).account.otherTables).toEqual(['Feb', 'Chart']);
    const { problem } = await missing(year, 'k\nA\n', ['k']);
    expect(problem.readings.map(({ label }) => label)).toEqual(['Read only “Jan”', 'Join 2 sheets']);
    expect(await table(year, problem.readings[1].read)).toEqual(['k|v|Sheet', 'A|1.5|Jan', 'B|1.5|Feb']);
    expect((await read(year, { joinSheets: true })).account).toMatchObject({
      differences: [],
      lines: { rows: 2, total: 2 },
    });
  });

  test.each(['Blank', 'March'])('the sheet %s is refused with the sheets to pick from', async (sheet) => {
    await expect(read(year, { sheet })).rejects.toMatchObject({
      problem: { sheets: ['Jan', 'Chart', 'Feb', 'Blank'] },
    });
  });

  test('next month’s workbook is for each dataset that one of its sheets feeds', async () => {
    const { add, call, uploads } = fresh();
    await add('T', year, { sheet: 'Jan' });
    await add('S', year, { sheet: 'Chart' });
    const check = {
      operation: 'check-missing-keys',
      target: 'T',
      source: 'S',
      match: [{ target: 'k', source: 'code' }],
    };
    const id = await call('addDtp', { dtp: { name: 'Close', operations: [check] } });
    expect(await call('guessDatasets', { id, uploads: await uploads(year) })).toEqual([['T', 'S']]);
  });
});

describe('Parquet', () => {
  test('binary ids are hexadecimal, and so stay distinct', async () => {
    expect((await read(fixture('binary-ids.parquet'))).rows[0]).toEqual(['0000000000000001']);
    expect((await dedupe(fixture('binary-ids.parquet'), ['id'])).counts.deletedRows).toBe(0);
  });

  test('two columns of one name are refused', async () => {
    await expect(read(fixture('repeated-names.parquet'))).rejects.toThrow('two columns called “a”');
  });
});
