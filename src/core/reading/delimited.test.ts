import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { bytes, tieout } from '../../../test/support';
import { linesEquation, notesOn } from './file-info';

const { read } = tieout();
const table = async (content, reading) => {
  const { fields, rows } = await read(content, reading);
  return [fields, ...rows];
};
const stock = [
  ['id', 'qty'],
  ['A', '1'],
  ['B', '2'],
];

test.each([
  ['no last line end', 'id,qty\nA,1\nB,2'],
  ['Windows line ends', 'id,qty\r\nA,1\r\nB,2\r\n'],
  ['old Mac line ends', 'id,qty\rA,1\rB,2\r'],
  ['mixed line ends', 'id,qty\r\nA,1\rB,2\n'],
  ['a doubled return', 'id,qty\r\r\nA,1\r\r\nB,2\r\r\n'],
  ['semicolons', 'id;qty\nA;1\nB;2\n'],
  ['tabs', 'id\tqty\nA\t1\nB\t2\n'],
  ['pipes', 'id|qty\nA|1\nB|2\n'],
  ['a space after each separator', 'id, qty\nA, "1"\nB, 2\n'],
  ['a sep= line', 'sep=^\nid^qty\nA^1\nB^2\n'],
  ['every cell quoted', '"id","qty"\r\n"A","1"\r\n"B","2"\r\n'],
  ['a trailing separator on rows', 'id,qty\nA,1,\nB,2,\n'],
  ['a trailing separator everywhere', 'id,qty,\nA,1,\nB,2,\n'],
  ['empty columns first', ',,id,qty\n,,A,1\n,,B,2\n'],
  ['empty rows', '\nid,qty\n\nA,1\n,\n  \nB,2\n\n\n'],
  ['a title', 'Stock list\n\nid;qty\nA;1\nB;2\n'],
  ['a padded title', 'Stock list,\n,\nid,qty\nA,1\nB,2\n'],
  ['a title with a comma', 'Stock, Berlin\nid;qty\nA;1\nB;2\n'],
  ['a title with an open quote', '"Stock list\nid,qty\nA,1\nB,2\n'],
  ['a wide title with stray quotes', '"EXP";7;"Q4" list;2026;1\nid;qty\nA;1\n;\nB;2\n'],
  ['a wide title of words', 'Stock;list;Berlin\nid;qty\nA;1\nB;2\n'],
  ['labelled details', 'Company:,ACME\nPeriod:,2026\n\nid,qty\nA,1\nB,2\n'],
  ['details as wide as the table', 'Customer: 1000,Page 1\n\nid,qty\nA,1\nB,2\n'],
  ['rulers', '---------\n|id|qty|\n|-------|\n|A|1|\n|B|2|\n---------\n'],
  ['a ruler under the header', 'id,qty\n----,----\nA,1\nB,2\n'],
  ['a header on each page', 'id,qty\nA,1\n\fid,qty\nB,2\n'],
  ['a title and header on each page', 'Stock, page 1\nid;qty\nA;1\n\nStock, page 2\nid;qty\nB;2\n'],
  ['UTF-16LE', Buffer.from('\ufeffid\tqty\r\nA\t1\r\nB\t2\r\n', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeffid,qty\nA,1\nB,2\n', 'utf16le').swap16()],
  ['UTF-16 with no mark', Buffer.from('id,qty\nA,1\nB,2\n', 'utf16le')],
  ['gzip', { name: 'stock.csv.gz', content: gzipSync('id,qty\nA,1\nB,2\n') }],
  ['text named .xls', { name: 'stock.xls', content: 'id\tqty\nA\t1\nB\t2\n' }],
])('%s reads like a clean file', async (_, content) => {
  expect(await table(content)).toEqual(stock);
});

test('commas in titles and amounts do not outvote the header’s semicolons', async () => {
  expect((await read('Orders, December\nBerlin, Hamburg\n\nid;v\nA;1,50\nB;2,25\n')).fields).toEqual(['id', 'v']);
});

test('Ctrl-Z at the end is not a row', async () => {
  expect((await read(`id,qty\r\n${'A,1\r\n'.repeat(50)}\x1a`)).rows).toHaveLength(50);
});

test('a byte order mark is not part of the first header', async () => {
  expect((await read(bytes('\xEF\xBB\xBF"id, main",qty\nA,1\n'))).fields).toEqual(['id, main', 'qty']);
});

test('repeated and empty headers get names, and real ones keep theirs', async () => {
  expect((await read('id,id,id_1,,\np,q,r,s,t\n')).fields).toEqual(['id', 'id_2', 'id_1', 'Column 4', 'Column 5']);
});

test('ragged rows are noted and lose nothing', async () => {
  const { rows, account } = await read('id,qty\nA\nB,2,extra\n');
  expect(rows).toEqual([
    ['A', null, null],
    ['B', '2', 'extra'],
  ]);
  expect(account.notes).toEqual([
    expect.stringMatching(/fewer cells.*line 2/),
    expect.stringMatching(/more cells.*line 3/),
  ]);
  expect((await read(`id,qty\n${'A,1\n'.repeat(500)}B,2,,late\n`)).rows.at(-1)).toEqual(['B', '2', 'late']);
});

test.each([
  ['shorter than its rows', 'id,name\n1,Doe, J\n2,Roe, K\n', 2],
  ['shorter than its rows of text', 'Code,Name\nA,Alpha,EU,x\nB,Beta,US,y\n', 2],
  ['longer than its rows', 'a,b,c\nx,y\nz,w\n', 2],
  ['mostly unnamed', 'id,,\n1,a,b\n2,c,d\n', 2],
  ['unnamed first', ',name\n0,a\n1,b\n', 2],
  ['above a word among numbers', 'id,qty\n\nA,tbc\nB,1\nC,2\n', 3],
])('a header %s is still the header', async (_, content, rows) => {
  expect((await read(content)).account).toMatchObject({ headerLine: 1, lines: { rows } });
});

test('group names above the header are a title', async () => {
  expect((await read('Who,Who,What\nid,name,qty\nA,x,1\nB,y,2\n')).fields).toEqual(['id', 'name', 'qty']);
});

test('one column may hold commas', async () => {
  expect(await table('amount\n1,50\n2,25\n')).toEqual([['amount'], ['1,50'], ['2,25']]);
  expect(await table('name\nDoe, Jane\nRoe, Kim\n')).toEqual([['name'], ['Doe, Jane'], ['Roe, Kim']]);
});

test('the first row is data if it has the codes that the rest have', async () => {
  expect(await read('AA,1,JFK\nAA,2,LGA\nUA,3,JFK\n')).toMatchObject({
    fields: ['Column 1', 'Column 2', 'Column 3'],
    lines: [1, 2, 3],
  });
  expect((await read('Account,2025,2026\nRent,5,6\n')).fields).toEqual(['Account', '2025', '2026']);
});

describe('quotes', () => {
  test('inch marks are kept', async () => {
    expect((await read('id,item\n1,pipe 3" wide\n2,bolt\n3,rod 5" long\n')).rows.map((row) => row[1])).toEqual([
      'pipe 3" wide',
      'bolt',
      'rod 5" long',
    ]);
  });

  test.each(['id,item\n1,"Big" box\n2,bolt\n', 'id,item\n1,"open\n2,bolt\n'])(
    '%j is refused with its line, and can be read without quotes',
    async (content) => {
      await expect(read(content)).rejects.toMatchObject({ problem: { code: 'file', place: { line: 2 } } });
      expect((await read(content, { quotes: false })).rows).toHaveLength(2);
    },
  );

  test('line breaks in cells are kept, and rows know their lines', async () => {
    const { rows, lines, account } = await read('id,text\r\n1,"a\r\nb\rc"\r\n2,x\r\n');
    expect([rows[0][1], lines]).toEqual(['a\r\nb\rc', [2, 4]]);
    expect(linesEquation(account.lines)).toBe('4 lines = 1 header + 2 rows + 1 line inside a cell');
  });
});

describe('the end of the table', () => {
  const totalled = 'Stock list\n\nid;qty\nA;1\nB;2\nTotal;3\n';

  test('a total is left out', async () => {
    expect((await read(totalled)).account).toMatchObject({
      headerLine: 3,
      lines: { rows: 2, titles: 1, empty: 1, total: 1 },
    });
    expect(await table('id,qty\nA,1\nB,2\nTotal,3\n')).toEqual(stock);
  });

  test('leaving out totals loses nothing in a file without one', async () => {
    expect(await table('id,qty\nA,1\nB,2\n', { total: 'skip' })).toEqual(stock);
  });

  test('notes are left out, or kept on request', async () => {
    const content = 'id,qty\nA,1\nB,2\n\nCounted by the night shift\n';
    expect(await table(content)).toEqual(stock);
    expect((await read(content, { footer: 'keep' })).rows).toHaveLength(3);
  });
});

describe('encodings', () => {
  test('an accent far into a file is read', async () => {
    const { rows } = await read(bytes(`id;name\n${'1;plain\n'.repeat(700_000)}2;M\xFCller Stra\xDFe\n`));
    expect(rows.at(-1)).toEqual(['2', 'Müller Straße']);
  });

  test.each([
    ['Pe\xF1a', 'Peña'],
    ['H\xE9l\xE8ne', 'Hélène'],
    ['\xA35', '£5'],
    ['Citt\xE0', 'Città'],
    ['Dvo\xF8\xE1k', 'Dvořák'],
    ['\xCC\xEE\xF1\xEA\xE2\xE0', 'Москва'],
  ])('a single word decides the code page, and a note shows the guess: %#', async (raw, word) => {
    const { rows, account } = await read(bytes(`id,name\n${'A,Smith Ltd\n'.repeat(300)}B,${raw}\n`));
    expect([rows.at(-1)[1], notesOn(account)]).toEqual([word, [expect.stringContaining(word)]]);
  });

  test('the user has the last word, and a wrong choice is refused', async () => {
    expect((await read(bytes('w\n\xE8\n'), { encoding: 'windows-1250' })).rows).toEqual([['č']]);
    await expect(read(bytes('w\nx\n\xE8x\n'), { encoding: 'utf-8' })).rejects.toThrow('line 3, is not valid utf-8');
    await expect(read('w\n', { encoding: 'klingon' })).rejects.toThrow('not an encoding');
  });
});

test('each detected choice can be overruled', async () => {
  expect(await table('a,b\nc,d\ne;f\ng;h\n', { headerLine: 3, separator: ';', header: false })).toEqual([
    ['Column 1', 'Column 2'],
    ['e', 'f'],
    ['g', 'h'],
  ]);
  const { describe: fields } = await read('a,b\n-,20260131\n5,20260201\n', {
    nulls: ['-'],
    types: [{ field: 'B', as: 'date-ymd' }],
    rename: [{ from: 'a', to: 'n' }],
  });
  expect(await fields()).toMatchObject([
    { name: 'n', type: 'number' },
    { name: 'b', type: 'date' },
  ]);
});

test.each([
  ['an empty file', '', 'is empty'],
  ['only empty lines', '\n,,\n \n', 'is empty'],
  ['an image', bytes('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89'), 'binary'],
  ['noise', Buffer.from(Array.from({ length: 4000 }, (_, n) => (n * n * 31 + n) % 256)), 'binary'],
  ['a PDF', '%PDF-1.7\n', 'is a PDF'],
  ['half a gzip', gzipSync('id\n'.repeat(9999)).subarray(0, 30), 'cut short'],
  ['too many fields', `${'a,'.repeat(2001)}\n`, 'The limit is 2,000'],
  ['too long a cell', `a,b\n1,${'x'.repeat(1_000_001)}\n`, 'line 2, has a cell of over 1,000,000'],
  ['a line without end', `a,b\n${'x'.repeat(9_000_000)}`, 'line 2, starts a row of over 4,000,000'],
  ['a gzip bomb', Buffer.concat(Array(25).fill(gzipSync(Buffer.alloc(10e6, 'a\n')))), 'unpacks to more than 200 MB'],
])('%s is refused with the cause', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

describe('several files', () => {
  const files = (...contents) => contents.map((content, at) => ({ name: `${at}.csv`, content }));

  test('may each have their own layout and formats', async () => {
    expect(await table(files('id,v\nA,1.50\n', 'Title\nV;ID\n1.200,25;B\n'))).toEqual([
      ['id', 'v', 'File'],
      ['A', '1.50', '0.csv'],
      ['B', '1200.25', '1.csv'],
    ]);
  });

  test('must have the same fields', async () => {
    await expect(read(files('id,v\nA,1\n', 'id,w\nB,2\n'))).rejects.toThrow('1.csv lacks “v” and adds “w”');
  });

  test('a type that is set holds for the file that leaves it open', async () => {
    const both = files('id,v\nA,1.50\n', 'id;v\nB;1.200\n');
    expect((await read(both, { types: [{ field: 'v', as: 'number-comma' }] })).rows.map((row) => row[1])).toEqual([
      '1,50',
      '1.200',
    ]);
  });
});
