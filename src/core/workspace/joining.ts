import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { freeName } from '../base/words';
import { mergeOptions, type ReadOptions } from '../reading/settings';
import { datasetsOfTest } from '../runs/test';
import { inputsOf } from './dtps';
import { loadVersion } from './loading';
import { lastLoaded, type Manifest, requireDataset } from './manifest';
import { freeDatasetName } from './renaming';
import type { Workspace } from './workspace';

/** What the datasets' names start with, such as `Ledger` for `Ledger DE` and `Ledger FR`. */
export function sharedName([first = '', ...others]: string[]): string {
  const shared = [...first].filter((_, at) => others.every((other) => other.startsWith(first.slice(0, at + 1))));
  return shared.join('').replace(/[\s\p{P}\d]+$/u, '') || 'Combined files';
}

/**
 * Merges the read options of several files. Those that all share apply to the dataset, and the rest are kept for each
 * file. A field that is text in one file is text in all.
 */
function joinOptions(members: { file: string; read: ReadOptions }[]): ReadOptions {
  const inAll = (has: (read: ReadOptions) => unknown) =>
    members.every(({ read }) => JSON.stringify(has(read)) === JSON.stringify(has(members[0]?.read ?? {})));
  const types = members
    .flatMap(({ read }) => read.types ?? [])
    .filter(({ field, as }) => as === 'text' || inAll((read) => read.types?.find((type) => type.field === field)));
  const common = Object.entries(members[0]?.read ?? {}).filter(([key]) =>
    inAll((read) => read[key as keyof ReadOptions]),
  );
  const shared: ReadOptions = {
    ...Object.fromEntries(common),
    types: [...new Map(types.map((type) => [type.field, type])).values()],
  };
  const files = members.flatMap(({ file, read }) => {
    const own = Object.entries(read).filter(([key]) => !common.some(([other]) => other === key));
    return own.length ? { file, read: Object.fromEntries(own) } : [];
  });
  return mergeOptions(shared, { files: files.length ? files : undefined });
}

/** The load that makes one dataset of several. They leave `draft`, but for those that a DTP, a test or a run needs. */
export function planJoin(draft: Manifest, names: string[]) {
  const taken: string[] = [];
  const members = names.flatMap((name) => {
    const { files = [], reading = {} } = lastLoaded(requireDataset(draft, name)) ?? {};
    if (files.length === 0) throw new Refusal('settings', `${name} has no file, so use Combine Datasets for it.`);
    const { files: own, fileField, ...shared } = reading;
    return files.map(({ name: given, file }) => {
      taken.push(freeName(given, (candidate) => taken.includes(candidate)));
      const read = mergeOptions(shared, own?.find((each) => each.file === given)?.read);
      return { upload: { name: taken.at(-1) as string, file }, read };
    });
  });
  const needed = [...draft.dtps.flatMap(({ dtp }) => inputsOf(dtp)), ...draft.tests.flatMap(datasetsOfTest)];
  const isRead = (id: string) => draft.runs.some((run) => run.datasets.some((each) => each.id === id));
  draft.datasets = draft.datasets.filter(
    ({ id, name }) => !names.includes(name) || needed.includes(name) || isRead(id),
  );
  const dataset = freeDatasetName(draft, sharedName(names));
  const reading = joinOptions(members.map(({ upload, read }) => ({ file: upload.name, read })));
  return { dataset, uploads: members.map(({ upload }) => upload), reading };
}

/** Makes one dataset of several, and returns its name. */
export async function joinDatasets(workspace: Workspace, draft: Manifest, names: string[], job: Job) {
  const load = planJoin(draft, names);
  await loadVersion(workspace, draft, load, job);
  return load.dataset;
}
