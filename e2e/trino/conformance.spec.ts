import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { IGNORABLE } from '../../src/core/values/key-options';
import { Session } from '../../src/node/session';
import { dtpOver, lake } from '../../test/trino/lake';
import { expect, test } from '../cockpit';
import { EXPOSE_WORKER } from '../worker-calls';

/** Each field's Trino type, its Parquet form, and awkward values. */
const FIELDS = {
  word: [
    'varchar',
    'STRING',
    [
      'a',
      'A',
      'a ',
      '\u00a0a',
      'é',
      'e\u0301',
      'E',
      '007',
      '7',
      '',
      "it's",
      ' ',
      'a  b',
      'a\u200b b',
      'a-b',
      'Łø',
      'कमल',
      'कमला',
      'ς',
      'Σ',
      'ß',
      '😀',
      '\uffee',
      'x\n',
    ],
  ],
  big: ['bigint', 'INT64', [7n, 0n, -1n, 9007199254740992n, 9007199254740993n]],
  day: ['timestamp(3)', 'TIMESTAMP', ['2026-01-31 00:00:00', '2026-01-31 14:00:00', '2026-02-01 00:00:00']],
};
const NAMES = Object.keys(FIELDS);

const rows = fc.array(fc.tuple(...Object.values(FIELDS).map(([, , values]) => fc.constantFrom(null, ...values))), {
  minLength: 6,
  maxLength: 24,
});
const fields = fc.subarray(NAMES, { minLength: 1, maxLength: 2 });
const ignore = fc.subarray(IGNORABLE);
const flag = fc.boolean();
const sides = { target: fc.constant('T'), source: fc.constant('S') };
const keys = fc.tuple(fields, ignore).map(([names, options]) => names.map((field) => ({ field, ignore: options })));

const OPERATIONS = {
  'check-missing-keys': {
    ...sides,
    match: fc.oneof(
      keys.map((parts) => parts.map(({ field, ignore }) => ({ target: field, source: field, ignore }))),
      fc.constant([{ target: 'word', source: 'big', ignore: ['leading-zeros'] }]),
    ),
    conditions: fc.constantFrom([], [], ['target.big >= source.big']),
    validBetween: fc.constantFrom([], [], [{ date: 'day', to: 'day' }]),
    sourceFilter: fc.constantFrom(undefined, 'n % 3 > 0'),
    targetFilter: fc.constantFrom(undefined, 'big <> 0', 'big <> 7'),
    skipEmptyKeys: flag,
    amount: fc.constant('big'),
    currency: fc.constantFrom(undefined, 'word'),
  },
  'check-multiple-keys': { target: sides.target, keys, groupEmptyKeys: flag, amount: fc.constant('big') },
  'delete-multiple-keys': {
    target: sides.target,
    keys,
    groupEmptyKeys: flag,
    sort: fc.constantFrom(undefined, 'word, n', 'word desc, n', 'big desc nulls first, n desc', 'day desc, big, n'),
    amount: fc.constant('n'),
    currency: fc.constantFrom(undefined, 'word'),
  },
  expectation: {
    expect: fc.constantFrom('contains', 'second contains first', 'sets match', 'set is empty'),
    first: fc.constant({ dataset: 'T' }),
    second: fc.constant({ dataset: 'S' }),
    key: fc.constantFrom([], ['n'], ['n'], ['word'], ['day']),
    ignoreCase: flag,
    findAll: fc.constant(true),
  },
};

const cases = Object.entries(OPERATIONS).flatMap(([operation, settings], at) =>
  fc
    .sample(fc.record({ T: rows, S: rows, settings: fc.record(settings), alike: flag }), {
      seed: 434 + at,
      numRuns: 25,
    })
    .map(({ T, S, settings, alike }) => ({
      tables: {
        T,
        S: alike
          ? T.map((row, n) => (n % 4 === 3 ? row.with(1, 7n) : row))
              .slice(0, -1)
              .concat(S.slice(0, 1))
          : S,
      },
      operation: JSON.parse(
        JSON.stringify({ operation, ...settings, tolerance: settings.key?.length && alike ? '7' : undefined }),
      ),
    })),
);

