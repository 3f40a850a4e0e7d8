import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { quoted } from '../base/words';
import type { Format } from '../values/formats';
import type { Cell } from './body';
import { streamRows, withoutRows } from './rows';
import type { Table } from './table';
import { type NewField, numberedRows } from './table';
import { BodyWriter, placeFields } from './written-body';

/** A row on its way into a table. One that came from no file has no line. */
export interface Written {
  cells: Cell[];
  line?: number;
  file?: string;
}

export interface Rewrite {
  /** Fields to follow the table's own. */
  fields?: NewField[];
  /** By position, the conventions of the fields that get cells from another table. */
  conventions?: Map<number, Format | undefined>;
  /** Changes a batch of the table's rows in place. */
  edit?(rows: (Written & { number: number })[]): void | Promise<void>;
  added?: AsyncIterable<Written[]> | Iterable<Written[]>;
}

/** A copy of a table with cells changed and rows added. Rows keep their numbers: a deleted one stays as a gap. */
export async function rewriteTable(
  files: Files,
  table: Table,
  { fields: more = [], conventions, edit, added = [] }: Rewrite,
  job: Job,
): Promise<Table> {
  const open = table.fields.find(({ rival }) => rival);
  if (open?.rival) {
    const { file, text } = open.rival.example;
    const message = `In ${file}, ${quoted(open.name)} can be read in two ways, as in ${quoted(text)}. These records are kept from run to run, so set the field’s type first.`;
    throw new Refusal('data', message, { place: { file, field: open.name } });
  }
  const fields = placeFields(
    [...table.fields, ...more].map((field, at) => ({ ...field, convention: conventions?.get(at) ?? field.convention })),
  );
  const writer = new BodyWriter(files, fields.length);
  const origins = new Map<string, number>();
  const gaps: number[] = [];
  const skipTo = (row: number) => {
    for (let gap = writer.rowCount; gap < row; gap++) gaps.push(gap);
    writer.skipTo(row);
  };
  const write = ({ cells, line = 0, file }: Written) => {
    if (line && file !== undefined && !origins.has(file)) origins.set(file, origins.size);
    writer.add(line, origins.get(file ?? '') ?? 0, cells, true);
  };
  for await (const batch of streamRows(files, table, job, 'Writing records')) {
    const rows = batch.map(({ number, cells, line, origin }) => ({ number, cells, line, file: table.origins[origin] }));
    await edit?.(rows);
    for (const row of rows) {
      skipTo(row.number);
      write(row);
    }
    await writer.flush();
  }
  skipTo(numberedRows(table));
  for await (const rows of added) {
    for (const row of rows) write(row);
    await writer.flush();
  }
  const body = await writer.close();
  const whole: Table = {
    ...table,
    bodies: [body],
    fields,
    kept: undefined,
    rowCount: body.rowCount,
    origins: [...origins.keys()],
  };
  return withoutRows(files, whole, Int32Array.from(gaps));
}
