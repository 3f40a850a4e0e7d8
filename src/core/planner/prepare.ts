// The planner decides how few rows the engine needs for a question. An operation says what it wants to know, and gets the
// answer that SQL over every row would give. `DatasetSql.from` never leaves a row out, so no SQL that an operation writes
// itself can go wrong through a shortcut here. This file has the pass that prepares for the questions.

import type { Job } from '../base/job';
import type { Loaded } from '../query/dataset-sql';
import type { Services } from '../query/services';
import { segmentsOf } from '../tables/body';
import type { Findable } from '../tables/scan/part';
import { bytesOf } from '../tables/scan/ranges';
import { columnsOf, type Field, inOneBody } from '../tables/table';
import type { Profile } from '../values/profile';

/**
 * The questions that will be put to the planner, so that the pass which types the fields can prepare for them too.
 * Only speed depends on this. `row-by-row` is for whatever takes a `RowQuestion`, `repeatsOf` for `rowsThatMayRepeat`, and
 * `few-rows` for `Step.only`.
 */
export type Asks<Key> = 'row-by-row' | { repeatsOf: Key } | 'few-rows';

export interface Wanted extends Omit<Loaded, 'profiles' | 'rows' | 'questioned'> {
  fields: Field[];
  /** Those among them that only an amount reads. */
  amountFields: Field[];
  expected: Map<Field, 'number' | 'date'>;
  asks?: Asks<Field[]>;
}

/** Up to this many bytes of a file, the cells of a key that may repeat are kept, so that the file is read only once. */
const KEPT_BYTES = 650e6;

function questionedIn({ asks, fields, amountFields }: Wanted): Field[] | undefined {
  const own = fields.filter((field) => !amountFields.includes(field));
  return asks === 'row-by-row' && inOneBody(own) ? own : undefined;
}

/** What a pass over one of the table's bodies, of this many bytes, should find. */
export function findableIn(wanted: Wanted, body: number, bytes: number): Findable {
  const { fields, amountFields, asks } = wanted;
  const own = (some: Field[] = []) => columnsOf(some.filter((field) => field.body === body));
  const key = typeof asks === 'object' ? asks.repeatsOf : [];
  return {
    shapes: own(fields),
    numbers: own(amountFields.length === 1 ? amountFields : []),
    distinct: own(questionedIn(wanted)),
    hashes: own(key),
    cells: own(key.length && bytes * fields.length < KEPT_BYTES * 3 && fields.length < 5 ? fields : []),
  };
}

/** Types the wanted fields. Those with no `asks` are loaded whole at once, and the others only if SQL reads them whole. */
export async function prepare({ files, loader, profiler }: Services, all: Wanted[], job: Job): Promise<Loaded[]> {
  // The passes start now, and go on while the engine loads whole fields.
  for (const wanted of all)
    for (const [at, body] of wanted.table.bodies.entries())
      loader.passes.prepare(body, findableIn(wanted, at, await bytesOf(files, segmentsOf(body))), job);
  const loaded = new Map<Wanted, Loaded>();
  for (const wanted of all.toSorted((a, b) => Number(!!a.asks) - Number(!!b.asks))) {
    const { fields, amountFields, expected, asks, ...about } = wanted;
    await loader.load(about.table, asks ? [] : fields, job);
    await profiler.prepare(about.table, fields, job);
    const profiles = new Map<Field, Profile>();
    for (const field of fields)
      profiles.set(field, await profiler.profile(about.table, field, job, expected.get(field)));
    loaded.set(wanted, {
      ...about,
      profiles,
      rows: () => loader.rows(about.table, fields),
      questioned: questionedIn(wanted),
    });
  }
  return all.map((wanted) => loaded.get(wanted) as Loaded);
}

/** A loaded dataset cut down to the given rows. */
export async function narrowed({ loader }: Services, whole: Loaded, rows: Int32Array, job: Job): Promise<Loaded> {
  const sql = await loader.someRows(whole.table, [...whole.profiles.keys()], rows, job);
  return { ...whole, rows: () => sql, questioned: undefined };
}
