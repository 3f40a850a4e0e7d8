import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { Session } from '../../src/node/session';
import { columnsIn, disagreements, valuesSql } from '../real/awkward';
import { createCustomers, SCENARIO } from '../real/servers';
import { BIN, cli, scratchFolder } from '../support';
import { dtpOver, lake, missingFrom } from './lake';

function command(dtp, ...more) {
  const file = scratchFolder();
  return [
    'run',
    file('dtp.yaml', stringify({ format: 1, ...dtp })),
    '--project',
    file('lake.cat.yaml', lake()),
    '--json',
    ...more,
  ];
}
const run = (...args) => cli(command(...args)).json;

async function session() {
  const opened = await Session.open({ project: scratchFolder()('lake.cat.yaml', lake()) });
  onTestFinished(() => opened.close());
  const ask = async (query) => {
    const rows = [];
    for await (const batch of opened.project.query(
      { connection: 'Lake', query },
      { signal: new AbortController().signal, report() {} },
    ))
      rows.push(...batch.rows);
    return rows;
  };
  const running = async () =>
    (
      await ask(
        "SELECT query_id FROM system.runtime.queries WHERE state = 'RUNNING' AND regexp_like(query, 'sf100[.]')",
      )
    ).length;
  return { opened, ask, running };
}

const ENDLESS = { T: 'SELECT * FROM tpch.sf100.lineitem', S: 'SELECT * FROM tpch.tiny.orders' };
const endless = (connection) => dtpOver(ENDLESS, { ...missingFrom('linenumber', 'orderkey') }, connection);

test('50,004 customers have no order, and all are in the report', () => {
  const report = scratchFolder()('report.csv');
  const queries = { T: 'SELECT * FROM tpch.sf1.customer', S: 'SELECT * FROM tpch.sf1.orders' };
  const [found] = run(dtpOver(queries, missingFrom('custkey', 'custkey')), '--report', report).operations;
  expect(found).toMatchObject({ rowsIn: 150_000, missingRows: 50_004, missingKeys: 50_004, ranOn: 'Trino (Lake)' });
  expect(found.top.slice(0, 4).map(({ custkey }) => custkey)).toEqual(['3', '6', '9', '12']);
  expect(found.sql.join()).toContain('tpch.sf1.orders');
  expect(readFileSync(report, 'utf8').trimEnd().split('\n')).toHaveLength(50_005);
});

test('the warehouse contains the CRM’s customers, across two catalogs', async () => {
  await createCustomers();
  const onTrino = (query, catalog) =>
    query.replace('FROM customer', `FROM ${catalog}.customer`).replace('curdate()', 'current_date');
  const tests = SCENARIO.map(([definition]) => ({
    ...definition,
    'First Data Source': 'Lake',
    'First Query': onTrino(definition['First Query'], 'postgresql.public'),
    'Second Data Source': 'Lake',
    'Second Query': onTrino(definition['Second Query'], 'mariadb.tieout'),
  }));
  const { json } = cli(['test', scratchFolder()('lake.cat.yaml', lake(tests)), '--json']);
  expect(
    json.tests.map(({ result, message }) => [result, message.match(/^(missing|changed): /gm)?.length ?? 0]),
  ).toEqual(SCENARIO.map(([, result, , logged]) => [result, logged]));
  expect(json.tests[6].message).toContain('60 rows are missing from Lake (first query) and 1 row has changed cells');
});

test('padded text, big integers and instants compare as they do here, and floats against exact numbers are refused', () => {
  const check = (target, source) =>
    run(dtpOver({ T: `SELECT * FROM (VALUES ${target}) AS t(k)`, S: `SELECT ${source} AS k` }, missingFrom('k', 'k')))
      .operations[0];
  expect(check("CAST('ab' AS char(5)), CAST('ab.' AS char(5))", "'ab'").top).toEqual([{ k: 'ab.' }]);
  expect(check("'ab ', 'ab'", "CAST('ab' AS char(5))").top).toEqual([{ k: 'ab ' }]);
  expect(check('9007199254740993, 9007199254740992', "DECIMAL '9007199254740992.00'").top).toEqual([
    { k: '9007199254740993' },
  ]);
  expect(
    check(
      "TIMESTAMP '2026-06-01 01:00:00.000 +02:00', TIMESTAMP '2026-06-01 01:00:00.000 UTC'",
      "TIMESTAMP '2026-05-31 23:00:00'",
    ).top,
  ).toEqual([{ k: '2026-06-01 01:00:00' }]);
  expect(check('1e0, 1.5e-7', '1e0').top).toEqual([{ k: '0.00000015' }]);
  expect(check('1e0', '1').messages[0]).toContain('cannot compare “k” with “k” exactly');
});

test('awkward values arrive exactly from a Trino in Berlin', async () => {
  const queryOf = (column) =>
    `VALUES ${valuesSql(
      column,
      (text) => `from_hex(${text})`,
      (text) => `CAST(${text} AS ${column.type})`,
    )}`;
  expect(await disagreements(['Trino@1', process.env.TIEOUT_TRINO], columnsIn('trino'), queryOf)).toEqual([]);
});

