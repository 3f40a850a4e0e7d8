import { z } from 'zod';
import { joinIntegers } from '../base/engine';
import { aligned, type FileId, type Files, fileId, readWhole, writeWhole } from '../base/store';
import type { Measured } from '../query/measured';
import { countDistinct, type RowList } from '../tables/row-list';
import { numberedRows, table, tableFiles } from '../tables/table';
import { comparedAs, ignore } from '../values/key-options';
import { presentation } from './presentation';

/** For findings with members in several datasets: the facts that span all those datasets ("sides"). */
const groups = z.object({
  count: z.number(),
  sides: z.array(z.object({ name: z.string(), fields: z.array(z.string()) })),
  /** The first findings with their members' cells. The sides' lists have all of them. */
  first: z.array(
    z.object({
      label: z.string(),
      members: z.array(z.object({ side: z.number(), cells: z.array(z.string().nullable()) })),
      marked: z.array(z.number()),
      amount: z.string().optional(),
    }),
  ),
  markedCounts: z.array(z.number()),
});
export type Groups = z.infer<typeof groups>;

/**
 * The rows that one operation found in one dataset. Their cells stay in the table's files; only row numbers are stored.
 */
export const anomalies = presentation.extend({
  dataset: z.string(),
  /** The other dataset, for missing keys. */
  source: z.string().optional(),
  table,
  keyFields: z.array(z.string()),
  count: z.number(),
  keyCount: z.number(),
  /** What can be said of a row, such as `empty key`. */
  labels: z.array(z.string()),
  /** Set if its findings also have members in other datasets: its position among those. Only side 0 has `groups`. */
  side: z.number().optional(),
  groups: groups.optional(),
  /** The integer columns of a `RowList`, one after the other, as little-endian 32-bit integers. */
  list: fileId,
  /** For each key field, how the operation compared it. */
  compared: z.array(z.object({ compare: comparedAs, ignore })).optional(),
  amounts: z
    .object({
      /** A line for each row: its amount as a whole number of the last decimal place, then any currency's position. */
      file: fileId,
      places: z.number(),
      /**
       * Every currency of the checked rows, and the field that holds them, unless they are in the amount's own cells.
       */
      currency: z.object({ names: z.array(z.string()), field: z.string().optional() }).optional(),
    })
    .optional(),
  /** How the keys were compared, so that the operation can look for hints later. Nothing else reads these. */
  matching: z.object({ source: table, settings: z.looseObject({}) }).optional(),
  keys: z.looseObject({}).optional(),
});
export type Anomalies = z.infer<typeof anomalies>;

export type About = Omit<Anomalies, 'list' | 'count' | 'keyCount' | 'amounts'>;

/** How many findings a set stands for. One with members on several sides counts once, on the first. */
export const findingCount = ({ side, groups, count }: Anomalies): number => groups?.count ?? (side ? 0 : count);

export const anomalyFiles = ({ list, table, amounts, matching }: Anomalies): FileId[] => [
  list,
  ...tableFiles(table),
  ...(amounts ? [amounts.file] : []),
  ...(matching ? tableFiles(matching.source) : []),
];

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
  const columns = joinIntegers([list.rows, list.leads, list.labels, ...(list.findings ? [list.findings] : [])]);
  return {
    ...about,
    count,
    keyCount: countDistinct(list.leads, numberedRows(about.table)),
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
    findings: columns.length > count * 3 ? column(3) : undefined,
    amounts: lines?.map((line) => BigInt(names ? line.slice(0, line.indexOf(' ')) : line)),
    currencies: names && lines?.map((line) => names[Number(line.slice(line.indexOf(' ')))] as string),
  };
}
