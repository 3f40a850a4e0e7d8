// How each operation's plan finds its rows on Trino, where a row has no number to report back.
import type { Columns } from '../expectations/columns';
import type { Expectation } from '../expectations/settings';
import { LABELS, type MatchPlan } from '../matching/match-plan';
import type { FoundMissing } from '../matching/missing-rows';
import type { FoundRepeated, RepeatPlan } from '../matching/repeated-rows';
import { amountSql } from '../review/amounts';
import type { Review } from '../review/settings';
import { allOf, anyOf, identifier } from '../sql/quoting';
import type { Files } from '../store';
import { textColumn } from '../tables/loader';
import { withOnlyRows } from '../tables/rows';
import type { Table } from '../tables/table';
import type { TrinoScope } from './scope';
import { sift } from './sift';

const amountOf = (scope: TrinoScope, settings: Review) =>
  settings.amount?.trim() ? amountSql(scope, settings) : undefined;

export async function missingOnTrino(
  files: Files,
  scope: TrinoScope,
  plan: MatchPlan,
  settings: Review,
): Promise<FoundMissing> {
  const [FILTERED, SKIPPED, MATCHED, MISSING] = [0, 1, 2, 3];
  const missing = LABELS.map((_, at) => MISSING + at);
  const { pairs, conditions, keys, label, targetFilter, checked, sourceFilter } = plan;
  const [target, source] = [scope.side('target'), scope.side('source')];
  const sourceRows = `${source.from()} WHERE ${allOf(sourceFilter)}`;
  // Trino plans a join far better than it does EXISTS over expressions.
  const lookup = `LEFT JOIN (SELECT DISTINCT ${pairs.map((pair, at) => `${pair.source} AS "#k${at}"`).join(', ')} FROM ${sourceRows}) AS known
    ON ${allOf(pairs.map((pair, at) => `${pair.target} = known."#k${at}"`))}`;
  const matched = conditions.length
    ? `EXISTS (SELECT 1 FROM ${sourceRows} AND ${allOf([...pairs.map((pair) => `${pair.target} = ${pair.source}`), ...conditions])})`
    : 'known."#k0" IS NOT NULL';
  const { fetched, rowsIn, measured } = await sift(
    files,
    scope,
    {
      from: `${target.from()} ${conditions.length ? '' : lookup}`,
      state: `CASE WHEN NOT coalesce(${allOf(targetFilter)}, false) THEN ${FILTERED} WHEN NOT (${allOf(checked)}) THEN ${SKIPPED}
      WHEN ${matched} THEN ${MATCHED} ELSE ${MISSING} + ${label} END`,
      fetched: missing,
      sideOf: () => target,
      cells: target.cells,
      key: keys,
      rest: target.order,
      amount: await amountOf(scope, settings),
    },
    [target],
  );
  const { table, states, leads } = fetched[0] as (typeof fetched)[0];
  let sourceEmpty = rowsIn([MATCHED]) === 0;
  for await (const rows of sourceEmpty ? scope.batches(`SELECT 1 FROM ${sourceRows} LIMIT 1`) : [])
    sourceEmpty &&= rows.length === 0;
  return {
    table,
    list: {
      rows: Int32Array.from(leads.keys()),
      leads: Int32Array.from(leads),
      labels: Int32Array.from(states, (state) => state - MISSING),
    },
    rowsIn: rowsIn(),
    rowsChecked: rowsIn([MATCHED, ...missing]),
    filtered: rowsIn([FILTERED]),
    skipped: rowsIn([SKIPPED]),
    respelled: 0,
    sourceEmpty,
    measured: measured([MATCHED, ...missing]),
  };
}

export async function repeatedOnTrino(
  files: Files,
  scope: TrinoScope,
  { keys, terms, compared }: RepeatPlan,
  settings: Review,
): Promise<FoundRepeated> {
  const [EMPTY, ALONE, REPEATED] = [0, 1, 2];
  const target = scope.side('target');
  const key = keys.map((part) => part.target);
  const byKey = `PARTITION BY ${key.join(', ')}`;
  const { fetched, rowsIn, measured } = await sift(
    files,
    scope,
    {
      from: target.from(),
      state: `CASE WHEN NOT ${compared} THEN ${EMPTY} WHEN count(*) OVER (${byKey}) > 1 THEN ${REPEATED} ELSE ${ALONE} END`,
      fetched: [REPEATED],
      sideOf: () => target,
      cells: target.cells,
      key,
      terms,
      rest: target.order,
      amount: await amountOf(scope, settings),
    },
    [target],
  );
  const { table, leads, tied } = fetched[0] as (typeof fetched)[0];
  const rows = Int32Array.from(leads.keys()).filter((row) => leads[row] !== row);
  const { fields, remote } = target.table;
  const ranking = [...terms.map(({ sql, order }) => `${sql} ${order}`), ...target.order].join(', ');
  const query = `SELECT ${fields.map((field) => `${textColumn(field)} AS ${identifier(field.name)}`).join(', ')}
FROM (SELECT target.*, NOT ${compared} OR row_number() OVER (${byKey} ORDER BY ${ranking}) = 1 AS "#stays" FROM ${target.from()})
WHERE "#stays"`;
  return {
    table,
    list: { rows, leads: rows.map((row) => leads[row] as number), labels: rows.map((row) => Number(tied[row])) },
    rowsIn: rowsIn(),
    empty: rowsIn([EMPTY]),
    measured: measured(),
    // The rows that stay are a query too. Which rows of the sample they are is not known, so it shows none.
    without: async () => ({
      ...(await withOnlyRows(files, target.table, new Int32Array())),
      remote: remote && { ...remote, query },
    }),
  };
}

