// Rows with the same cells get the same answer to any question about one row, so one of them can stand for all.

import type { DatasetSql } from '../query/dataset-sql';
import type { Scope } from '../query/scope';
import { keptRows } from '../tables/rows';
import { entriesAt } from '../tables/scan/extract';
import { ABSENT, type Distinct } from '../tables/scan/key-table';
import { bodyOf, columnsOf, type Field } from '../tables/table';

/** What has been worked out from some object, for as long as that lives. A preview's work so serves the run. */
export class Derived<T> {
  private readonly all = new WeakMap<object, Map<string, T>>();

  of(origin: object, key: unknown, work: () => T): T {
    const own = this.all.get(origin) ?? new Map<string, T>();
    const text = JSON.stringify(key);
    if (!own.has(text)) this.all.set(origin, own.set(text, work()));
    return own.get(text) as T;
  }
}

/** Without the deleted rows, whose position is then `ABSENT`. */
function amongRows({ keys, positions }: Distinct, rows: Int32Array): Distinct {
  const moved = new Int32Array(keys.rows.length).fill(ABSENT);
  const [own, counts] = [new Int32Array(positions.length).fill(ABSENT), new Int32Array(keys.rows.length)];
  const firsts: number[] = [];
  for (const row of rows) {
    const before = positions[row] as number;
    if (moved[before] === ABSENT) moved[before] = firsts.push(row) - 1;
    const now = moved[before] as number;
    own[row] = now;
    counts[now] = (counts[now] as number) + 1;
  }
  const first = Int32Array.from(firsts);
  const entries = entriesAt(
    keys,
    first.map((row) => positions[row] as number),
    first,
  );
  return { keys: { ...entries, counts: counts.subarray(0, first.length) }, positions: own };
}

const kept = new Derived<Distinct>();

/** The distinct tuples of some fields among a dataset's rows. The fields lie in one body. */
export async function distinctRows(
  { context: { loader, job } }: Scope,
  { table }: DatasetSql,
  fields: Field[],
): Promise<Distinct> {
  const all = await loader.passes.distinct(bodyOf(table, fields[0] as Field), columnsOf(fields), job);
  const rows = table.kept && (await keptRows(loader.files, table));
  return rows ? kept.of(all, table.kept, () => amongRows(all, rows)) : all;
}
