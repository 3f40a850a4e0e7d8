import { createHash } from 'node:crypto';
import * as XLSX from '@e965/xlsx';
import { strFromU8, unzipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { csv, tieout } from '../../../test/support';
import { safeFileName } from './download';

const { missing, dedupe, download, run } = tieout();
const CELLS = [
  '=2+2',
  '@SUM(1)',
  '-1+2',
  ' =1',
  '-4.50',
  '0071',
  '70000000000000000001',
  '<script>&',
  'a\r\nb\x1b',
  '_x0041_',
  ' x ',
  'x,=1',
];
const RISKY = csv([['=1+1', 'Line'], ...CELLS.map((cell) => [cell, 'own'])], ';');
const report = async (format) =>
  download('report', {
    audit: (await missing(RISKY, 'k\nnone\n', [{ target: '=1+1', source: 'k' }])).audit.run,
    format,
  });

test('a CSV report has a mark, the input’s separator and no formula', async () => {
  const text = (await report('csv')).toString();
  const [header, ...rows] = Papa.parse(text.trimEnd(), { delimiter: ';' }).data;
  expect(text.startsWith('\ufeffOperation;Dataset;Finding;Input file;Line 2;')).toBe(true);
  expect(header.slice(-2)).toEqual(["'=1+1", 'Line']);
  expect(rows.map((row) => row.at(-2))).toEqual(CELLS.map((cell, at) => (at < 4 ? `'${cell}` : cell)));
  expect(text).toContain('"x,=1"');
});

test('operations on different datasets share one CSV header', async () => {
  const repeats = (target) => ({ operation: 'check-multiple-keys', target });
  const { audit } = await run({ A: 'k,a\n1,x\n1,x\n', B: 'b,k\ny,2\ny,2\n' }, [repeats('A'), repeats('B')]);
  const { data } = Papa.parse((await download('report', { audit: audit.run, format: 'csv' })).toString().trimEnd(), {
    header: true,
  });
  expect(data.map(({ Dataset, k, a, b }) => [Dataset, k, a, b].join())).toEqual([
    'A,1,x,',
    'A,1,x,',
    'B,2,,y',
    'B,2,,y',
  ]);
});

test('an XLSX report holds text as strings, with the audit, frozen headers and filters', async () => {
  const content = await report('xlsx');
  const book = XLSX.read(content);
  const rows = (name) => XLSX.utils.sheet_to_json(book.Sheets[name], { header: 1 });
  expect(book.SheetNames).toEqual(['Summary', '1 Anomalies', '1 Missing keys']);
  // SheetJS itself reads a line break as `\n`.
  expect(
    rows('1 Anomalies')
      .slice(1)
      .map((row) => row.at(-2)),
  ).toEqual(CELLS.map((cell) => cell.replace('\r', '')));
  expect(rows('Summary')).toEqual(
    expect.arrayContaining([
      ['SHA-256', createHash('sha256').update(RISKY).digest('hex')],
      ['Missing rows', CELLS.length],
      ['Target', 'T'],
    ]),
  );
  const xml = strFromU8(unzipSync(content)['xl/worksheets/sheet2.xml']);
  expect(xml).toMatch(/state="frozen".*a_x000D_\nb_x001B_.*<autoFilter ref="A1:[A-Z]13"/s);
  expect(xml).not.toContain('<f>');
});

test('an HTML report needs nothing else, and users’ text stays text', async () => {
  const html = (await report('html')).toString();
  expect(html).toContain('&#60;script&#62;&#38;');
  expect(html).toContain(createHash('sha256').update(RISKY).digest('hex'));
  expect(html).not.toMatch(/<script|<link|src=|url\(/);
});

test('a JSON report has every anomaly', async () => {
  expect(JSON.parse(await report('json')).anomalies.map(({ cells }) => cells['=1+1'])).toEqual(CELLS);
});

test('an export changes no cell, and by default is a workbook if a cell would run', async () => {
  const exported = async (content, format) =>
    download('exportTable', {
      table: { audit: (await dedupe(content, [])).audit.run, dataset: 'T' },
      title: 'T',
      format,
    });
  expect((await exported(RISKY, 'csv')).toString()).toBe(RISKY);
  expect((await exported(RISKY, undefined)).toString()).toMatch(/^PK/);
  expect((await exported('k;v\n-4,50;NA\n', undefined)).toString()).toBe('k;v\n-4,50;NA\n');
});

test.each([
  ['../a/b', '_a_b.csv'],
  ['CON', '_CON.csv'],
  ['', '_.csv'],
  ['Müller: Q4?', 'Müller_ Q4_.csv'],
])('%j is made a safe file name', (title, name) => {
  expect(safeFileName(title, 'csv')).toBe(name);
});
