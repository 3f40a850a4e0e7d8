import { z } from 'zod';
import { aligned, type Files, fileId, writeWhole } from '../store';
import { table } from '../tables/table';

/** The rows that one operation found. Their cells stay in the table's files; only row numbers are stored. */
export const anomalies = z.object({
  kind: z.enum(['missing', 'repeated', 'deleted', 'different']),
  dataset: z.string(),
  /** The other dataset, for missing keys. */
  source: z.string().optional(),
  table,
  keyFields: z.array(z.string()),
  count: z.number(),
  keyCount: z.number(),
  /** What can be said of a row, such as `empty key`. */
  labels: z.array(z.string()),
  /** The three columns of a `RowList`, one after the other, as little-endian 32-bit integers. */
  list: fileId,
});
export type Anomalies = z.infer<typeof anomalies>;

export interface RowList {
  /** Ascending row numbers. */
  rows: Int32Array;
  /** The row that stands for each one's key: the row kept, or else the first found. */
  leads: Int32Array;
  /** Positions in `Anomalies.labels`. */
  labels: Int32Array;
}

export function pickRows(list: RowList, keep: (at: number) => boolean): RowList {
  const pick = (column: Int32Array) => column.filter((_, at) => keep(at));
  return { rows: pick(list.rows), leads: pick(list.leads), labels: pick(list.labels) };
}

export function countDistinct(rows: Int32Array, rowCount: number): number {
  const seen = new Uint8Array(rowCount);
  let distinct = 0;
  for (const row of rows) {
    distinct += 1 - (seen[row] as number);
    seen[row] = 1;
  }
  return distinct;
}

export async function saveAnomalies(
  files: Files,
  about: Omit<Anomalies, 'list' | 'count' | 'keyCount'>,
  list: RowList,
): Promise<Anomalies> {
  const count = list.rows.length;
  const columns = new Int32Array(count * 3);
  for (const [at, column] of [list.rows, list.leads, list.labels].entries()) columns.set(column, at * count);
  return {
    ...about,
    count,
    keyCount: countDistinct(list.leads, about.table.bodies[0].rowCount),
    list: await writeWhole(files, columns),
  };
}

export async function readRowList(files: Files, { list, count }: Anomalies, from = 0, to = count): Promise<RowList> {
  const bytes = await files.open(list);
  const end = Math.max(from, Math.min(to, count));
  const column = async (at: number) =>
    new Int32Array(aligned(await bytes.read((at * count + from) * 4, (at * count + end) * 4)));
  return { rows: await column(0), leads: await column(1), labels: await column(2) };
}
