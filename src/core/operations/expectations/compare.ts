import { Refusal } from '../../base/problem';
import { plural } from '../../base/words';
import type { DatasetSql } from '../../query/dataset-sql';
import type { Scope } from '../../query/scope';
import { allOf, anyOf } from '../../sql/quoting';
import type { Step } from '../../steps/step';
import { fieldNames, markField, type Table } from '../../tables/table';
import { type Columns, keyColumns, pairColumns } from './columns';
import type { Expectation } from './settings';

export interface Named {
  name: string;
  table: Table;
  /** The size of the whole, where the table holds only some of its rows. */
  rowCount?: number;
}

/** Rows that differ, the same place in each array being one difference. */
export interface Compared {
  /** Row numbers on each side, or -1 where that side has no such row. */
  first: Int32Array;
  second: Int32Array;
  /** For each column, 1 where a changed row differs in it. */
  changed: Int32Array[];
  key: number[];
  notes: string[];
}

/**
 * Whether rows of the other side are looked up in this one. If so, its placeholders and retired records are ignored.
 */
const holdsOthers = ({ expect }: Expectation, place: 0 | 1) =>
  expect !== (place ? 'contains' : 'second contains first');

const [A, B] = [(name: string) => `a.${name}`, (name: string) => `b.${name}`];

function differencesSql(expect: Expectation['expect'], columns: Columns, key: number[]): string {
  const all = columns.map((_, at) => `c${at}`).join(', ');
  const keys = key.map((at) => `c${at}`).join(', ');
  const sameKey = key.length ? allOf(key.map((at) => `a.c${at} = b.c${at}`)) : 'false';
  const near = allOf(columns.map((column) => column.near(A, B)));
  const found = `SELECT coalesce(a.r, -1), coalesce(b.r, -1), ${columns.map((column) => `(a.r IS NOT NULL AND b.r IS NOT NULL AND NOT (${column.near(A, B)}))::INTEGER`).join(', ')}`;
  if (expect === 'sets match') {
    // Equal rows are matched one to one and dropped. The remaining rows of each key are paired in order.
    const numbered = (side: string) =>
      `(SELECT *, row_number() OVER (PARTITION BY ${all} ORDER BY r) AS n FROM ${side}) AS ${side}`;
    const left = (own: string, other: string) =>
      `(SELECT *, row_number() OVER (${keys && `PARTITION BY ${keys}`} ORDER BY ${all}, r) AS place FROM ${numbered(own)} ANTI JOIN ${numbered(other)} ON ${allOf(['a.n = b.n', ...columns.map(({ same }) => same(A, B))])}) AS ${own}`;
    return `${found}\nFROM ${left('a', 'b')}\nFULL JOIN ${left('b', 'a')} ON ${key.length ? `${sameKey} AND a.place = b.place` : 'a.place = -b.place'}\nWHERE a.r IS NULL OR b.r IS NULL OR NOT (${near})\nORDER BY a.r NULLS LAST, b.r`;
  }
  const [whole, part] = expect === 'contains' ? ['a', 'b'] : ['b', 'a'];
  const unmatched = `(FROM ${part} ANTI JOIN ${whole} ON ${key.length ? `${sameKey} AND ` : ''}${near}) AS ${part}`;
  return `${found}\nFROM ${unmatched}\nLEFT JOIN ${whole} ON ${sameKey}\nQUALIFY row_number() OVER (PARTITION BY ${part}.r ORDER BY ${columns.map((_, at) => `${whole}.c${at}`).join(', ')}, ${whole}.r) = 1\nORDER BY ${part}.r`;
}

async function checkKey(scope: Scope, sides: string, alias: string, name: string, key: number[]): Promise<string[]> {
  const keys = key.map((at) => `c${at}`);
  const sql = `${sides} SELECT count(*) FILTER (${anyOf(keys.map((part) => `${part} IS NULL`))}), count(*) - count(DISTINCT (${keys.join(', ')})) FROM ${alias}`;
  const [empty, repeated] = await scope.one<[number, number]>(sql);
  if (empty)
    throw new Refusal(
      'data',
      `The Key is NULL in ${plural(empty, 'row')} of ${name}, so rows cannot be told apart. Choose another Key, or leave those rows out.`,
    );
  return repeated ? [`The Key repeats in ${name}.`] : [];
}

/**
 * Compares two tables with equally many columns. The keys of the sides in `checked` are looked at for NULLs and
 * repeats.
 */
export async function compareTables(
  parent: Step,
  settings: Expectation,
  [first, second]: [Named, Named],
  checked: (0 | 1)[],
): Promise<Compared> {
  const key = keyColumns(settings.key ?? [], [first.table, second.table]);
  const step = parent.over([first, second]);
  await step.load({
    target: { dataset: first.name, fields: fieldNames(first.table) },
    source: { dataset: second.name, fields: fieldNames(second.table) },
  });
  step.job.report({ label: 'Comparing rows' });
  const compared = await step.settle(
    async (scope) => {
      const columns = pairColumns(scope, settings, key);
      const rowsOf = (side: DatasetSql, place: 0 | 1) =>
        `NOT MATERIALIZED (SELECT ${side.row} AS r, ${columns.map(({ select }) => select(place)).join(', ')} FROM ${side.from()}${
          holdsOthers(settings, place) && markField(side.table) ? ` WHERE ${side.mark()} IS NULL` : ''
        })`;
      const sides = `WITH a AS ${rowsOf(scope.side('target'), 0)},\nb AS ${rowsOf(scope.side('source'), 1)}`;
      const notes = columns.flatMap((column) => column.notes);
      for (const side of key.length ? checked : [])
        notes.push(...(await checkKey(scope, sides, side ? 'b' : 'a', (side ? second : first).name, key)));
      const [firstRows, secondRows, ...changed] = await scope.integers(
        `${sides}\n${differencesSql(settings.expect, columns, key)}`,
      );
      return { first: firstRows as Int32Array, second: secondRows as Int32Array, changed, key, notes };
    },
    (found) => [found.first, found.second],
  );
  if (!parent.remote) parent.statements.splice(0, Number.POSITIVE_INFINITY, ...step.statements);
  return compared;
}
