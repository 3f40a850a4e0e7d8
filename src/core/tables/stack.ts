import type { Job } from '../job';
import type { Files } from '../store';
import { streamRows } from './rows';
import type { Cell, Field, Table } from './table';
import { BodyWriter, SYSTEM_COLUMNS } from './written-body';

/** A field of a table yet to be written. Any `rival` counts its column among these. */
export type NewField = Omit<Field, 'body' | 'column'>;

export const placeFields = (fields: NewField[], body = 0): Field[] =>
  fields.map(({ rival, ...field }, at) => ({
    ...field,
    body,
    column: at + SYSTEM_COLUMNS,
    ...(rival && { rival: { ...rival, column: rival.column + SYSTEM_COLUMNS } }),
  }));

export interface Layer {
  table: Table;
  /** For each new field, and then each of their rivals, how a row of this table gives its cell. */
  cells: ((cells: Cell[]) => Cell)[];
}

/** A new table from the rows of several, one under the other. Each row keeps its file and line. */
export async function stackTables(files: Files, fields: NewField[], layers: Layer[], job: Job): Promise<Table> {
  const writer = new BodyWriter(files, fields.length + fields.filter(({ rival }) => rival).length);
  const origins = [...new Set(layers.flatMap(({ table }) => table.origins))];
  for (const { table, cells } of layers) {
    const moved = table.origins.map((name) => origins.indexOf(name));
    for await (const rows of streamRows(files, table, job, `Combining ${table.origins[0]}`)) {
      for (const row of rows)
        writer.add(
          row.line,
          moved[row.origin] ?? 0,
          cells.map((cell) => cell(row.cells)),
          true,
        );
      await writer.flush();
    }
  }
  const body = await writer.close();
  return {
    bodies: [body],
    fields: placeFields(fields),
    rowCount: body.rowCount,
    origins,
    separator: layers[0]?.table.separator ?? ',',
  };
}
