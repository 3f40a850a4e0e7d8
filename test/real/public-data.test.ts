import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli, scratchFolder } from '../support';
import { MISSING, REPEATS, real } from './answers';

test.each(MISSING)('missing $pair', ({ target, source, pair, rows, distinct, keys, first }) => {
  const report = scratchFolder()('report.json');
  const [found] = cli(['check-missing-keys', target, source, '--match', pair.join('='), '--json', '--report', report])
    .json.operations;
  expect(found).toMatchObject({ missingRows: rows, missingKeys: distinct });
  if (first) expect(found.top[0][pair[0]]).toBe(first);
  const { anomalies } = JSON.parse(readFileSync(report, 'utf8'));
  expect(keys.map(([key]) => [key, anomalies.filter(({ cells }) => cells[pair[0]] === key).length])).toEqual(keys);
});

test.each(REPEATS)('repeats of $keys', ({ target, keys, sort, repeated, stay, result }) => {
  const out = scratchFolder()('out.csv');
  const [found] = cli([
    'delete-multiple-keys',
    target,
    ...keys.flatMap((key) => ['--key', key]),
    ...(sort ? ['--sort', sort] : []),
    '--json',
    '--out',
    out,
  ]).json.operations;
  expect(found).toMatchObject({ rowsOut: stay, ...(repeated && { repeatedKeys: repeated }) });
  expect(readFileSync(out, 'utf8').split('\n')).toHaveLength(stay + 2);
  if (result) expect(readFileSync(out, 'utf8')).toBe(result);
});

const read = (path, ...flags) => cli(['read', real(path), '--json', ...flags]).json;

test.each(readdirSync(real('csv-spectrum/csvs')))('csv-spectrum %s', (name) => {
  const expected = JSON.parse(
    readFileSync(real(`csv-spectrum/json/${name.replace('.csv', '.json')}`), 'utf8'),
    (_, value) => (value === '' ? null : value),
  );
  expect(read(`csv-spectrum/csvs/${name}`).top).toEqual(expected);
});

test.each(['xlsx', 'xls'])('the table of deaths.%s is found among its notes', (extension) => {
  const { fields, rowCount, top } = read(`excel-erp/readxl/deaths.${extension}`);
  expect([fields.length, rowCount, top[0]['Date of birth'], top[0]['Date of death']]).toEqual([
    6,
    10,
    '1947-01-08',
    '2016-01-10',
  ]);
  expect(read(`excel-erp/readxl/deaths.${extension}`, '--sheet', 'other').rowCount).toBe(10);
});

test('ERP text files', () => {
  const utf16 = read('excel-erp/messytables/utf-16le_encoded.csv');
  expect([utf16.rowCount, utf16.fields[1].name]).toEqual([327, 'Organisation_name']);
  expect(read('excel-erp/phpspreadsheet/sep.csv').top).toEqual([{ A: '2', 1: '3' }]);
  expect(read('excel-erp/phpspreadsheet/premiere.win1252.csv').fields[0].name).toBe('première');
});

test('bank statements, with and without a header', () => {
  const bare = read('bank2ynab/test_row_format_default.csv');
  expect([bare.rowCount, bare.fields[0].name]).toEqual([74, 'Column 1']);
  const headed = read('bank2ynab/W80844_EBH_201945.202122.csv');
  expect([headed.rowCount, headed.fields[0].type]).toEqual([2, 'date']);
});

test('flights against planes and airports', () => {
  const file = scratchFolder();
  const dtp = `format: 1
name: Flights
operations:
  - operation: resolve-missing-references
    target: flights
    references:
      - { source: planes, match: [{ target: tailnum, source: tailnum }] }
      - { source: airports, match: [{ target: dest, source: faa }] }
`;
  const datasets = ['flights', 'planes', 'airports'].flatMap((name) => [
    '--dataset',
    `${name}=${real(`nycflights13/${name}.csv.gz`)}`,
  ]);
  const run = ['run', file('dtp.yaml', dtp), ...datasets];
  expect(cli(run)).toMatchObject({ status: 2, stderr: expect.stringContaining('needs --workspace') });
  expect(cli([...run, '--workspace', file('w'), '--json']).json.operations[0]).toMatchObject({
    placeholdersAdded: 725,
    emptyKeyRows: 2512,
  });
  const exported = (dataset, ...flags) => {
    cli(['export', dataset, '--workspace', file('w'), '--out', file('out.json'), ...flags]);
    return JSON.parse(readFileSync(file('out.json'), 'utf8'));
  };
  expect(['planes', 'airports'].map((name) => exported(name, '--open-keys').length)).toEqual([721, 4]);
  const facts = new Map(exported('TLOG_REF_ERRORS_VALUES').map((row) => [row.KEYVALUE1, row.NO_RELATIONS]));
  expect([facts.get('N725MQ'), facts.get('SJU')]).toEqual(['575', '5819']);
  expect(cli([...run, '--workspace', file('w'), '--json']).json.operations[0]).toMatchObject({
    placeholdersAdded: 0,
    logRowsAdded: 0,
  });
  expect(exported('planes', '--changed-in', 'last')).toEqual([]);
});
