// Which rows of a dataset may share their key with another.

import type { Job } from '../base/job';
import type { Services } from '../query/services';
import { keptRows } from '../tables/rows';
import { combineHashes, rowsSharingHash } from '../tables/scan/key-hashes';
import { bodyOf, type Field, type Table } from '../tables/table';
import { Derived } from './distinct-rows';
import { type ComparedPair, isHashSure } from './hashes';

/** A field of a key, and how it is compared with itself. */
export type KeyPart = ComparedPair & { field: Field };

/** The hashes of the parts whose equal keys are sure to have equal hashes. `loosely` also takes those that are only likely to. */
export async function usableHashes({ loader }: Services, table: Table, parts: KeyPart[], job: Job, loosely = false) {
  for (const [at, body] of table.bodies.entries())
    loader.passes.prepare(body, { hashes: parts.flatMap(({ field }) => (field.body === at ? field.column : [])) }, job);
  const usable: Int32Array[] = [];
  for (const part of parts) {
    const { hashes, ascii } = await loader.passes.hashes(bodyOf(table, part.field), part.field.column, job);
    const isSure = isHashSure(part, ascii) && part.operands[0].profile.nulls.length === 0;
    if (isSure || (loosely && part.as === 'text')) usable.push(hashes);
  }
  return usable;
}

const numbers = new WeakMap<object, number>();
let numbered = 0;
const numberOf = (array: object) => numbers.get(array) ?? numbers.set(array, ++numbered).get(array);
const sharing = new Derived<Int32Array>();

/** Every row whose parts have the same hashes as another's, or those of empty cells, and few others. They ascend. */
function rowsAlike(table: Table, rows: Int32Array, parts: Int32Array[]): Int32Array {
  return sharing.of(parts[0] ?? rows, [table.kept, parts.map(numberOf)], () => {
    const hashes = combineHashes(parts, rows);
    // Empty keys hash to 0, and are counted even if there is only one.
    const lone = hashes.indexOf(0);
    const found = rowsSharingHash(rows, hashes);
    return lone < 0 || found.includes(rows[lone] as number)
      ? found
      : Int32Array.from([...found, rows[lone] as number]).sort();
  });
}

/** Every row that shares its key or has none, and few others. */
export async function rowsThatMayRepeat(
  services: Services,
  table: Table,
  key: KeyPart[],
  job: Job,
): Promise<Int32Array> {
  const usable = await usableHashes(services, table, key, job);
  const rows = await keptRows(services.files, table);
  return rowsAlike(table, rows, usable);
}
