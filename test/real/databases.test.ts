import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { BIN, cli, csv, scratchFolder } from '../support';
import { createCustomers, onMariaDb, onPostgres, PASSWORD, project, SCENARIO } from './servers';

beforeAll(createCustomers);

const run = (tests, more = {}, file = scratchFolder()) =>
  cli(['test', file('p.cat.yaml', project(tests, more)), '--json', '--junit', file('junit.xml')]);
const outcomes = ({ json }) => json.tests.map(({ result, message }) => `${result}: ${message}`);
const one = (source, Query, Expectation = 'set is not empty', more = {}) => ({
  'Data Source': source,
  Query,
  Expectation,
  ...more,
});
const both = (first, firstQuery, second, secondQuery, Expectation, more = {}) => ({
  FirstDataSource: first,
  FirstQuery: firstQuery,
  SecondDataSource: second,
  SecondQuery: secondQuery,
  Expectation,
  ...more,
});
const like = (pattern) => expect.stringMatching(pattern);

test('the warehouse contains the CRM’s customers, or says which it lacks', () => {
  const file = scratchFolder();
  const { json, status } = run(
    SCENARIO.map(([definition]) => definition),
    {},
    file,
  );
  expect(
    json.tests.map(({ result, message }) => [result, message, message.match(/^(missing|changed): /gm)?.length ?? 0]),
  ).toEqual(SCENARIO.map(([, result, words, logged]) => [result, expect.stringContaining(words), logged]));
  expect(json.tests[5].message).toContain('changed: id = 40, name = Customer 40 ≠ Renamed 40');
  expect([status, readFileSync(file('junit.xml'), 'utf8')]).toEqual([
    2,
    expect.stringContaining('<testsuites tests="8" failures="5" errors="1"'),
  ]);
});

/** A column's type in PostgreSQL and in MariaDB, and two awkward values. */
const AWKWARD = [
  ['bigint', 'bigint', '9007199254740993', '-9223372036854775808'],
  ['numeric(38, 10)', 'decimal(38, 12)', '12345678901234567890.0123456789', '-0.10'],
  ['double precision', 'double', '0.1', '0.00000015'],
  ['real', 'float', '0.1', '1234.5'],
  ['boolean', 'boolean', '1', '0'],
  ['date', 'date', '1000-01-01', '9999-12-31'],
  ['timestamp', 'datetime(6)', '2026-03-08 02:30:00.000123', '1969-12-31 23:59:59'],
  ['time', 'time(3)', '23:59:59.5', '00:00:00'],
  ['text', 'text', 'a\t"b",\n😀 é ', 'NULL'],
  ['char(8)', 'char(8)', '0071', 'ab'],
  ['uuid', 'uuid', '123e4567-e89b-12d3-a456-426614174000', '00000000-0000-0000-0000-000000000000'],
];