function valuesQuery(table) {
  const literal = (value, at) =>
    `CAST(${value === null ? 'NULL' : `'${String(value).replaceAll("'", "''")}'`} AS ${FIELDS[NAMES[at]][0]})`;
  return `SELECT * FROM (VALUES ${table.map((row, n) => `(${row.map(literal)}, ${n})`)}) AS t(${NAMES}, n)`;
}

const parquet = (table) => [
  ...new Uint8Array(
    parquetWriteBuffer({
      columnData: [
        ...NAMES.map((name, at) => ({
          name,
          type: FIELDS[name][1],
          data: table.map(({ [at]: value }) => (name === 'day' && value ? new Date(`${value}Z`) : value)),
        })),
        { name: 'n', type: 'INT32', data: table.map((_, n) => n) },
      ],
    }),
  ),
];

/** What must not depend on the engine: the status, the counts and totals, and which rows were found. */
async function outcome(call, request) {
  const {
    run,
    operations: [{ status, counts: all, amounts: nets = {}, totals: sums = [], anomalies, remote, problem }],
  } = await call('run', request);
  // Trino is not made to read the source a second time for the unused keys, and its first row of a key is another.
  const { unusedSourceKeys, ...counts } = all;
  const { repeats, ...amounts } = nets;
  // The engines give ß different capitals.
  const totals = sums
    .filter(({ of }) => of !== 'repeats')
    .map((sum) => JSON.stringify(sum).toLowerCase())
    .sort();
  const found = [];
  for (const set of anomalies.keys()) {
    const page = await call('page', {
      view: { findings: { audit: run, operation: 0, set }, show: 'rows' },
      from: 0,
      to: 1000,
    });
    found.push(page.rows.map((row) => `${row.at(-1)} ${row[0]}`).sort());
  }
  return {
    trino: remote?.connection,
    result: JSON.parse(JSON.stringify({ status, counts, amounts, totals, found, problem: problem?.code })),
  };
}

test('seeded cases give the same results on DuckDB-WASM, native DuckDB and Trino', async ({ cockpit, context }) => {
  const { page, write } = cockpit;
  await context.addInitScript(EXPOSE_WORKER);
  await page.reload();
  const [native, remote] = [new Session(), await Session.open({ project: write({ 'lake.cat.yaml': lake() })[0] })];
  const statuses = new Set();
  try {
    for (const [at, { tables, operation }] of cases.entries()) {
      const dtp = { name: `Case ${at}`, operations: [operation] };
      const [here, inBrowser] = [[], []];
      for (const [dataset, table] of Object.entries(tables)) {
        const [name, bytes] = [`${dataset}${at}.parquet`, parquet(table)];
        here.push({ dataset, uploads: await native.uploads(write({ [name]: Buffer.from(bytes) })) });
        inBrowser.push({
          dataset,
          uploads: [
            await page.evaluate(([name, bytes]) => hand(new File([Uint8Array.from(bytes)], name)), [name, bytes]),
          ],
        });
      }
      const queries = { T: valuesQuery(tables.T), S: valuesQuery(tables.S) };
      const [expected, wasm, trino] = await Promise.all([
        outcome((...args) => native.call(...args), { dtp, loads: here }),
        outcome((...args) => page.evaluate((all) => ask(...all), args), { dtp, loads: inBrowser }),
        outcome((...args) => remote.call(...args), { dtp: { ...dtpOver(queries, operation), name: dtp.name } }),
      ]);
      const about = JSON.stringify({ at, operation, queries });
      expect.soft(wasm.result, about).toEqual(expected.result);
      expect.soft(trino, about).toEqual({ trino: 'Lake', result: expected.result });
      statuses.add(`${expected.result.status} ${expected.result.problem ?? ''}`.trim());
    }
  } finally {
    await Promise.all([native.close(), remote.close()]);
  }
  expect([...statuses].sort()).toEqual(['error data', 'error formula', 'success', 'warning']);
});
