import { Refusal } from '../problem';
import { type Dataset, type Manifest, newest, requireDataset, startingVersion } from './manifest';

/** Versions that are not the newest, the last one loaded, where a DTP would start, or what a signed run read. */
export function spareVersions({ dtps }: Manifest, dataset: Dataset): number[] {
  const needed = [
    newest(dataset),
    dataset.versions.findLast(({ loaded }) => loaded),
    ...dtps.map(({ id }) => startingVersion(dataset, id)),
  ];
  return dataset.versions
    .filter((version) => !needed.includes(version) && !version.signedIn)
    .map(({ number }) => number);
}

export function deleteVersions(draft: Manifest, name: string, numbers: number[]): void {
  const dataset = requireDataset(draft, name);
  const spare = spareVersions(draft, dataset);
  const needed = numbers.find((number) => !spare.includes(number));
  if (needed !== undefined)
    throw new Refusal(
      'settings',
      `Version ${needed} of ${name} is the newest, or a DTP or a signed run needs it, so it stays.`,
    );
  dataset.versions = dataset.versions.filter(({ number }) => !numbers.includes(number));
}

export function deleteDataset(draft: Manifest, name: string): void {
  const dataset = requireDataset(draft, name);
  const [signed] = dataset.versions.flatMap(({ signedIn = [] }) => signedIn);
  if (signed) throw new Refusal('settings', `${name} stays, since run ${signed.run} read it and is signed off.`);
  draft.datasets.splice(draft.datasets.indexOf(dataset), 1);
}

export function deleteRuns(draft: Manifest, numbers: number[]): void {
  const signed = draft.runs.find((run) => run.signed && numbers.includes(run.number));
  if (signed) throw new Refusal('settings', `Run ${signed.number} is signed off, so it stays.`);
  draft.runs = draft.runs.filter(({ number }) => !numbers.includes(number));
}

/** Each DTP's latest runs, and signed ones, stay. */
export const oldRuns = ({ runs }: Manifest, keep: number): number[] =>
  runs
    .filter(
      (run) =>
        !run.signed && runs.filter((later) => later.dtpId === run.dtpId && later.number > run.number).length >= keep,
    )
    .map(({ number }) => number);
