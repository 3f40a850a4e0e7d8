import { Refusal } from '../base/problem';
import { freeName, looseName } from '../base/words';
import type { Dtp } from '../runs/dtp';
import { renameInKeyRegistry } from '../steps/key-registry';
import { LOG, refuseIfLog } from '../steps/log-name';
import { type Manifest, requireDataset } from './manifest';

/** New names of datasets, by their old ones. */
type Names = ReadonlyMap<string, string>;

/** A name that no dataset has. Names such as `constructor` are avoided too, as DTP files use names as object keys. */
export const freeDatasetName = ({ datasets }: Pick<Manifest, 'datasets'>, wanted: string): string =>
  freeName(
    wanted,
    (name) =>
      name in {} ||
      name.toUpperCase() === LOG ||
      datasets.some((dataset) => looseName(dataset.name) === looseName(name)),
  );

/**
 * Datasets are named by `target`, `source`, `exceptions` and `dataset`, in an operation or in its sources, references
 * and sides.
 */
export const settingsRenamed = <T extends object>(settings: T, names: Names): T =>
  Object.fromEntries(
    Object.entries(settings).map(([key, value]) => {
      if (key === 'sources' || key === 'references')
        return [key, value.map((part: object) => settingsRenamed(part, names))];
      if ((key === 'first' || key === 'second') && value) return [key, settingsRenamed(value, names)];
      return [key, ['target', 'source', 'dataset', 'exceptions'].includes(key) ? (names.get(value) ?? value) : value];
    }),
  ) as T;

export const dtpRenamed = (dtp: Dtp, names: Names): Dtp => ({
  ...dtp,
  datasets:
    dtp.datasets &&
    Object.fromEntries(Object.entries(dtp.datasets).map(([name, settings]) => [names.get(name) ?? name, settings])),
  operations: dtp.operations.map((operation) => settingsRenamed(operation, names)),
});

/** Returns the name that it got. */
export function renameDataset(draft: Manifest, from: string, wanted: string): string {
  const dataset = requireDataset(draft, from);
  refuseIfLog(from);
  if (!wanted.trim()) throw new Refusal('settings', 'A dataset needs a name.');
  dataset.name = freeDatasetName({ datasets: draft.datasets.filter((other) => other !== dataset) }, wanted.trim());
  const names = new Map([[from, dataset.name]]);
  for (const saved of draft.dtps) saved.dtp = dtpRenamed(saved.dtp, names);
  for (const test of draft.tests) test.settings &&= settingsRenamed(test.settings, names);
  renameInKeyRegistry(draft.ledger, from, dataset.name);
  return dataset.name;
}
