import { selectOne } from '../base/engine';
import type { Job } from '../base/job';
import { textColumn } from '../query/loader';
import type { Services } from '../query/services';
import { allOf } from '../sql/quoting';
import type { Table } from '../tables/table';
import { type Column, type Sample, sampleOf, smallestKeys, tuples } from './sample';

/** The share of rows with a key of their own, from which a key is nearly unique. */
const NEARLY = 0.9;
const MOST_COUNTED = 12;

/** How many rows repeat an earlier one's key. A sample can miss most of them. */
export async function countRepeats(
  { engine, loader }: Services,
  { table, whole }: Sample,
  key: Column[],
  job: Job,
): Promise<number> {
  if (whole) {
    const all = tuples(key.map(({ cells }) => cells));
    return all.length - new Set(all).size;
  }
  const fields = key.map(({ field }) => field);
  await loader.load(table, fields, job);
  const columns = fields.map(textColumn);
  const sql = `SELECT count(*) - count(DISTINCT hash(${columns.join(', ')})) FROM ${loader.rows(table, fields)}
    WHERE ${allOf(columns.map((column) => `${column} IS NOT NULL`))}`;
  return (await selectOne<[number]>(engine, sql, job))[0];
}

const isKeyName = ({ field }: Column) => /(?:id|key|code|no|nr|number)\.?$/i.test(field.name);

/** Sets of fields that are unique or nearly so, with the rows that repeat. */
export async function suggestKeys(
  services: Services,
  table: Table,
  job: Job,
): Promise<{ fields: string[]; repeats: number }[]> {
  if (table.remote) return [];
  const sample = await sampleOf(services.files, table);
  const usable = sample.columns.filter(({ kind, distinct }) => kind !== 'amount' && distinct.size > 1).slice(0, 24);
  // A dataset's files often number their rows alike.
  const file =
    table.origins.length > 1
      ? usable.find(({ distinct, cells }) => distinct.size > 1 && table.origins.includes(cells[0] ?? ''))
      : undefined;
  const repeats = new Map<Column[], number>();
  const allowed = Math.max(1, table.rowCount * (1 - NEARLY));
  const isKey = async (set: Column[]) => {
    if (repeats.size >= MOST_COUNTED && !sample.whole) return false;
    repeats.set(set, await countRepeats(services, sample, set, job));
    return (repeats.get(set) as number) <= allowed;
  };
  const ordered = usable.toSorted(
    (a, b) => Number(b === file) - Number(a === file) || Number(isKeyName(b)) - Number(isKeyName(a)),
  );
  const keys = await smallestKeys(
    ordered,
    { size: sample.size, least: Math.min(NEARLY, 1 - 1.01 / sample.size), most: 3 },
    isKey,
  );
  return keys.map((key) => ({
    fields: sample.columns.filter((column) => key.includes(column)).map(({ field }) => field.name),
    repeats: repeats.get(key) as number,
  }));
}
