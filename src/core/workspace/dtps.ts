import { Refusal } from '../base/problem';
import { newId } from '../base/store';
import { freeName, quoted } from '../base/words';
import { definitionOf, type Operation, usesOf } from '../operations/registry';
import type { DatabaseQuery } from '../query/databases';
import { mergeOptions } from '../reading/settings';
import type { Dtp } from '../runs/dtp';
import type { ParameterValues } from '../sql/parameters';
import { LOG } from '../steps/log-name';
import { findDataset, lastLoaded, type Manifest, newest, type SavedDtp } from './manifest';

const withoutMemory = (operation: Operation | undefined) =>
  JSON.stringify(operation, (key, value) => (key === 'compare' || key === 'id' ? undefined : value));

/**
 * Gives each operation an id of its own. One that has none takes that of the earlier operation which it is most like.
 */
function withIds(operations: Operation[], earlier: Operation[] = []): Operation[] {
  const ids = operations.map(({ id }, at) =>
    operations.findIndex((other) => other.id === id) === at ? id : undefined,
  );
  const datasetsOf = (step: Operation) => [step.operation, ...Object.values(usesOf(step)).map((use) => use.dataset)];
  for (const likeness of [withoutMemory, (step: Operation) => JSON.stringify([step.name, datasetsOf(step)])])
    for (const [at, step] of operations.entries())
      ids[at] ??= earlier.find((other) => !ids.includes(other.id) && likeness(other) === likeness(step))?.id;
  return operations.map((step, at) => ({ ...step, id: ids[at] ?? newId() }));
}

export function addDtp(draft: Manifest, dtp: Dtp): SavedDtp {
  const name = freeName(dtp.name, (candidate) => draft.dtps.some((other) => other.dtp.name === candidate));
  const saved = { id: newId(), dtp: { ...dtp, name, operations: withIds(dtp.operations) } };
  draft.dtps.push(saved);
  return saved;
}

/** Saves an edit. A parameter whose type or default changed goes back to its default. */
export function saveDtp(draft: Manifest, saved: SavedDtp, dtp: Dtp): void {
  const before = saved.dtp;
  if (draft.dtps.some((other) => other !== saved && other.dtp.name === dtp.name))
    throw new Refusal('settings', `Another DTP is called ${quoted(dtp.name)}.`);
  for (const settings of draft.dtps.flatMap((other) => Object.values(other.dtp.datasets ?? {})))
    if (settings.from === before.name) settings.from = dtp.name;
  saved.dtp = { ...dtp, operations: withIds(dtp.operations, before.operations) };
  const declared = (of: Dtp, name: string) => [of.parameters?.[name]?.type, of.parameters?.[name]?.default].join();
  const kept = Object.entries(saved.values ?? {}).filter(([name]) => declared(dtp, name) === declared(before, name));
  setValues(saved, Object.fromEntries(kept));
}

/** Makes these the current values of a DTP's parameters. */
export function setValues(saved: SavedDtp, values: ParameterValues): void {
  const own = Object.entries(saved.dtp.parameters ?? {}).flatMap(([name, { default: usual }]) =>
    Object.hasOwn(values, name) && values[name] !== usual ? [[name, values[name]]] : [],
  );
  saved.values = own.length ? Object.fromEntries(own) : undefined;
}

/**
 * Saves a DTP from a file. If one has the same name, it is updated, so that it keeps its runs. What those runs
 * remembered is kept wherever the file does not set it.
 */
export function adoptDtp(draft: Manifest, dtp: Dtp): SavedDtp {
  const saved = draft.dtps.find((other) => other.dtp.name === dtp.name);
  if (!saved) return addDtp(draft, dtp);
  const before = saved.dtp;
  const operations = dtp.operations.map((operation, at) =>
    JSON.stringify(operation) === withoutMemory(before.operations[at])
      ? (before.operations[at] as Operation)
      : operation,
  );
  const datasets = { ...dtp.datasets };
  for (const [name, { fields, from }] of Object.entries(before.datasets ?? {}))
    datasets[name] = { fields, ...(!datasets[name]?.files || from === 'loaded' ? { from } : {}), ...datasets[name] };
  saveDtp(draft, saved, { ...dtp, datasets, operations });
  return saved;
}

/** The datasets that hold a DTP's accepted exceptions. */
export const exceptionsOf = ({ operations }: Dtp): string[] =>
  operations.flatMap((step) => usesOf(step).exceptions?.dataset ?? []);

/** The query behind a dataset: the DTP's own, or the one that it was last loaded from. */
export function queryFor(within: Manifest, dtp: Dtp, name: string): DatabaseQuery | undefined {
  const { connection, query, files } = dtp.datasets?.[name] ?? {};
  if (connection !== undefined || query !== undefined) return { connection: connection ?? '', query: query ?? '' };
  return files ? undefined : lastLoaded(findDataset(within, name))?.query;
}

/** Each dataset's field names as the operation at `index` finds them, given those at the start. */
export function fieldsBefore(
  { operations }: Dtp,
  index: number,
  start: ReadonlyMap<string, string[]>,
): Map<string, string[]> {
  const fields = new Map(start);
  for (const operation of operations.slice(0, index).filter(({ disabled }) => !disabled)) {
    for (const added of definitionOf(operation).adds?.(operation, (name) => fields.get(name) ?? []) ?? []) {
      if (added.dataset)
        fields.set(added.dataset, [
          ...new Set([...(fields.get(added.dataset) ?? []), ...added.fields.filter(Boolean)]),
        ]);
    }
  }
  return fields;
}

/** The datasets that a DTP reads before it has made them. */
export function inputsOf(dtp: Dtp): string[] {
  const inputs = new Set<string>();
  for (const [index, operation] of dtp.operations.entries()) {
    const made = fieldsBefore(dtp, index, new Map([...inputs].map((name) => [name, []])));
    if (!operation.disabled)
      for (const { dataset } of Object.values(usesOf(operation)))
        if (dataset && dataset !== LOG && !made.has(dataset)) inputs.add(dataset);
  }
  return [...inputs];
}

/** A copy of the DTP with its datasets' read options and queries, so that it reads them the same way elsewhere. */
export function withReadOptions(manifest: Manifest, dtp: Dtp): Dtp {
  const datasets = { ...dtp.datasets };
  for (const dataset of manifest.datasets.filter(({ name }) => inputsOf(dtp).includes(name))) {
    const read = mergeOptions(newest(dataset).reading, datasets[dataset.name]?.read);
    const query = queryFor(manifest, dtp, dataset.name);
    if (query) datasets[dataset.name] = { ...query, ...datasets[dataset.name] };
    if (Object.keys(read).length) datasets[dataset.name] = { ...datasets[dataset.name], read };
  }
  return { ...dtp, datasets };
}
