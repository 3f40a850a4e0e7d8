import { expect, test } from 'vitest';
import { NAMES } from '../../../test/reference';
import { csv, tieout } from '../../../test/support';
import { select } from '../base/engine';
import { nameInFormula } from './formula';
import { FUNCTIONS } from './vocabulary';

const { dedupe, run, session } = tieout();
const content = 'k,v,t,year,date\nA,1,x,2020,2026-01-05\nA,2,y,2021,2025-01-05\n';
const job = { signal: new AbortController().signal, report() {} };

test.each([
  ["(select 1 from read_csv('no-such-file'))", 'cannot hold a query', 'select'],
  ["(from 'no-such-file')", 'cannot hold a query', 'from'],
  ["read_text('no-such-file')", 'not a function that formulas may use', 'read_text'],
  ['v; drop table fields_1', 'single expression', ';'],
  ['v), (1', 'closes nothing', ')'],
  ['v + random()', 'not a function that formulas may use', 'random'],
  ['v + "random"()', 'not a function that formulas may use', '"random"'],
  ["t || 'threads'.current_setting()", 'not a function that formulas may use', 'current_setting'],
  ['date - current_date', 'Use a parameter', 'current_date'],
  ['sum(v)', 'not a function that formulas may use', 'sum'],
  ['#1', 'cannot hold “#”', '#'],
  ['$$x$$', 'Write a parameter as', '$'],
  ['2', 'sorts nothing', '2'],
  ['v, nope desc', 'T has no field “nope”', 'nope'],
  ['"#row"', 'T has no field “#row”', '"#row"'],
  ['rowid', 'T has no field “rowid”', 'rowid'],
  ['v + ${X}', 'no parameter “X”', '${X}'],
  ["t || 'é", 'no closing single quote', "'"],
  ["t || 'é' t", 'cannot be understood at “t”', 't'],
  ['t > 5', 'mixes text with number', '>'],
  ['year(t)', 'does not work on (text)', 'year'],
])('refuses %s at its place', async (sort, message, place) => {
  const { problem, kept } = await dedupe(content, ['k'], sort);
  expect(problem).toMatchObject({ code: 'formula', message: expect.stringContaining(message) });
  expect(sort.slice(problem.place.from, problem.place.to)).toBe(place);
  expect(kept).toBeUndefined();
});

test('a failure on one cell names the cell', async () => {
  expect((await dedupe(content, ['k'], 'cast(t as integer)')).text).toMatch(/failed on one of the rows.*'[xy]'/);
});

test.each([
  'year desc',
  'year(date)',
  'extract(year from date)',
  "case when date < date '2026-01-01' + interval 1 year then -V else 0 end -- a comment",
  'ORDER BY target.v DESC NULLS LAST, t',
])('%s tells fields from keywords', async (sort) => {
  expect((await dedupe(content, ['k'], sort)).kept[0][1]).toBe('2');
});

test('any header can be a key and be sorted by', async () => {
  const names = [...NAMES, '#0.1', 'end', 'k0', 'user'];
  const table = csv([names, names.map(() => '1'), names.map(() => '2')].map((row, at) => [at ? 'A' : 'k', ...row]));
  for (const name of names) {
    expect(
      (await dedupe(table, ['k'], `${nameInFormula(name)} desc`, {}, { reading: { header: true } })).foundLines,
      name,
    ).toEqual([2]);
    expect((await dedupe(table, [name], undefined, {}, { reading: { header: true } })).foundLines, name).toEqual([]);
  }
});

test('a parameter is a value, never SQL', async () => {
  const parameters = {
    WHO: { type: 'text' },
    CUTOFF: { type: 'date', default: '2026-01-01' },
    LEAST: { type: 'number', default: '-1' },
  };
  const filter = {
    operation: 'filter-rows',
    target: 'T',
    formula: 't = ${WHO} and date < ${CUTOFF} and v-${LEAST} > 0',
  };
  expect((await run({ T: content }, filter, { parameters, values: { WHO: 'y' } })).kept).toHaveLength(1);
  expect((await run({ T: content }, filter, { parameters, values: { WHO: "y' or '1'='1" } })).kept).toEqual([]);
  await expect(run({ T: content }, filter, { parameters, values: { WHO: 'y', LEAST: '1 or true' } })).rejects.toThrow(
    'must be a number',
  );
  await expect(run({ T: content }, filter, { parameters, values: { WHO: 'y', CUTOFF: '2026-02-30' } })).rejects.toThrow(
    'must be a date',
  );
  await expect(run({ T: content }, filter, { parameters })).rejects.toThrow('WHO needs a value');
});

test('every allowed function exists and gives the same answer each time', async () => {
  const sql =
    "SELECT function_name, bool_and(coalesce(stability, 'CONSISTENT') = 'CONSISTENT') FROM duckdb_functions() WHERE function_type IN ('scalar', 'macro') GROUP BY 1";
  const known = new Map(await select(session.backend.workspace.services.engine, sql, job));
  expect(FUNCTIONS.filter((name) => !known.get(name))).toEqual([
    'coalesce',
    'ifnull',
    'if',
    'cast',
    'try_cast',
    'extract',
  ]);
});

test('behind the formula checks, the engine itself can read no other file and change no setting', async () => {
  const { engine } = session.backend.workspace.services;
  await expect(select(engine, "FROM read_text('package.json')", job)).rejects.toThrow('disabled');
  await expect(select(engine, 'SET enable_external_access = true', job)).rejects.toThrow('locked');
});