test('formulas are Trino’s, and can reach nothing else', () => {
  const queries = { T: 'SELECT * FROM tpch.tiny.nation', S: 'SELECT * FROM tpch.tiny.region' };
  const filtered = (targetFilter) =>
    run(dtpOver(queries, { ...missingFrom('nationkey', 'regionkey'), targetFilter, amount: 'regionkey' }))
      .operations[0];
  expect(filtered("regexp_like(name, '^I')")).toMatchObject({
    rowsChecked: 4,
    missingRows: 4,
    amounts: { missing: '12' },
  });
  expect(filtered('rand() < 0.5').messages[0]).toContain('not a function that formulas may use');
  expect(filtered('nationkey in (select 1)').messages[0]).toContain('cannot hold a query');
  expect(filtered('strip_accents(name) = 1').messages[0]).toContain('it rejects this one');
});

test('Delete Multiple Keys writes only a new table, where that is allowed, and only when the run finishes', async () => {
  const { ask, opened } = await session();
  const dedupe = (into) => ({
    operation: 'delete-multiple-keys',
    target: 'T',
    keys: ['regionkey'],
    sort: 'name desc',
    into,
  });
  const over = (operations, connection) => dtpOver({ T: 'SELECT * FROM tpch.tiny.nation' }, operations, connection);
  const tables = async () =>
    (await ask("SELECT table_name FROM memory.information_schema.tables WHERE table_schema = 'default'")).flat();
  expect(run(over(dedupe('memory.default.kept'))).verdict).toContain('Lake is read-only');
  expect(run(dtpOver({ T: 'CREATE TABLE memory.default.kept AS SELECT 1 AS x' }, dedupe(), 'Writer')).status).toBe(
    'error',
  );
  expect(
    run(
      over(
        [dedupe('memory.default.kept'), { operation: 'check-multiple-keys', target: 'T', keys: ['nope'] }],
        'Writer',
      ),
    ).status,
  ).toBe('error');
  await opened.call('addQuery', {
    name: 'T',
    query: { connection: 'Writer', query: 'SELECT * FROM tpch.tiny.nation' },
  });
  expect(
    (await opened.call('preview', { id: '', dtp: over(dedupe('memory.default.kept'), 'Writer') })).audit.status,
  ).toBe('success');
  expect(await tables()).toEqual([]);

  const { operations } = run(
    over(
      [dedupe('memory.default.kept'), { operation: 'check-multiple-keys', target: 'T', keys: ['regionkey'] }],
      'Writer',
    ),
  );
  expect(operations).toMatchObject([
    { deletedRows: 20, rowsOut: 5 },
    { status: 'success', rowsIn: 5, ranOn: 'Trino (Writer)' },
  ]);
  expect((await ask('SELECT name FROM memory.default.kept')).flat().sort()).toEqual([
    'MOZAMBIQUE',
    'SAUDI ARABIA',
    'UNITED KINGDOM',
    'UNITED STATES',
    'VIETNAM',
  ]);
  expect(run(over(dedupe('memory.default.kept'), 'Writer')).verdict).toContain('already exists');
});

test('an operation that cannot run there fetches every row, not the sample', () => {
  const filter = { operation: 'filter-rows', target: 'T', formula: 'orderkey > 0' };
  const [step] = run(dtpOver({ T: 'SELECT * FROM tpch.tiny.orders' }, filter)).operations;
  expect(step).toMatchObject({ rowsOut: 15_000, ranOn: 'This machine (DuckDB)' });
});

test('cancel and timeout stop the query on the server, and progress is Trino’s', async () => {
  const { opened, running } = await session();
  const cancelled = opened.call('run', { dtp: endless() });
  await expect
    .poll(() => opened.backend.progress(opened.jobId)?.label, { timeout: 60_000 })
    .toMatch(/^Trino has read [1-9]/);
  expect(await running()).toBe(1);
  opened.backend.cancel(opened.jobId);
  expect((await cancelled).status).toBe('cancelled');
  await expect.poll(running, { timeout: 10_000 }).toBe(0);

  expect(run(endless('Hasty')).verdict).toContain('Query timeout of 3 seconds');
  await expect.poll(running, { timeout: 10_000 }).toBe(0);
});

// Last, since it leaves the cluster without a worker.
test('losing the worker in mid-query ends in error', async () => {
  const { running } = await session();
  const child = spawn(process.execPath, [BIN, ...command(endless())]);
  const output = child.stdout.toArray();
  const exit = new Promise((resolve) => child.once('close', resolve));
  await expect.poll(running, { timeout: 60_000 }).toBe(1);
  process.kill(Number(process.env.TIEOUT_TRINO_WORKER), 'SIGKILL');
  expect([await exit, JSON.parse((await output).join('')).status]).toEqual([2, 'error']);
});
