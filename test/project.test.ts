import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fillIn } from '../src/node/project/project-file';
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
  [PROJECT.replace("'a' LIKE '%'", "'a' LIKE '%FOLDER%'"), 'can mean two things'],
  [PROJECT.replace('"My files".rows;', '"My files".rows -- all\n    WHERE false'), 'would swallow the rest'],
  [PROJECT.replace('Name: Book', 'Name: my files'), 'has the same name'],
  [
    PROJECT.replace('Data Source: Book, Query', 'Data Source: "mysql://u:p@localhost:1", Query'),
    'not a connection string',
  ],
])('what cannot be done is an error with its cause: %#', (project, cause) => {
  const { status, stdout } = folder(project).test();
  expect([status, stdout]).toEqual([2, expect.stringContaining(cause)]);
});

test.each([
  ['Second Query: FROM Book.One', 'Error', 'tests one query, but the test has a second'],
  ['First Query: FROM Book.One, Expected row count: 1', 'Error', 'both “Query” and “First Query”'],
  ['Second Query: 1', 'Passed', 'has 1 row'],
])('a row count with %s', (more, result, words) => {
  const { json } = folder(PROJECT.replace('Expected row count: 1', more)).test('--name', 'Counted');
  expect(json.tests).toMatchObject([{ result, message: expect.stringContaining(words) }]);
});

test('names of variables keep their case, also where the environment ignores it', ({ onTestFinished }) => {
  const { env } = process;
  const upper = (name) => String(name).toUpperCase();
  process.env = new Proxy(
    { TEMP: 'C:/Temp' },
    {
      get: (own, name) => own[upper(name)],
      getOwnPropertyDescriptor: (own, name) => Reflect.getOwnPropertyDescriptor(own, upper(name)),
    },
  );
  onTestFinished(() => void Object.assign(process, { env }));
  expect(fillIn("LIKE '%temp%' in %TEMP%")).toBe("LIKE '%temp%' in C:/Temp");
});

test('CAT’s Path, Settings and Log Number of Errors', () => {
  const file = scratchFolder();
  file('Open Items.csv', `Doc No;Größe (net)\n${Array.from({ length: 9000 }, (_, n) => `${n};1,50\n`).join('')}`);
  const project = (more) => `Data Sources:
- Name: F
  Provider: Csv@2
  Connection string: '*.csv'
  Settings: { Normalize table names: true, Normalize column names: true, All varchar: true, ${more} }
Output: [{ Format: junit, Path: out/j.xml }]
Tests:
- { Data Source: F, Query: "SELECT doc_no FROM F.open_items WHERE grosse_net = '1,50'", Expectation: set is empty, Log Number of Errors: true }
`;
  const run = (more) => cli(['test', file('p.cat.yaml', project(more)), '--json']).json.tests[0].message;
  expect(run('Delimiter: semicolon')).toMatch(/has 9,000 rows.*was complete\.\s*extra: doc_no = 0$/s);
  expect(readFileSync(file('out/j.xml'), 'utf8')).toContain('failures="1"');
  expect(run('Guess: more')).toContain('line 5: Tieout does not support “Guess” under “Settings”');
});

test('an edit to the project file holds at once, and an edited query reaches its DTPs', async ({ onTestFinished }) => {
  const { file } = folder();
  const session = await Session.open({ project: file('p.cat.yaml', 'Tests: []\n') });
  onTestFinished(() => session.close());
  file(
    'p.cat.yaml',
    'Data Sources: [{ Name: F, Provider: Csv@2, Connection string: sheets.csv }]\nTests: [{ Name: New }]\n',
  );
  expect((await session.call('overview', {})).connections).toMatchObject([{ name: 'F' }]);
  expect((await session.call('projectTests', {})).tests).toMatchObject([{ name: 'New' }]);

  const query = { connection: 'F', query: 'FROM F.sheets' };
  await session.call('addQuery', { name: 'Q', query });
  const operations = [{ operation: 'check-multiple-keys', target: 'Q' }];
  const dtp = await session.call('addDtp', { dtp: { name: 'D', datasets: { Q: query }, operations } });
  await session.call('addQuery', { name: 'Q', query: { ...query, query: 'FROM F.sheets LIMIT 1' }, again: true });
  expect((await session.call('run', { dtp })).inputs[0].rowCount).toBe(1);

  file('p.cat.yaml', 'Tests: [');
  expect((await session.call('overview', {})).connections).toHaveLength(1);
  await expect(session.call('projectTests', {})).rejects.toThrow('not valid YAML');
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
