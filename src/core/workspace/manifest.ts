// What a workspace holds. Datasets, their versions, DTPs and operations have ids, which never change. A DTP names
// its datasets, as its file does, and whatever else refers to something uses the id.
import { z } from 'zod';
import { Refusal } from '../base/problem';
import { type FileId, fileId, newId } from '../base/store';
import { list, quoted } from '../base/words';
import { databaseQuery } from '../query/databases';
import { fileInfo } from '../reading/file-info';
import { readOptions } from '../reading/settings';
import { signOff, status } from '../runs/audit';
import { dtp } from '../runs/dtp';
import { test } from '../runs/test';
import { emptyKeyRegistry, keyRegistry } from '../steps/key-registry';
import { table, tableFiles } from '../tables/table';
import { WORKSPACE_FORMAT } from './format';

/** What something was worked out from: for each dataset by its id, a `fingerprint` of the files that it then had. */
const sources = z.record(z.string(), z.string());
export type Sources = z.infer<typeof sources>;

const version = z.object({
  id: z.string(),
  number: z.number(),
  created: z.string(),
  table,
  /** The files that its rows were loaded from, and the user's choices on reading them. */
  files: z.array(fileInfo),
  reading: readOptions,
  /** Warnings on how its files compare with the previous ones, such as a file that is absent or unchanged. */
  warnings: z.array(z.string()).optional(),
  /** The earlier files that have no successor among its own. */
  absent: z.array(z.string()).optional(),
  /** Set if its new files were added to the earlier ones, rather than replacing them. It is then of the same month. */
  joined: z.boolean().optional(),
  /** In place of files: the query that each run refreshes it from. */
  query: databaseQuery.optional(),
  /** Whether it is those files as read, rather than the result of a run. */
  loaded: z.boolean(),
  /** The run that added it. */
  run: z.number().optional(),
  /** The id of the DTP whose result it is. */
  madeBy: z.string().optional(),
  /** The number of the version that it is a copy of. */
  restored: z.number().optional(),
  /** The version that was the newest before it. */
  previous: z.number().optional(),
  /** Ids of the DTPs whose changes it descends from. Empty for records that carry over from run to run. */
  descendsFrom: z.array(z.string()),
  sources,
});
export type Version = z.infer<typeof version>;

const dataset = z.object({
  id: z.string(),
  name: z.string(),
  versions: z.array(version).min(1),
  nextVersion: z.number(),
});
export type Dataset = z.infer<typeof dataset>;

/** Files to become a dataset's next version. */
const load = z.object({
  dataset: z.string(),
  uploads: z.array(z.object({ name: z.string(), file: fileId })),
  /** Read options that override those with which the dataset's last files were read. */
  reading: readOptions.optional(),
  /** Set if the uploads are added to the dataset's files. Files named in `replaces`, or named like an upload, go. */
  join: z.object({ replaces: z.array(z.string()) }).optional(),
});
export type Load = z.infer<typeof load>;

/** Enough of a run for lists and trends. The rest is in its audit, a JSON file. */
const run = z.object({
  number: z.number(),
  dtpId: z.string(),
  dtp: z.string(),
  started: z.string(),
  status,
  verdict: z.string(),
  anomalies: z.number(),
  hasReport: z.boolean(),
  /** Each dataset that it read or made: its name then, its id, and the id of the version read. */
  datasets: z.array(z.object({ name: z.string(), id: z.string(), version: z.string().optional() })),
  sources,
  /** The run that its findings are compared with. */
  baseline: z.number().optional(),
  /** For a run that did not finish: the files that came with it, kept for another try. */
  unsaved: z.array(z.object({ load, version })).optional(),
  undone: z.boolean().optional(),
  signed: signOff.optional(),
  audit: fileId,
  files: z.array(fileId),
});
export type Run = z.infer<typeof run>;

const savedDtp = z.object({
  id: z.string(),
  dtp,
  /** The current values of its parameters, where they are not the defaults. */
  values: z.record(z.string(), z.string()).optional(),
});
export type SavedDtp = z.infer<typeof savedDtp>;

/** The items of a list that a gesture touched, by their keys. One with no `before` is new. */
const changes = <Item extends z.ZodType>(item: Item) =>
  z.array(z.object({ key: z.string(), before: z.object({ at: z.number(), item }).optional() })).default([]);

/** One thing that the user did, with all that is needed to take it back. */
const gesture = z.object({
  id: z.string(),
  title: z.string(),
  time: z.string(),
  /** The run that it made. Taking the gesture back marks that as undone. */
  run: z.number().optional(),
  /** Whether it can never be taken back. */
  final: z.boolean().optional(),
  datasets: changes(dataset.omit({ versions: true })),
  versions: changes(version.extend({ dataset: z.string() })),
  dtps: changes(savedDtp),
  tests: changes(test),
  runs: changes(run),
  /** Set only for an import, so that undoing it restores the counters. No other undo lets a number be reused. */
  counters: z.object({ nextRun: z.number(), ledger: keyRegistry }).optional(),
});
export type Gesture = z.infer<typeof gesture>;

