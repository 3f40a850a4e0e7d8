import { z } from 'zod';
import { databaseQuery } from '../databases';
import { test } from '../expectations/test';
import { Refusal } from '../problem';
import { account } from '../reading/account';
import { reading } from '../reading/settings';
import { emptyLedger, ledger } from '../references/ledger';
import { signOff, status } from '../runs/audit';
import { type FileId, fileId } from '../store';
import { table, tableFiles } from '../tables/table';
import { list, quoted } from '../words';
import { dtp } from './dtp';
import { checkFormat, FORMAT } from './format';

const version = z.object({
  number: z.number(),
  created: z.string(),
  table,
  /** The files that its rows were loaded from, and the user's choices on reading them. */
  files: z.array(account),
  reading,
  /** Members that were absent or unchanged, beside the files before. */
  warnings: z.array(z.string()).optional(),
  /** In place of files: the query that each run refreshes it from. */
  query: databaseQuery.optional(),
  /** Whether it is those files as read, rather than the result of a run. */
  loaded: z.boolean(),
  /** The run that added it, and whose undo takes it away. */
  run: z.number().optional(),
  /** The version that was the newest before it. */
  previous: z.number().optional(),
  /** Ids of the DTPs whose changes it descends from. */
  descendsFrom: z.array(z.string()),
  /** Signed runs that read it. It stays for as long as they do. */
  signedIn: z.array(z.object({ run: z.number(), dataset: z.string() })).optional(),
});
export type Version = z.infer<typeof version>;

const dataset = z.object({ name: z.string(), versions: z.array(version).min(1), nextVersion: z.number() });
export type Dataset = z.infer<typeof dataset>;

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
  undone: z.boolean().optional(),
  signed: signOff.optional(),
  audit: fileId,
  files: z.array(fileId),
});
export type Run = z.infer<typeof run>;

const manifest = z.object({
  format: z.literal(FORMAT),
  datasets: z.array(dataset),
  dtps: z.array(z.object({ id: z.string(), dtp })),
  runs: z.array(run),
  nextRun: z.number(),
  ledger,
  tests: z.array(test).default([]),
});
/** The whole workspace. It points at immutable files, and replacing it is the only commit. */
export type Manifest = z.infer<typeof manifest>;
export type SavedDtp = Manifest['dtps'][number];

export function parseManifest(what: string, text: string | undefined): Manifest {
  if (text === undefined)
    return {
      format: FORMAT,
      datasets: [],
      dtps: [],
      runs: [],
      tests: [],
      nextRun: 1,
      ledger: emptyLedger(),
    };
  const damaged = (detail: string) =>
    new Refusal('storage', `${what} is damaged and cannot be opened. It was left untouched.`, { detail });
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw damaged(String(error));
  }
  checkFormat(what, stored);
  const parsed = manifest.safeParse(stored);
  if (!parsed.success) throw damaged(z.prettifyError(parsed.error));
  return parsed.data;
}

export const versionFiles = (of: Pick<Version, 'table' | 'files'>): FileId[] => [
  ...tableFiles(of.table),
  ...of.files.map(({ file }) => file),
];

export const manifestFiles = ({ datasets, runs }: Manifest): Set<FileId> =>
  new Set([
    ...datasets.flatMap(({ versions }) => versions.flatMap(versionFiles)),
    ...runs.flatMap(({ audit, files }) => [audit, ...files]),
  ]);

export const newest = ({ versions }: Dataset): Version => versions.at(-1) as Version;

/** A DTP never eats its own output: it starts from the newest version that does not descend from its changes. */
export const startingVersion = ({ versions }: Dataset, dtpId: string): Version | undefined =>
  versions.findLast(({ descendsFrom }) => !descendsFrom.includes(dtpId));

export function addVersion(
  into: Manifest,
  name: string,
  content: Omit<Version, 'number' | 'created' | 'previous'>,
): Version {
  let owner = into.datasets.find((candidate) => candidate.name === name);
  if (!owner) {
    owner = { name, versions: [], nextVersion: 1 };
    into.datasets.push(owner);
  }
  const added = {
    ...content,
    signedIn: undefined,
    number: owner.nextVersion++,
    created: new Date().toISOString(),
    previous: owner.versions.at(-1)?.number,
  };
  owner.versions.push(added);
  return added;
}

export function requireDataset({ datasets }: Manifest, name: string): Dataset {
  const found = datasets.find((candidate) => candidate.name === name);
  if (found) return found;
  throw new Refusal(
    'settings',
    `There is no dataset ${quoted(name)}. The workspace has ${list(datasets.map((d) => quoted(d.name))) || 'none'}.`,
  );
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
