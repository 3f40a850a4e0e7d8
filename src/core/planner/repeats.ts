// Which rows of a dataset may share their key with another.

import type { Job } from '../base/job';
import type { Services } from '../query/services';
import { keptRows } from '../tables/rows';
import type { Hashes } from '../tables/scan/key-hashes';
import { combineHashes, positionsSharingHash } from '../tables/scan/key-hashes';
import { bodyOf, columnsOf, type Field, type Table } from '../tables/table';
import { Derived } from './distinct-rows';
import { type ComparedPair, isHashSure } from './hashes';

/** A field of a key, and how it is compared with itself. */
export type KeyPart = ComparedPair & { field: Field };

async function hashesOfFields({ loader }: Services, table: Table, fields: Field[], job: Job): Promise<Hashes[]> {
  for (const [at, body] of table.bodies.entries())
    loader.passes.prepare(body, { hashes: columnsOf(fields.filter((field) => field.body === at)) }, job);
  return Promise.all(fields.map((field) => loader.passes.hashes(bodyOf(table, field), field.column, job)));
}

/** For each field, a hash of each of its cells. Deleted rows are among them. */
export const columnHashes = async (services: Services, table: Table, fields: Field[], job: Job) =>
  (await hashesOfFields(services, table, fields, job)).map(({ hashes }) => hashes);

/** The hashes of the parts whose equal keys are sure to have equal hashes. `loosely` also takes those that are only likely to. */
export async function usableHashes(services: Services, table: Table, parts: KeyPart[], job: Job, loosely = false) {
  const all = await hashesOfFields(
    services,
    table,
    parts.map(({ field }) => field),
    job,
  );
  return parts.flatMap((part, at) => {
    const { hashes, ascii } = all[at] as Hashes;
    const isSure = isHashSure(part, ascii) && part.operands[0].profile.nulls.length === 0;
    return isSure || (loosely && part.as === 'text') ? [hashes] : [];
  });
}

const numbers = new WeakMap<object, number>();
let numbered = 0;
const numberOf = (array: object) => numbers.get(array) ?? numbers.set(array, ++numbered).get(array);
const sharing = new Derived<Int32Array>();

/** Every row whose parts have the same hashes as another's, or those of empty cells, and few others. They ascend. */
async function rowsAlike({ files }: Services, table: Table, parts: Int32Array[]): Promise<Int32Array> {
  const [first] = parts;
  if (!first) return keptRows(files, table);
  const rows = table.kept ? await keptRows(files, table) : undefined;
  return sharing.of(first, [table.kept, parts.map(numberOf)], () => {
    const positions = positionsSharingHash(combineHashes(parts, rows));
    return rows ? positions.map((position) => rows[position] as number) : positions;
  });
}

/** Every row that shares its key or has none, and few others. */
export const rowsThatMayRepeat = async (services: Services, table: Table, key: KeyPart[], job: Job) =>
  rowsAlike(services, table, await usableHashes(services, table, key, job));

/** Every row whose cells in these fields are spelled as another's, and few others. */
export const rowsThatMayBeEqual = async (services: Services, table: Table, fields: Field[], job: Job) =>
  rowsAlike(services, table, await columnHashes(services, table, fields, job));