test('awkward values of every common type match themselves across PostgreSQL, MariaDB and CSV, and a last digit does not', async () => {
  const rows = [...[2, 3].map((at) => AWKWARD.map((column) => column[at])), AWKWARD.map(() => null)].map((row, n) => [
    String(n),
    ...row,
  ]);
  const values = rows.map((row) => `(${row.map((cell) => (cell === null ? 'NULL' : `'${cell}'`))})`);
  const create = (at) =>
    `DROP TABLE IF EXISTS awkward; CREATE TABLE awkward (id int, ${AWKWARD.map((column, c) => `c${c} ${column[at]}`)}); INSERT INTO awkward VALUES ${values}`;
  await Promise.all([onPostgres(create(0)), onMariaDb(create(1))]);
  const file = scratchFolder();
  file('awkward.csv', csv([['id', ...AWKWARD.map((_, c) => `c${c}`)], ...rows]));
  const all = 'SELECT * FROM awkward';
  const tests = [
    both('DWH', all, 'CRM', all, 'sets match', { Key: 1, 'Ignore Case': false }),
    both('CRM', all, 'Files', 'SELECT * FROM "Files"."awkward"', 'sets match', { Key: 1 }),
    both('Files', 'FROM Files.awkward', 'DWH', all, 'sets match'),
    both(
      'DWH',
      "SELECT '\\x00ff'::bytea, B'101', ''::text, TIMESTAMPTZ '2026-01-01 01:00+01'",
      'CRM',
      "SELECT x'00ff', 5, '', TIMESTAMP '2026-01-01 00:00:00'",
      'sets match',
    ),
    both(
      'DWH',
      "SELECT v FROM (VALUES ('a-c'), ('ab'), ('B')) AS t(v) ORDER BY 1",
      'CRM',
      "SELECT 'a-c' UNION SELECT 'ab' UNION SELECT 'B' ORDER BY 1",
      'contains',
      { Key: 1 },
    ),
    both('DWH', 'SELECT c0 FROM awkward', 'CRM', 'SELECT c0 - 1 FROM awkward WHERE id = 0', 'contains'),
    both('DWH', "SELECT ''::text", 'CRM', 'SELECT NULL', 'sets match'),
  ];
  const sources = [{ Name: 'Files', Provider: 'Csv@2', 'Connection string': '*.csv' }];
  expect(outcomes(run(tests, { sources }, file))).toEqual([
    ...Array(5).fill(like(/^Passed/)),
    like(/^Failed/),
    like(/^Failed/),
  ]);
});

const ENDLESS = {
  DWH: "SELECT -n, repeat('x', 9000) AS endless, pg_sleep(if_slow) FROM (SELECT generate_series(1, 100) AS n) AS s, LATERAL (SELECT (n > 5)::int * 600 AS if_slow) AS l",
  CRM: "SELECT -1, repeat('x', 9000) AS endless, sleep(if(seq > 5, 4, 0)) FROM seq_1_to_1000",
};
const stillRunning = async () => [
  ...(await onPostgres(
    "SELECT pid AS id FROM pg_stat_activity WHERE query LIKE '%AS endless%' AND state = 'active' AND pid <> pg_backend_pid()",
  )),
  ...(await onMariaDb(
    "SELECT id FROM information_schema.processlist WHERE info LIKE '%AS endless%' AND id <> connection_id()",
  )),
];

test.each(['DWH', 'CRM'])(
  'the subset’s query on %s is cancelled on the server at the first miss, and at a timeout',
  async (source) => {
    const tests = [
      both('DWH', "SELECT 1, 'x', ''", source, ENDLESS[source], 'contains'),
      one(source, ENDLESS[source], 'set row count', { 'Expected row count': 1, Timeout: 1 }),
    ];
    expect(outcomes(run(tests))).toEqual([like(/^Failed.*not complete/s), like(/^Error.*Timeout of 1 second/)]);
    await expect.poll(stillRunning, { timeout: 2500 }).toEqual([]);
  },
);

test.each(['DWH', 'CRM'])(
  'a connection to %s dropped in mid-stream is Error, and the next test runs',
  async (source) => {
    const tests = [
      both(source, ENDLESS[source], 'DWH', "SELECT 1, 'x', '' WHERE false", 'contains'),
      one(source, 'SELECT 1'),
    ];
    const child = spawn(process.execPath, [BIN, 'test', scratchFolder()('p.cat.yaml', project(tests)), '--json']);
    const output = child.stdout.toArray();
    await expect.poll(stillRunning, { timeout: 20_000 }).toHaveLength(1);
    const [{ id }] = await stillRunning();
    await (source === 'DWH' ? onPostgres(`SELECT pg_terminate_backend(${id})`) : onMariaDb(`KILL ${id}`));
    expect(outcomes({ json: JSON.parse((await output).join('')) })).toEqual([
      like(/^Error.*connection/i),
      like(/^Passed/),
    ]);
  },
);

test('queries are read-only', async () => {
  const writes = ['DELETE FROM customer RETURNING id', 'DROP TABLE customer', 'COMMIT; DELETE FROM customer', 'COMMIT'];
  const tests = ['DWH', 'CRM'].flatMap((source) => writes.map((sql) => one(source, sql, 'set is empty')));
  expect(outcomes(run(tests))).toEqual(tests.map(() => like(/^Error/)));
  expect([
    (await onPostgres('SELECT id FROM customer')).length,
    (await onMariaDb('SELECT id FROM customer')).length,
  ]).toEqual([41, 100]);
});

