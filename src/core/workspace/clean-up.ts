import { Refusal } from '../base/problem';
import { type Dataset, lastLoaded, type Manifest, newest, type Run, readsVersion, requireDataset } from './manifest';
import { startOf } from './starts';

function refuseIfSigned({ runs }: Manifest, what: string, versionIds: string[]): void {
  const signed = runs.find((run) => run.signed && versionIds.some((id) => readsVersion(run, id)));
  if (signed) throw new Refusal('settings', `${what} stays, since run ${signed.number} read it and is signed off.`);
}

export function deleteVersions(draft: Manifest, name: string, numbers: number[]): void {
  const dataset = requireDataset(draft, name);
  for (const { id, number } of dataset.versions)
    if (numbers.includes(number)) refuseIfSigned(draft, `Version ${number} of ${name}`, [id]);
  dataset.versions = dataset.versions.filter(({ number }) => !numbers.includes(number));
  if (dataset.versions.length === 0)
    throw new Refusal('settings', `${name} would have no version left. Delete the dataset itself.`);
}

export function deleteDataset(draft: Manifest, name: string): void {
  const dataset = requireDataset(draft, name);
  refuseIfSigned(
    draft,
    name,
    dataset.versions.map(({ id }) => id),
  );
  draft.datasets.splice(draft.datasets.indexOf(dataset), 1);
}

export function deleteRuns(draft: Manifest, numbers: number[]): void {
  for (const { number, signed, baseline = 0 } of draft.runs) {
    if (signed && numbers.includes(number)) throw new Refusal('settings', `Run ${number} is signed off, so it stays.`);
    if (signed && numbers.includes(baseline) && draft.runs.some((run) => run.number === baseline))
      throw new Refusal(
        'settings',
        `Run ${baseline} stays, since run ${number} is compared with it and is signed off.`,
      );
  }
  draft.runs = draft.runs.filter(({ number }) => !numbers.includes(number));
}

/** Deletes a DTP. Its runs are kept, with their reports. */
export function deleteDtp(draft: Manifest, id: string): void {
  draft.dtps = draft.dtps.filter((saved) => saved.id !== id);
}

/**
 * Keeps each DTP's latest runs and the signed ones, with what they read and the runs that they are compared with, and
 * the versions that the next run of any DTP needs. Everything else is deleted, and the undo history is cleared.
 */
export function cleanUp(draft: Manifest, keepRuns: number): void {
  const laterRuns = (run: Run) => draft.runs.filter(({ dtpId, number }) => dtpId === run.dtpId && number > run.number);
  const kept = draft.runs.filter((run) => run.signed || laterRuns(run).length < keepRuns);
  draft.runs = draft.runs.filter((run) => kept.some((other) => other === run || other.baseline === run.number));
  const needed = (dataset: Dataset) => [
    newest(dataset),
    lastLoaded(dataset),
    ...draft.dtps.map((saved) => startOf(draft, dataset, saved)),
    ...dataset.versions.filter(({ id }) => draft.runs.some((run) => readsVersion(run, id))),
  ];
  for (const dataset of draft.datasets) {
    const own = needed(dataset);
    dataset.versions = dataset.versions.filter((version) => own.includes(version));
  }
  draft.history = [];
}
