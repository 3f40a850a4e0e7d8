import type { RemoteScope } from '../../query/remote';
import { allOf, anyOf } from '../../sql/quoting';
import type { Table } from '../../tables/table';
import type { Columns } from './columns';
import type { Expectation } from './settings';

// The queries by which an expectation is worked out on a server.

/** A set's size, and its first rows if they are wanted. */
export async function countRemotely(scope: RemoteScope, wanted: number): Promise<{ table: Table; rowCount: number }> {
  const side = scope.side('target');
  let rowCount = 0;
  for await (const rows of scope.batches(`SELECT count(*) FROM ${side.from()}`))
    rowCount = (rows[0]?.[0] as number) ?? rowCount;
  const limit = Number.isFinite(wanted) ? `ORDER BY ${side.order.join(', ')} LIMIT ${wanted}` : '';
  const from = `(SELECT target.* FROM ${side.from()} ${rowCount && wanted ? limit : 'LIMIT 0'}) AS target`;
  const { fetched } = await scope.classify(
    { from, state: '0', fetched: [0], sideOf: () => side, cells: side.cells, key: [], rest: side.order },
    [side],
  );
  return { table: fetched[0]?.table as Table, rowCount };
}

/**
 * Fetches both sides without the keys on which they agree. Comparing what is left gives the same differences as
 * comparing them whole. Rows with a NULL in their Key are fetched too, so that the local comparison refuses them.
 */
export async function disagreeingRemotely(
  scope: RemoteScope,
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
  const { fetched, complete, rowsIn } = await scope.classify(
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
