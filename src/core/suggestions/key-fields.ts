import type { Counter } from './counter';
import { isAttribute, isLabel, isMeasure, isMoney, isTotalled } from './names';
import { type Column, type Sample, smallestKeys } from './sample';

/** The share of rows with a key of their own, from which a key is nearly unique. */
const NEARLY = 0.9;
const MOST_COUNTED = 12;

const isKeyName = ({ field }: Column) => /(?:id|key|code|no|nr|number)\.?$/i.test(field.name);

/** Whether a field looks like a number or code that names something, as a date, a quantity or a text does not. */
export const isIdentifier = ({ kind, subjects }: Column): boolean =>
  (kind === 'code' || kind === 'integer') && ![isMoney, isMeasure, isAttribute, isLabel].some((is) => is(subjects));

/** Sets of fields that are unique or nearly so, with the rows that repeat. */
export async function suggestKeys(
  counter: Counter,
  sample: Sample,
  mayBePart = ({ kind }: Column) => kind !== 'amount',
): Promise<{ fields: string[]; repeats: number }[]> {
  const { table } = sample;
  const usable = sample.columns.filter((column) => mayBePart(column) && column.distinct.size > 1).slice(0, 24);
  // A dataset's files often number their rows alike.
  const file =
    table.origins.length > 1
      ? usable.find(({ distinct, cells }) => distinct.size > 1 && table.origins.includes(cells[0] ?? ''))
      : undefined;
  const repeats = new Map<Column[], number>();
  const allowed = Math.max(1, table.rowCount * (1 - NEARLY));
  const isKey = async (set: Column[]) => {
    if (repeats.size >= MOST_COUNTED && !sample.whole) return false;
    repeats.set(set, await counter.repeats(sample, set));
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

/** The field to total, if just one looks like money. */
export function suggestAmount({ columns }: Sample): string | undefined {
  const [only, second] = columns.filter(({ kind, subjects }) => kind === 'amount' && isTotalled(subjects));
  return second ? undefined : only?.field.name;
}
