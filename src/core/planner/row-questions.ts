// Questions about each row of a dataset on its own, answered on as few rows as will do.

import type { DatasetSql } from '../query/dataset-sql';
import { WEIGHT } from '../query/loader';
import type { Scope } from '../query/scope';
import { allOf } from '../sql/quoting';
import type { RowList } from '../tables/row-list';
import { type Extract, entriesAt } from '../tables/scan/extract';
import { Growing } from '../tables/scan/growing';
import { numberedRows } from '../tables/table';
import type { Between } from './anti-joins';
import { antiJoinBetween, antiJoinOn } from './anti-joins';
import { distinctRows } from './distinct-rows';
import type { ComparedPair } from './hashes';
import { keysLike, withoutEqualKeys } from './unmatched-keys';

/** The rows of another dataset that a row must not match. */
export interface Unmatched {
  source: DatasetSql;
  pairs: ComparedPair[];
  /** Further conditions on both rows, and those on the source's alone. */
  conditions?: string[];
  filter?: string[];
  /** Set if the only condition is that a value lies in a range. */
  between?: Between;
  /** Further pairs that are sure to be equal where the pairs' cells are the same. */
  sameText?: [target: string, source: string][];
}

export interface RowQuestion {
  /** Other datasets may be joined, but none may multiply a row. */
  joins?: string;
  unmatched?: Unmatched;
  where?: string;
}

/** A dataset's distinct rows, if it has been prepared for questions. */
async function distinctOf(scope: Scope, dataset: DatasetSql) {
  const { questioned } = dataset.loaded;
  return questioned && distinctRows(scope, dataset, questioned);
}

async function fromEntries(
  { context: { loader, job } }: Scope,
  dataset: DatasetSql,
  entries: Extract | undefined,
): Promise<string> {
  const { questioned = [] } = dataset.loaded;
  return entries ? dataset.from(await loader.entries(questioned, entries, job), questioned) : dataset.from();
}

/** The source's distinct rows that pass its filter. */
async function eligibleEntries(scope: Scope, { source, filter = [] }: Unmatched): Promise<Extract | undefined> {
  const distinct = await distinctOf(scope, source);
  if (!distinct || filter.length === 0) return distinct?.keys;
  const [rows] = await scope.integers(
    `SELECT ${source.row} FROM ${await fromEntries(scope, source, distinct.keys)} WHERE ${allOf(filter)}`,
  );
  return entriesAt(
    distinct.keys,
    (rows as Int32Array).map((row) => distinct.positions[row] as number),
  );
}

/** A FROM clause for the rows that match nothing. */
async function unmatchedFrom(scope: Scope, dataset: DatasetSql, all: Extract | undefined, unmatched: Unmatched) {
  const { source, pairs, conditions = [], between, filter = [], sameText = [] } = unmatched;
  let [entries, known] = [all, await eligibleEntries(scope, unmatched)];
  if (entries && known) {
    const offered = { dataset: source, entries: known };
    if (conditions.length === 0) entries = withoutEqualKeys({ dataset, entries }, offered, pairs);
    known = keysLike({ dataset, entries }, offered, pairs);
  }
  const left = { from: await fromEntries(scope, dataset, entries), row: dataset.row };
  const from = await fromEntries(scope, source, known);
  const right = filter.length ? `(FROM ${from} WHERE ${allOf(filter)}) AS ${source.alias}` : from;
  const keys = [...pairs.map((pair): [string, string] => [pair.target, pair.source]), ...sameText];
  const meets = allOf([...keys.map((key) => key.join(' = ')), ...conditions]);
  await scope.ready('Comparing keys');
  if (between) return `${left.from}\n${antiJoinBetween(left, right, keys, between)}`;
  return `${left.from}\n${conditions.length ? await antiJoinOn(scope, left, right, meets) : `ANTI JOIN ${right}\nON ${meets}`}`;
}

