import { Refusal } from '../../base/problem';
import { quoted } from '../../base/words';
import { counterOf } from '../../steps/key-registry';
import type { Step } from '../../steps/step';
import { bodyId } from '../../tables/body';
import { streamRows } from '../../tables/rows';
import { type Field, findField, type NewField, only, requireField, type Table } from '../../tables/table';
import { type RecordState, readStates } from './records';

const isSurrogateKey = (text: string | null | undefined): text is string => /^(?:0|[1-9]\d{0,14})$/.test(text ?? '');

export interface Keyed {
  /**
   * The table with `ownedKeys` set. If the key field is new, it is in `newField`, and its cells are not written yet.
   */
  table: Table;
  newField?: NewField;
  states: RecordState[];
  nextKey(): string;
}

/** A dataset's surrogate keys: those it has, or else new ones from `existing` or in row order. */
export async function surrogateKeys(
  step: Step,
  dataset: string,
  businessKey: NonNullable<Table['ownedKeys']>['businessKey'],
  existing?: string,
): Promise<Keyed> {
  const { files, job, datasets } = step;
  const table = datasets.table(dataset);
  const counter = counterOf(datasets.keyRegistry, dataset);
  const nextKey = () => String(counter.next++);
  if (table.ownedKeys) {
    if (existing && findField(table, existing)?.name !== table.ownedKeys.field) {
      throw new Refusal(
        'settings',
        `${dataset} already has its surrogate keys in ${quoted(table.ownedKeys.field)}, and they never change.`,
      );
    }
    return { table, states: await readStates(files, table, job), nextKey };
  }

  const own = existing ? requireField(table, dataset, existing) : undefined;
  const name = own?.name ?? `${dataset}_SK`;
  if (!own && findField(table, name)) {
    throw new Refusal(
      'settings',
      `${dataset} already has a field ${quoted(name)}. Choose it as the surrogate key, or rename it.`,
    );
  }
  const identity = `${bodyId(table.bodies[0])} ${table.kept && (await files.sha256(table.kept))}`;
  counter.numbered ||= identity;
  // After an undo, other rows must not get keys that were already handed out.
  let key = counter.numbered === identity ? 1 : counter.next;
  const states: RecordState[] = [];
  const seen = new Set<string>();
  for await (const rows of streamRows(files, only(table, own ? [own] : []), job, `Numbering ${dataset}`)) {
    for (const { number, line, cells } of rows) {
      const text = own ? cells[0] : String(key++);
      if (!isSurrogateKey(text) || (own && seen.size === seen.add(text).size)) {
        const cause = isSurrogateKey(text) ? 'is there twice' : 'is not a whole number of up to 15 digits';
        throw new Refusal(
          'data',
          `${quoted(name)} cannot be the surrogate key of ${dataset}: ${quoted(text ?? '')} on line ${line} ${cause}.`,
          { place: { dataset, field: name, line } },
        );
      }
      counter.next = Math.max(counter.next, Number(text) + 1);
      states.push({ row: number, key: text, mark: null, changedIn: null, filledIn: null });
    }
  }
  const asKey = { role: 'surrogate', declared: 'number-point', format: undefined } as const;
  const fields = table.fields.map((field): Field => (field === own ? { ...field, ...asKey } : field));
  return {
    table: { ...table, fields, ownedKeys: { field: name, fromFile: !!own, businessKey } },
    newField: own ? undefined : { name, ...asKey },
    states,
    nextKey,
  };
}

/**
 * Surrogate keys for new records. If the dataset takes its keys from its files, a record keeps the key that it came
 * with, provided that it is higher than any given out so far.
 */
export async function keysForNewRecords(
  { files, job, datasets }: Step,
  dataset: string,
  incoming: Table,
  rows: Int32Array,
) {
  const { ownedKeys } = datasets.table(dataset);
  if (!ownedKeys) return { keys: [], renumbered: 0 };
  const counter = counterOf(datasets.keyRegistry, dataset);
  const field = ownedKeys.fromFile ? findField(incoming, ownedKeys.field) : undefined;
  const [firstFree, taken] = [counter.next, new Set<string>()];
  const given: (string | undefined)[] = [];
  for await (const batch of streamRows(files, only(incoming, field ? [field] : []), job, 'Numbering records', rows)) {
    for (const {
      cells: [text],
    } of batch) {
      const free = isSurrogateKey(text) && Number(text) >= firstFree && taken.size < taken.add(text).size;
      if (free) counter.next = Math.max(counter.next, Number(text) + 1);
      given.push(free ? text : undefined);
    }
  }
  return { keys: given.map((key) => key ?? String(counter.next++)), renumbered: field ? rows.length - taken.size : 0 };
}
