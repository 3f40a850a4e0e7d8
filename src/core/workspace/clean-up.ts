import { Refusal } from '../problem';
import { type Dataset, type Manifest, newest, requireDataset, startingVersion } from './manifest';

/** Versions that are not the newest, the last one loaded, or where a DTP would start. */
export function spareVersions({ dtps }: Manifest, dataset: Dataset): number[] {
  const needed = [
    newest(dataset),
    dataset.versions.findLast(({ loaded }) => loaded),
    ...dtps.map(({ id }) => startingVersion(dataset, id)),
  ];
  return dataset.versions.filter((version) => !needed.includes(version)).map(({ number }) => number);
}

export function deleteVersions(draft: Manifest, name: string, numbers: number[]): void {
  const dataset = requireDataset(draft, name);
  const spare = spareVersions(draft, dataset);
  const needed = numbers.find((number) => !spare.includes(number));
  if (needed !== undefined)
    throw new Refusal('settings', `Version ${needed} of ${name} is the newest, or a DTP starts from it, so it stays.`);
  dataset.versions = dataset.versions.filter(({ number }) => !numbers.includes(number));
}

export function deleteRuns(draft: Manifest, numbers: number[]): void {
  draft.runs = draft.runs.filter(({ number }) => !numbers.includes(number));
}

/** Each DTP's latest runs, and so its latest reports, stay. */
export const oldRuns = ({ runs }: Manifest, keep: number): number[] =>
  runs
    .filter((run) => runs.filter((later) => later.dtpId === run.dtpId && later.number > run.number).length >= keep)
    .map(({ number }) => number);
