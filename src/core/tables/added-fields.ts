import { checkpoint, type Job } from '../job';
import type { Files } from '../store';
import { type NewField, placeFields } from './stack';
import { type Body, type Cell, findField, type Table } from './table';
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
    for (const row of batch) {
      skipTo(row[0]);
      writer.add(0, 0, row.slice(1) as Cell[]);
    }
    if (writer.rowCount - reported < 50_000) continue;
    reported = writer.rowCount;
    await writer.flush();
    await checkpoint(job, `Writing ${fields[0]?.name}`, reported / rowCount);
  }
  skipTo(rowCount);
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
