import { definitionOf, type Operation, usesOf } from '../operations/registry';
import { mergeReadings } from '../reading/settings';
import { LOG } from '../references/log-name';
import { newId } from '../store';
import { freeName } from '../words';
import type { Dtp } from './dtp';
import { queryFor } from './loading';
import { type Manifest, newest, type SavedDtp } from './manifest';

export function addDtp(draft: Manifest, dtp: Dtp): SavedDtp {
  const saved = {
    id: newId(),
    dtp: { ...dtp, name: freeName(dtp.name, (name) => draft.dtps.some((other) => other.dtp.name === name)) },
  };
  draft.dtps.push(saved);
  return saved;
}

const withoutMemory = (operation: Operation | undefined) =>
  JSON.stringify(operation, (key, value) => (key === 'compare' ? undefined : value));

/** Takes a DTP file in under its name, so that it keeps its history, and what earlier runs learnt where the file is silent. */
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
  for (const [name, { fields }] of Object.entries(before.datasets ?? {}))
    datasets[name] = { fields, ...datasets[name] };
  saved.dtp = { ...dtp, datasets, operations };
  return saved;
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

/** Datasets are named by `target`, `source`, `exceptions` and `dataset`, in an operation or in its sources, references and sides. */
export function withDatasetRenamed(dtp: Dtp, from: string, to: string): Dtp {
  const renamed = <T extends object>(settings: T): T =>
    Object.fromEntries(
      Object.entries(settings).map(([key, value]) => {
        if (key === 'sources' || key === 'references') return [key, value.map(renamed)];
        if ((key === 'first' || key === 'second') && value) return [key, renamed(value)];
        return [key, ['target', 'source', 'dataset', 'exceptions'].includes(key) && value === from ? to : value];
      }),
    ) as T;
  const datasets =
    dtp.datasets &&
    Object.fromEntries(Object.entries(dtp.datasets).map(([name, settings]) => [name === from ? to : name, settings]));
  return { ...dtp, datasets, operations: dtp.operations.map(renamed) };
}

/** The DTP with how its datasets' files are read here, so that it reads them the same way elsewhere. */
export function withReadings(manifest: Manifest, dtp: Dtp): Dtp {
  const datasets = { ...dtp.datasets };
  for (const dataset of manifest.datasets.filter(({ name }) => inputsOf(dtp).includes(name))) {
    const read = mergeReadings(newest(dataset).reading, datasets[dataset.name]?.read);
    const query = queryFor(manifest, dtp, dataset.name);
    if (query) datasets[dataset.name] = { ...query, ...datasets[dataset.name] };
    if (Object.keys(read).length) datasets[dataset.name] = { ...datasets[dataset.name], read };
  }
  return { ...dtp, datasets };
}
