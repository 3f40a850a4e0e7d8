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

/** SQL for the rows of `part` that `whole` does not have, not even within the tolerance. */
function uncontainedSql(whole: string, part: string, columns: Columns, sameKey: string[]) {
  const [same, near] = [columns.map((column) => column.same(A, B)), columns.map((column) => column.near(A, B))];
  const unequal = `(FROM ${part} ANTI JOIN ${whole} ON ${allOf([...sameKey, ...same])}) AS ${part}`;
  if (!columns.some(({ tolerant }) => tolerant)) return unequal;
  const band = columns.find((column) => column.band)?.band ?? (() => '0');
  const [own, theirs] = [band((name) => `${part}.${name}`), band((name) => name)];
  const banded = `(SELECT *, ${theirs} + unnest([-1, 0, 1]) AS band FROM (SELECT DISTINCT * EXCLUDE (r) FROM ${whole})) AS ${whole}`;
  const matched = `SELECT DISTINCT ${part}.r FROM ${unequal} JOIN ${banded} ON ${allOf([...sameKey, `${own} = ${whole}.band`, ...near])}`;
  return `(FROM ${unequal} ANTI JOIN (${matched}) USING (r)) AS ${part}`;
}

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
  const unmatched = uncontainedSql(whole, part, columns, key.length ? [sameKey] : []);
  // A row that is not contained is shown beside the first of those with its key.
  const firsts = key.length
    ? `(FROM (FROM ${whole} SEMI JOIN unmatched AS ${part} ON ${sameKey}) QUALIFY row_number() OVER (PARTITION BY ${keys} ORDER BY ${all}, r) = 1) AS ${whole}`
    : whole;
  return `, unmatched AS MATERIALIZED (FROM ${unmatched})\n${found}\nFROM unmatched AS ${part}\nLEFT JOIN ${firsts} ON ${sameKey}\nORDER BY ${part}.r`;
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
