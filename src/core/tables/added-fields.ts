import { checkpoint, type Job } from '../job';
import type { Files } from '../store';
import { type NewField, placeFields } from './stack';
import { type Cell, findField, type Table } from './table';
import { BodyWriter } from './written-body';

/**
 * The table with `fields` added, or put in the place of those with their names. No other cell is copied.
 * `rows` gives ascending row numbers, each followed by its cells; rows that it passes over get NULL.
 */
export async function withFields(
  files: Files,
  table: Table,
  fields: NewField[],
  rows: AsyncIterable<[number, ...Cell[]][]> | Iterable<[number, ...Cell[]][]>,
  job: Job,
): Promise<Table> {
  const writer = new BodyWriter(files, fields.length);
  const { rowCount } = table.bodies[0];
  const skipTo = (row: number) => {
    while (writer.rowCount < row) writer.add(0, 0, []);
  };
  let reported = 0;
  for await (const batch of rows) {
    for (const [row, ...cells] of batch) {
      skipTo(row);
      writer.add(0, 0, cells);
    }
    if (writer.rowCount - reported < 50_000) continue;
    reported = writer.rowCount;
    await writer.flush();
    await checkpoint(job, `Writing ${fields[0]?.name}`, reported / rowCount);
  }
  skipTo(rowCount);
  const result = [...table.fields];
  for (const field of placeFields(fields, table.bodies.length)) {
    const replaced = field.role === 'mark' ? result.find(({ role }) => role === 'mark') : findField(table, field.name);
    if (replaced) result[result.indexOf(replaced)] = { ...field, name: replaced.name };
    else result.push(field);
  }
  return { ...table, bodies: [...table.bodies, await writer.close()], fields: result };
}
