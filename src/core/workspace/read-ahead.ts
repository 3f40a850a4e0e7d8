// A file's first pass checks its lines. If it is known by then what will be asked of the file, the same pass finds that
// too, and the file is read only once. Nothing here decides a result: what was not foreseen gets a pass of its own.

import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { list } from '../base/words';
import { findableIn } from '../planner/prepare';
import { isJoined, planMembers, type Reader } from '../query/read-dataset';
import type { Services } from '../query/services';
import type { Plain } from '../reading/plain';
import type { Upload } from '../reading/read-file';
import { type ReadOptions, withMeaning } from '../reading/settings';
import { fieldsOfUse, type Use } from '../steps/use';
import { BLOCK_ROWS } from '../tables/body';
import { bytesOf } from '../tables/scan/ranges';
import { findField, type Table } from '../tables/table';

/** A use, under its key among its operation's. */
export type Foreseen = [key: string, use: Use];

/** The fields that a plain file will have, with no rows yet. */
export const tableAhead = ({ fields, file }: Plain, options: ReadOptions): Table =>
  withMeaning(
    {
      bodies: [{ id: file.file, rowCount: 0, width: file.width, segments: [] }],
      fields,
      rowCount: 0,
      origins: [],
      separator: file.separator,
    },
    options,
  );

function wantedBy([key, use]: Foreseen, table: Table, { head }: Plain) {
  const rows = head.start.sample.slice(0, BLOCK_ROWS);
  const firstCells = new Map(
    table.fields.map(({ name, column }) => [name, rows.map(({ cells }) => cells[column] || null)]),
  );
  try {
    return fieldsOfUse(use, key === 'target' ? key : 'source', table, firstCells);
  } catch (error) {
    // The run itself will explain a missing field or a broken formula.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export interface Foresight {
  foreseen?: Foreseen;
  /** Set where the table serves only that use and is never saved. Its files are then neither hashed nor typed whole. */
  isPassing?: boolean;
  /** Set if a suggestion will ask whether the fields of that use are a key. */
  hashesKey?: boolean;
}

/** Starts one pass over those of a dataset's files that seem plain. Returns the names of the fields that it foresees. */
export async function readAhead(
  { files, loader }: Services,
  reader: Reader,
  uploads: Upload[],
  settings: ReadOptions,
  { foreseen, isPassing, hashesKey }: Foresight,
  job: Job,
): Promise<string[] | undefined> {
  const members: { plain: Plain; table: Table }[] = [];
  for (const { upload, layout, options } of planMembers(uploads, settings)) {
    const { plain } = await reader.open(upload, layout);
    if (plain) members.push({ plain, table: tableAhead(plain, options) });
  }
  const [first] = members;
  if (!first) return undefined;
  const joins = isJoined(uploads, settings);
  const scanned = members.map(({ plain, table }) => ({
    ...plain.file,
    columns: joins ? first.table.fields.map(({ name }) => ({ column: findField(table, name)?.column })) : undefined,
  }));
  const wanted = foreseen && wantedBy(foreseen, first.table, first.plain);
  const findable = wanted ? findableIn(wanted, 0, await bytesOf(files, scanned)) : {};
  if (hashesKey) findable.hashes = findable.distinct;
  // Joining types every field of every file. What is found of all the files together needs them all to be plain.
  const own = members.length === uploads.length ? findable : { numbers: findable.numbers };
  const shapes = joins && !isPassing ? [...first.table.fields.keys()] : findable.shapes;
  loader.passes.start(
    scanned,
    { ...own, shapes },
    `Reading ${list(
      uploads.map(({ name }) => name),
      2,
    )}`,
    job,
  );
  return wanted?.fields.map(({ name }) => name);
}
