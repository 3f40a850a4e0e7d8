// Puts tables one under the other. Their files become segments, so no cell is copied.

import type { Job } from '../base/job';
import { type Files, newId } from '../base/store';
import type { ColumnRule, RowFile, Segment } from './body';
import { streamRows } from './rows';
import type { NewField, Table } from './table';
import { BodyWriter, SYSTEM_COLUMNS } from './written-body';

export interface Layer {
  table: Table;
  /** A rule for each new field, and then for each of their rivals. Here `column` is a position in `table.fields`. */
  columns: ColumnRule[];
}

/** A file with just a table's rows, and the column of each field. Only a table that is no such file yet is written out. */
async function asOneFile(files: Files, table: Table, job: Job): Promise<{ file: RowFile; columns: number[] }> {
  const [body, added] = table.bodies;
  if ('file' in body && !added && !table.kept) return { file: body, columns: table.fields.map(({ column }) => column) };
  const writer = new BodyWriter(files, table.fields.length);
  for await (const rows of streamRows(files, table, job, `Combining ${table.origins[0]}`)) {
    for (const { line, origin, cells } of rows) writer.add(line, origin, cells, true);
    await writer.flush();
  }
  return { file: await writer.close(), columns: table.fields.map((_, at) => at + SYSTEM_COLUMNS) };
}

/** A new table from the rows of several. Each row keeps its file and line. */
export async function stackTables(files: Files, fields: NewField[], layers: Layer[], job: Job): Promise<Table> {
  const origins = [...new Set(layers.flatMap(({ table }) => table.origins))];
  const segments: Segment[] = [];
  for (const { table, columns: rules } of layers) {
    const { file, columns } = await asOneFile(files, table, job);
    segments.push({
      ...file,
      columns: rules.map((rule) => ({ ...rule, column: columns[rule.column ?? -1] })),
      origins: table.origins.map((name) => origins.indexOf(name)),
    });
  }
  const rowCount = segments.reduce((sum, segment) => sum + segment.rowCount, 0);
  return {
    bodies: [{ id: newId(), rowCount, width: fields.length + fields.filter(({ rival }) => rival).length, segments }],
    fields: fields.map((field, column) => ({ ...field, body: 0, column })),
    rowCount,
    origins,
    separator: layers[0]?.table.separator ?? ',',
    plainUtf8: layers.every(({ table }) => table.plainUtf8) || undefined,
  };
}
