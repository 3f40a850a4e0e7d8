import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { typeOf } from '../src/node/providers/sql-server';
import { Session } from '../src/node/session';
import { cli, scratchFolder, workbook } from './support';

const PROJECT = `data_sources:
- { Name: My files, Provider: csv@2, ConnectionString: '%FOLDER%*.csv' }
- { Name: Book, Provider: Excel@2, Connection string: book.xlsx, Sheets: 'One, Two' }
Output: xlsx, trx
Queries:
- { Name: sheets, Data Source: My files, Query: 'SELECT * FROM "My files".sheets' }
Tests:
- Metadata: sheets
  Test Suite: Books
  Test Name: '%Sheet% is complete'
  Tags: [nightly]
  First Data Source: Book
  First Query: SELECT * FROM Book.%SHEET% WHERE 'a' LIKE '%' AND '%SHEET%' <> ''
  Second Data Source: My files
  Second Query: SELECT id, amount FROM "My files".rows;
  Expectation: FirstContainsSecond
  Sort data: true
- { Name: Counted, Order: 1, Data Source: Book, Query: FROM Book.Two, Expectation: set_row_count, Expected row count: 1 }
`;

function folder(project = PROJECT) {
  const file = scratchFolder();
  file('sheets.csv', 'sheet,note\nOne,a\nTwo,b\n');
  file('rows.csv', 'id;amount\n1;1.200,50\n');
  file(
    'book.xlsx',
    workbook({
      One: [
        ['id', 'v'],
        [1, 1200.5],
      ],
      Two: [
        ['id', 'v'],
        [1, 7],
      ],
    }),
  );
  return {
    file,
    test: (...flags) => cli(['test', file('p.cat.yaml', project), '--json', ...flags], { FOLDER: '.\\' }),
  };
}

test('a project’s templates, files, order, filters and outputs', () => {
  const { file, test: run } = folder();
  const { status, json, stderr } = run();
  expect(json.tests.map(({ suite, name, result }) => `${suite} / ${name}: ${result}`)).toEqual([
    'Tests / Counted: Passed',
    'Books / One is complete: Passed',
    'Books / Two is complete: Failed',
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('line 4: this output (trx) is not supported')]);
  expect(readdirSync(file('TestResults'))).toEqual([expect.stringMatching(/\.xlsx$/)]);
  expect(run('--suite', 'books', '--tag', 'NIGHTLY', '--name', 'one', '--junit', file('j.xml')).status).toBe(0);
  expect(readFileSync(file('j.xml'), 'utf8')).toContain('<testsuite name="Books" tests="1" failures="0"');
  expect(run('--tag', 'none').status).toBe(2);
  expect(run('--junit', file('rows.csv')).stderr).toContain('also an input');
});

test.each([
  [`${PROJECT}Get list of tests from: []\n`, 'line 19: Tieout does not support “Get list of tests from”'],
  [PROJECT.replace('Sort data', 'Log rows'), 'line 17: Tieout does not support “Log rows”'],
  [PROJECT.replace('Excel@2', 'Dax@1'), 'line 3: Tieout does not support the provider “Dax@1”'],
  [PROJECT.replace('set_row_count', 'sets differ'), 'line 18: “Expectation” must be one of'],
  [PROJECT.replace('FROM Book.Two', `"FROM read_text('package.json')"`), 'disabled'],
  [PROJECT.replace('FROM Book.Two', 'DROP TABLE Book.Two'), 'single SELECT'],
])('what cannot be done is an error with its cause: %#', (project, cause) => {
  const { status, stdout } = folder(project).test();
  expect([status, stdout]).toEqual([2, expect.stringContaining(cause)]);
});

test('SQL Server’s values are passed on exactly, or refused', () => {
  const text = (name, value, scale = 0) => typeOf({ colName: 'c', type: { name }, scale }).text(value);
  const moment = Object.assign(new Date('2026-03-08T02:30:00.123Z'), { nanosecondsDelta: 0.000456 });
  expect([text('DateTime2', moment), text('Time', moment), text('NumericN', -1234.5, 2), text('BitN', true)]).toEqual([
    '2026-03-08 02:30:00.123456',
    '02:30:00.123456',
    '-1234.50',
    '1',
  ]);
  expect(() => text('DecimalN', 1e13, 2)).toThrow('over 15 digits');
});

test('a test of a query’s dataset runs the query, and a refresh spares records that were filled by hand', async ({
  onTestFinished,
}) => {
  const file = scratchFolder();
  const project = file(
    'p.cat.yaml',
    'Data Sources:\n- { Name: Files, Provider: Csv@2, Connection string: products.csv }\n',
  );
  file('products.csv', 'Name,Price\nSaw,20.00\nNail,1.00\n');
  const query = { connection: 'Files', query: 'FROM Files.products' };
  const opened = async () => {
    const session = await Session.open({ project, workspace: file('w') });
    onTestFinished(() => session.close());
    return session;
  };
  let session = await opened();
  const run = async (dataset, content, operation) => {
    const loads = [{ dataset, uploads: await session.uploads([file(`${dataset}.csv`, content)]) }];
    return session.call('run', { dtp: { name: dataset, operations: [operation] }, loads });
  };
  const match = [{ target: 'Name', source: 'Name' }];
  await session.call('addQuery', { name: 'Products', query });
  await session.call('addQuery', { name: 'Plain', query });
  await run('Orders', 'Name\nGlue\n', {
    operation: 'resolve-missing-references',
    target: 'Orders',
    references: [{ source: 'Products', match }],
  });
  await run('Late', 'Name,Price\nGlue,3.50\n', {
    operation: 'load-records',
    target: 'Products',
    source: 'Late',
    match,
  });

  file('products.csv', 'Name,Price\nSaw,20.00\n');
  session = await opened();
  const settings = { expect: 'set row count', first: { dataset: 'Plain' }, expectedRowCount: 1 };
  expect((await session.call('runTest', { test: { id: 't', suite: '', name: 'One', settings } })).result.result).toBe(
    'Passed',
  );
  await session.call('addQuery', { name: 'Products', query, again: true });
  const { rows } = await session.call('page', { view: { table: { dataset: 'Products' } }, from: 0, to: 9 });
  expect(rows.map((row) => row.slice(1, 3))).toEqual([
    [null, 'Saw'],
    ['retired', 'Nail'],
    [null, 'Glue'],
  ]);
});
