import type { Files } from '../base/store';
import type { Body } from './body';
import { findField, type NewField, numberedRows, type Table } from './table';
import { BodyWriter, placeFields } from './written-body';

/**
 * The table with `fields` added, or put in the place of those with their names. No other cell is copied.
 * `write` adds a row to the new body for each row of the table's bodies; those that it leaves out at the end get NULL.
 */
export async function withFields(
  files: Files,
  table: Table,
  fields: NewField[],
  write: (writer: BodyWriter) => Promise<void>,
): Promise<Table> {
  const writer = new BodyWriter(files, fields.length);
  await write(writer);
  writer.skipTo(numberedRows(table));
  const result = [...table.fields];
  for (const field of placeFields(fields, table.bodies.length)) {
    const replaced = findField(table, field.name);
    if (replaced) result[result.indexOf(replaced)] = { ...field, name: replaced.name };
    else result.push(field);
  }
  // A dataset that carries over is given the same fields run after run, so bodies that no field uses any more are dropped.
  const all = [...table.bodies, await writer.close()];
  const bodies = all.filter((_, at) => at === 0 || result.some(({ body }) => body === at)) as Table['bodies'];
  return {
    ...table,
    bodies,
    fields: result.map((field) => ({ ...field, body: bodies.indexOf(all[field.body] as Body) })),
  };
}