test('certificates are verified, and no message holds a password', () => {
  const url = process.env.TIEOUT_POSTGRES;
  const cases = [
    ['Postgres@1', url, /^Error.*Trust Server Certificate=true/],
    ['Postgres@1', `${url}?trustServerCertificate=true`, /^Passed/],
    [
      'Postgres@1',
      `${url.replace(PASSWORD, `${PASSWORD}x`)}?sslmode=disable`,
      /^Error.*password authentication failed/,
    ],
    ['MySql@1', process.env.TIEOUT_MYSQL.replace(PASSWORD, `${PASSWORD}x`), /^Error.*Access denied/],
    ['MySql@1', `${process.env.TIEOUT_MYSQL}?sslmode=required`, /^Error.*SSL Mode=Disable/],
    ['MySql@1', `Server=localhost;Pwd=a;${PASSWORD}=b`, /^Error.*does not support/],
    ['SqlServer@2', 'Server=localhost;Integrated Security=SSPI', /^Error.*NTLM/],
  ];
  const sources = cases.map(([Provider, text], at) => ({ Name: `S${at}`, Provider, 'Connection string': text }));
  const result = run(
    sources.map(({ Name }) => one(Name, 'SELECT 1')),
    { sources },
  );
  expect(outcomes(result)).toEqual(cases.map(([, , pattern]) => like(pattern)));
  expect(result.stdout + result.stderr).not.toContain(PASSWORD);
});

test('a query is a dataset for any operation, refreshed by each run', async () => {
  const file = scratchFolder();
  await onPostgres('DROP TABLE IF EXISTS known; CREATE TABLE known AS SELECT 1 AS id');
  const dtp =
    'format: 1\nname: Live\ndatasets:\n  Known: { connection: DWH, query: SELECT id FROM known }\noperations:\n  - { operation: check-missing-keys, target: T, source: Known, match: [{ target: id, source: id }] }\n';
  const args = [
    'run',
    file('d.yaml', dtp),
    '--dataset',
    `T=${file('t.csv', 'id\n1\n2\n')}`,
    '--project',
    file('p.cat.yaml', project([])),
    '--workspace',
    file('w'),
    '--json',
  ];
  expect(cli(args).json.operations[0].top).toEqual([{ id: '2' }]);
  await onPostgres('INSERT INTO known VALUES (2)');
  expect(cli(args).status).toBe(0);
  expect(readFileSync(file('w/workspace.json'), 'utf8')).not.toContain(PASSWORD);
});

const SERVERS = {
  'Postgres@1': `${process.env.TIEOUT_POSTGRES}?sslmode=disable`,
  'MySql@1': process.env.TIEOUT_MYSQL,
  'SqlServer@2': process.env.TIEOUT_SQL_SERVER,
};

test.for(Object.keys(SERVERS))('%s keeps the contract of a provider', (Provider, { skip }) => {
  skip(!SERVERS[Provider], 'Set TIEOUT_SQL_SERVER to a connection string to run this.');
  const select =
    "SELECT 9007199254740993 AS big, CAST(-1234.50 AS decimal(9, 2)) AS amount, CAST('2026-03-08' AS date) AS d, 'x' AS t, NULL AS n";
  const tests = [
    one('S', select, 'set is empty'),
    one('S', `${select} FROM (SELECT 1 AS one) AS s WHERE 1 = 0`, 'set is empty'),
    one('S', 'SELECT * FROM no_such_table', 'set is empty'),
  ];
  expect(outcomes(run(tests, { sources: [{ Name: 'S', Provider, 'Connection string': SERVERS[Provider] }] }))).toEqual([
    expect.stringContaining('big = 9007199254740993, amount = -1234.50, d = 2026-03-08, t = x, n = NULL'),
    like(/^Passed/),
    like(/^Error.*no_such_table/),
  ]);
});