/** All of a query but its columns. Where each of its rows stands for its equals, `distinct` says which those are. */
async function plan(scope: Scope, dataset: DatasetSql, { joins = '', unmatched, where = 'true' }: RowQuestion) {
  const distinct = await distinctOf(scope, dataset);
  const from = await (unmatched
    ? unmatchedFrom(scope, dataset, distinct?.keys, unmatched)
    : fromEntries(scope, dataset, distinct?.keys));
  return { from: `FROM ${from}${joins && `\n${joins}`}\nWHERE ${where}`, distinct };
}

/** `flags` are by a row's position plus one. */
function rowsWithFlag(positions: Int32Array, flags: Uint8Array): Int32Array {
  const rows = new Growing(Int32Array);
  for (let row = 0; row < positions.length; row++)
    if (flags[(positions[row] as number) + 1] === 1) rows.extend(1)[rows.size - 1] = row;
  return rows.filled();
}

/** The rows that pass. Each has the first of those with its `key` as its lead, and a `label`, which is SQL for an integer. */
export async function findRows(
  scope: Scope,
  dataset: DatasetSql,
  { key, label = '0', ...question }: RowQuestion & { key: string[]; label?: string },
): Promise<RowList> {
  const { from, distinct } = await plan(scope, dataset, question);
  const lead = `min(${dataset.row}) OVER (${key.length ? `PARTITION BY ${key.join(', ')}` : ''})`;
  const found = await scope.integers(`SELECT ${dataset.row}, ${lead}, ${label}\n${from}\nORDER BY 1`);
  const [rows, leads, labels] = found as [Int32Array, Int32Array, Int32Array];
  if (!distinct || rows.length === 0) return { rows, leads, labels };
  const { positions, keys } = distinct;
  // Both are shifted by one, so that a deleted row has a place too.
  const [isFound, places] = [new Uint8Array(keys.rows.length + 1), new Int32Array(keys.rows.length + 1)];
  for (const [at, row] of rows.entries())
    [isFound[(positions[row] as number) + 1], places[(positions[row] as number) + 1]] = [1, at];
  const all = rowsWithFlag(positions, isFound);
  const column = (own: Int32Array) => all.map((row) => own[places[(positions[row] as number) + 1] as number] as number);
  return { rows: all, leads: column(leads), labels: column(labels) };
}

export async function countRows(scope: Scope, dataset: DatasetSql, question: RowQuestion): Promise<number> {
  const { from, distinct } = await plan(scope, dataset, question);
  return (
    await scope.one<[number]>(
      `SELECT coalesce(sum(${distinct ? `${dataset.alias}.${WEIGHT}` : 1}), 0)::DOUBLE\n${from}`,
    )
  )[0];
}

/** How many distinct keys the rows have that pass. */
export async function countKeys(
  scope: Scope,
  dataset: DatasetSql,
  { key, ...question }: RowQuestion & { key: string[] },
): Promise<number> {
  const { from } = await plan(scope, dataset, question);
  return (await scope.one<[number]>(`SELECT count(*) FROM (SELECT DISTINCT ${key.join(', ')}\n${from})`))[0];
}

/** For each row number, the integer that `value` gives, or `otherwise` where the row does not pass or is deleted. */
export async function valueOfEach(
  scope: Scope,
  dataset: DatasetSql,
  { value, otherwise, ...question }: RowQuestion & { value: string; otherwise: number },
): Promise<Int32Array> {
  const { from, distinct } = await plan(scope, dataset, question);
  const [rows = [], values = []] = await scope.integers(`SELECT ${dataset.row}, ${value}\n${from}`);
  const { positions, keys } = distinct ?? {};
  const own = new Int32Array(keys?.rows.length ?? numberedRows(dataset.table)).fill(otherwise);
  for (let at = 0; at < rows.length; at++)
    own[positions?.[rows[at] as number] ?? (rows[at] as number)] = values[at] as number;
  return positions?.map((position) => (position < 0 ? otherwise : (own[position] as number))) ?? own;
}
