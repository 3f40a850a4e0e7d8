import { z } from 'zod';
import { keyFields } from '../matching/key-fields';
import { matchingFields } from '../matching/matching-fields';
import { comparedAs, ignore } from '../matching/options';
import type { Measured } from '../review/amounts';
import type { Amounts } from '../review/money';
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
  /** For each key field, how the operation compared it. */
  compared: z.array(z.object({ compare: comparedAs, ignore })).optional(),
  amounts: z
    .object({
      /** A line for each row: its amount as a whole number of the last decimal place, then any currency's position. */
      file: fileId,
      places: z.number(),
      /** All that the checked rows had, and the field that named them, if it was not the amount's own. */
      currency: z.object({ names: z.array(z.string()), field: z.string().optional() }).optional(),
    })
    .optional(),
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

export interface RowList extends Amounts {
  /** Ascending row numbers. */
  rows: Int32Array;
  /** The row that stands for each one's key: the row kept, or else the first found. */
  leads: Int32Array;
  /** Positions in `Anomalies.labels`. */
  labels: Int32Array;
}

/** The rows at the given positions of a list. */
export function rowsAt(list: RowList, positions: Int32Array): RowList {
  const pick = (column: Int32Array) => positions.map((at) => column[at] as number);
  const { amounts, currencies } = list;
  return {
    rows: pick(list.rows),
    leads: pick(list.leads),
    labels: pick(list.labels),
    amounts: amounts && Array.from(positions, (at) => amounts[at] as bigint),
    currencies: currencies && Array.from(positions, (at) => currencies[at] as string),
  };
}

export const pickRows = (list: RowList, keep: (at: number) => boolean): RowList =>
  rowsAt(list, list.rows.map((_, at) => at).filter(keep));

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
  about: About,
  list: RowList,
  measured?: Measured,
): Promise<Anomalies> {
  const { amounts, currencies } = list;
  const names = [...new Set([...(measured?.totals.currencies ?? []), ...(currencies ?? [])])];
  const lines = currencies
    ? amounts?.map((amount, at) => `${amount} ${names.indexOf(currencies[at] as string)}`)
    : amounts;
  const count = list.rows.length;
  const columns = new Int32Array(count * 3);
  for (const [at, column] of [list.rows, list.leads, list.labels].entries()) columns.set(column, at * count);
  return {
    ...about,
    count,
    keyCount: countDistinct(list.leads, about.table.bodies[0].rowCount),
    list: await writeWhole(files, columns),
    amounts: lines && {
      file: await writeWhole(files, lines.join('\n')),
      places: measured?.places ?? 0,
      currency: measured?.currency && { ...measured.currency, names },
    },
  };
}

export async function readRowList(files: Files, { list, count, amounts }: Anomalies): Promise<RowList> {
  const columns = new Int32Array(aligned(await readWhole(files, list)));
  const column = (at: number) => columns.subarray(at * count, (at + 1) * count);
  const lines = amounts && new TextDecoder().decode(await readWhole(files, amounts.file)).split('\n', count);
  const names = amounts?.currency?.names;
  return {
    rows: column(0),
    leads: column(1),
    labels: column(2),
    amounts: lines?.map((line) => BigInt(names ? line.slice(0, line.indexOf(' ')) : line)),
    currencies: names && lines?.map((line) => names[Number(line.slice(line.indexOf(' ')))] as string),
  };
}

/** For each key, the positions of its rows in the list. The commonest key comes first. */
export function groupByKey({ leads }: RowList): [first: number, ...others: number[]][] {
  const groups = new Map<number, [number, ...number[]]>();
  for (let at = 0; at < leads.length; at++) {
    const group = groups.get(leads[at] as number);
    if (group) group.push(at);
    else groups.set(leads[at] as number, [at]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}
