import { z } from 'zod';
import { keyFields } from '../matching/key-fields';
import { matchingFields } from '../matching/matching-fields';
import { aligned, type FileId, type Files, fileId, readWhole, writeWhole } from '../store';
import { table, tableFiles } from '../tables/table';

/** The rows that one operation found. Their cells stay in the table's files; only row numbers are stored. */
export const anomalies = z.object({
  kind: z.enum(['missing', 'repeated', 'deleted', 'different', 'accepted']),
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
  /** Each row's amount, a line each, as a whole number of the last decimal place. */
  amounts: z.object({ file: fileId, places: z.number() }).optional(),
  /** How the keys were compared, so that they can be explained later. */
  matching: z.object({ source: table, settings: z.object(matchingFields.shape) }).optional(),
  keys: keyFields.optional(),
});
export type Anomalies = z.infer<typeof anomalies>;

export type About = Omit<Anomalies, 'list' | 'count' | 'keyCount' | 'amounts'>;

export const anomalyFiles = ({ list, table, amounts, matching }: Anomalies): FileId[] => [
  list,
  ...tableFiles(table),
  ...(amounts ? [amounts.file] : []),
  ...(matching ? tableFiles(matching.source) : []),
];

export interface RowList {
  /** Ascending row numbers. */
  rows: Int32Array;
  /** The row that stands for each one's key: the row kept, or else the first found. */
  leads: Int32Array;
  /** Positions in `Anomalies.labels`. */
  labels: Int32Array;
  amounts?: bigint[];
}

export function pickRows(list: RowList, keep: (at: number) => boolean): RowList {
  const pick = (column: Int32Array) => column.filter((_, at) => keep(at));
  return {
    rows: pick(list.rows),
    leads: pick(list.leads),
    labels: pick(list.labels),
    amounts: list.amounts?.filter((_, at) => keep(at)),
  };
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

export async function saveAnomalies(files: Files, about: About, list: RowList, places = 0): Promise<Anomalies> {
  const count = list.rows.length;
  const columns = new Int32Array(count * 3);
  for (const [at, column] of [list.rows, list.leads, list.labels].entries()) columns.set(column, at * count);
  return {
    ...about,
    count,
    keyCount: countDistinct(list.leads, about.table.bodies[0].rowCount),
    list: await writeWhole(files, columns),
    amounts: list.amounts && { file: await writeWhole(files, list.amounts.join('\n')), places },
  };
}

export async function readRowList(files: Files, { list, count, amounts }: Anomalies): Promise<RowList> {
  const columns = new Int32Array(aligned(await readWhole(files, list)));
  const column = (at: number) => columns.subarray(at * count, (at + 1) * count);
  const lines = amounts && new TextDecoder().decode(await readWhole(files, amounts.file)).split('\n', count);
  return { rows: column(0), leads: column(1), labels: column(2), amounts: lines?.map(BigInt) };
}

/** For each key, the position of its first row in the list, its rows and their total. The commonest key comes first. */
export function groupByKey({ leads, amounts }: RowList): { at: number; rows: number; amount: bigint }[] {
  const groups = new Map<number, { at: number; rows: number; amount: bigint }>();
  for (let at = 0; at < leads.length; at++) {
    const group = groups.get(leads[at] as number) ?? { at, rows: 0, amount: 0n };
    if (group.rows++ === 0) groups.set(leads[at] as number, group);
    if (amounts) group.amount += amounts[at] as bigint;
  }
  return [...groups.values()].sort((a, b) => b.rows - a.rows);
}