/** A set's size, and its first rows if they are wanted. */
export async function countOnTrino(
  files: Files,
  scope: TrinoScope,
  wanted: number,
): Promise<{ table: Table; rowCount: number }> {
  const side = scope.side('target');
  let rowCount = 0;
  for await (const rows of scope.batches(`SELECT count(*) FROM ${side.from()}`))
    rowCount = (rows[0]?.[0] as number) ?? rowCount;
  const limit = Number.isFinite(wanted) ? `ORDER BY ${side.order.join(', ')} LIMIT ${wanted}` : '';
  const from = `(SELECT target.* FROM ${side.from()} ${rowCount && wanted ? limit : 'LIMIT 0'}) AS target`;
  const { fetched } = await sift(
    files,
    scope,
    { from, state: '0', fetched: [0], sideOf: () => side, cells: side.cells, key: [], rest: side.order },
    [side],
  );
  return { table: fetched[0]?.table as Table, rowCount };
}

/**
 * Both sides less the keys on which they agree. Comparing what is left gives the same differences as comparing them
 * whole. Rows with a NULL in their Key are left too, for that comparison to refuse.
 */
export async function disagreeingOnTrino(
  files: Files,
  scope: TrinoScope,
  { expect }: Expectation,
  columns: Columns,
  key: number[],
  enough: number,
) {
  const [SECOND, OPEN, REPEATS] = [1, 2, 4];
  const sides = [scope.side('target'), scope.side('source')];
  const names = columns.map((_, at) => `c${at}`);
  const keys = key.length ? key.map((at) => `c${at}`) : names;
  const both = sides.map(
    (side, at) =>
      `SELECT ${at} AS side, ${side.cells} AS cells, ${columns.map(({ select }) => select(at as 0 | 1)).join(', ')} FROM ${side.from()}`,
  );
  const [first, second] = [0, 1].map(
    (side) => `count_if(side = ${side}) OVER (PARTITION BY ${[...new Set([...keys, ...names])].join(', ')})`,
  );
  const uneven =
    { contains: `${first} = 0`, 'second contains first': `${second} = 0` }[expect as string] ?? `${first} <> ${second}`;
  const byKey = `OVER (PARTITION BY ${keys.join(', ')})`;
  const onSide = (side: number) => (name: string) => `min(if(side = ${side}, ${name})) ${byKey}`;
  const isPair = `count(*) ${byKey} = 2 AND sum(side) ${byKey} = 1`;
  const tolerated = columns.some(({ tolerant }) => tolerant)
    ? `${isPair} AND ${allOf(columns.map(({ near }) => near(onSide(0), onSide(1))))}`
    : 'false';
  const open = `(bool_or(uneven) ${byKey} AND NOT (${tolerated})) OR ${anyOf(key.map((at) => `c${at} IS NULL`))}`;
  const repeats = key.length ? `count(*) OVER (PARTITION BY ${keys.join(', ')}, side) > 1` : 'false';
  const states = (flag: number, side?: number) =>
    [0, 1, 2, 3, 4, 5, 6, 7].filter(
      (state) => (state & flag) === flag && (side === undefined || (state & SECOND) === side),
    );
  const { fetched, complete, rowsIn } = await sift(
    files,
    scope,
    {
      from: `(SELECT *, ${uneven} AS uneven FROM (${both.join('\nUNION ALL\n')}))`,
      state: `side + if(${open}, ${OPEN}, 0) + if(${repeats}, ${REPEATS}, 0)`,
      fetched: states(OPEN),
      sideOf: (state) => sides[state & SECOND] as (typeof sides)[0],
      cells: 'cells',
      key: keys,
      rest: [...names, 'cells'],
      enough,
    },
    sides,
  );
  return {
    complete,
    sides: fetched.map(({ table }, side) => ({
      table,
      rowCount: rowsIn(states(0, side)),
      repeats: rowsIn(states(REPEATS, side)) > 0,
    })),
  };
}