export const manifest = z.object({
  format: z.literal(WORKSPACE_FORMAT),
  datasets: z.array(dataset),
  dtps: z.array(savedDtp),
  runs: z.array(run),
  nextRun: z.number(),
  ledger: keyRegistry,
  tests: z.array(test),
  /** Oldest first. */
  history: z.array(gesture),
  /** The SHA-256 of each stored file. */
  digests: z.record(z.string(), z.string()),
});
/** The whole workspace. It points at immutable files, and replacing it is the only commit. */
export type Manifest = z.infer<typeof manifest>;

export const emptyManifest = (): Manifest => ({
  format: WORKSPACE_FORMAT,
  datasets: [],
  dtps: [],
  runs: [],
  nextRun: 1,
  ledger: emptyKeyRegistry(),
  tests: [],
  history: [],
  digests: {},
});

export const versionFiles = (of: Pick<Version, 'table' | 'files'>): FileId[] => [
  ...tableFiles(of.table),
  ...of.files.map(({ file }) => file),
];

const runFiles = ({ audit, files, unsaved = [] }: Run) => [
  audit,
  ...files,
  ...unsaved.flatMap(({ version }) => versionFiles(version)),
];

export const manifestFiles = ({
  datasets,
  runs,
  history,
}: Pick<Manifest, 'datasets' | 'runs' | 'history'>): Set<FileId> =>
  new Set([
    ...datasets.flatMap(({ versions }) => versions.flatMap(versionFiles)),
    ...runs.flatMap(runFiles),
    ...history.flatMap((done) => [
      ...done.versions.flatMap(({ before }) => (before ? versionFiles(before.item) : [])),
      ...done.runs.flatMap(({ before }) => (before ? runFiles(before.item) : [])),
    ]),
  ]);

export const newest = ({ versions }: Dataset): Version => versions.at(-1) as Version;

export const findDataset = ({ datasets }: Manifest, name: string): Dataset | undefined =>
  datasets.find((candidate) => candidate.name === name);

export const newestOf = (within: Manifest, name: string): Version | undefined =>
  findDataset(within, name)?.versions.at(-1);

/** The version that holds a dataset's latest files or query result. */
export const lastLoaded = (of: Dataset | undefined): Version | undefined =>
  of?.versions.findLast(({ loaded }) => loaded);

/** Adds the dataset too, if it is new. `fingerprint` is for a version that was loaded. */
export function addVersion(
  into: Manifest,
  name: string,
  content: Omit<Version, 'id' | 'number' | 'created' | 'previous'>,
  fingerprint?: string,
): Version {
  let owner = findDataset(into, name);
  if (!owner) {
    owner = { id: newId(), name, versions: [], nextVersion: 1 };
    into.datasets.push(owner);
  }
  const added = {
    ...content,
    id: newId(),
    number: owner.nextVersion++,
    created: new Date().toISOString(),
    previous: owner.versions.at(-1)?.number,
    sources: fingerprint === undefined ? content.sources : { [owner.id]: fingerprint },
  };
  owner.versions.push(added);
  return added;
}

export function requireDataset(within: Manifest, name: string): Dataset {
  const found = findDataset(within, name);
  if (found) return found;
  const known = list(within.datasets.map((each) => quoted(each.name))) || 'none';
  throw new Refusal('settings', `There is no dataset ${quoted(name)}. The workspace has ${known}.`);
}

function gone(what: string): never {
  throw new Refusal('settings', `${what} is not in this workspace. It may have been deleted.`);
}

export function requireVersion(within: Manifest, name: string, number?: number): Version {
  const owner = requireDataset(within, name);
  return number === undefined
    ? newest(owner)
    : (owner.versions.find((found) => found.number === number) ?? gone(`Version ${number} of ${name}`));
}

export const requireDtp = ({ dtps }: Manifest, id: string): SavedDtp =>
  dtps.find((saved) => saved.id === id) ?? gone('That DTP');
export const requireRun = ({ runs }: Manifest, number: number): Run =>
  runs.find((found) => found.number === number) ?? gone(`Run ${number}`);

/** Whether a run reached a verdict and has not been undone. */
export const hasVerdict = ({ status, undone }: Pick<Run, 'status' | 'undone'>): boolean =>
  !undone && (status === 'success' || status === 'warning');

export const readsVersion = ({ datasets }: Run, versionId: string): boolean =>
  datasets.some(({ version }) => version === versionId);

/** The version that a run read under a name, if it is still there. */
export function versionRead({ datasets }: Manifest, of: Run, name: string): Version | undefined {
  const wanted = of.datasets.find((each) => each.name === name)?.version;
  const all = [...datasets.flatMap(({ versions }) => versions), ...(of.unsaved ?? []).map(({ version }) => version)];
  return all.find(({ id }) => id === wanted);
}

/** What each dataset of a run is called now, by its name then. One that is gone keeps its name. */
export const namesNow = ({ datasets }: Manifest, of: Run): Map<string, string> =>
  new Map(of.datasets.map(({ name, id }) => [name, datasets.find((dataset) => dataset.id === id)?.name ?? name]));
