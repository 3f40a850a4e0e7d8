import { type DatabaseQuery, fetchTable, isTrino } from '../databases';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { readDataset } from '../reading/read-dataset';
import type { Upload } from '../reading/read-file';
import { mergeReadings, type Reading, withMeaning } from '../reading/settings';
import { fullLoad } from '../references/full-load';
import { refuseIfLog } from '../references/log-name';
import type { Table } from '../tables/table';
import { remoteTable } from '../trino/tables';
import { looseName } from '../words';
import type { Dtp } from './dtp';
import {
  addVersion,
  findDataset,
  type Load,
  lastLoaded,
  type Manifest,
  newestOf,
  requireDataset,
  requireVersion,
  type Version,
} from './manifest';
import { compareMembers, memberWarnings } from './members';
import { fingerprint, fingerprintOfFiles, UNKNOWN_ROWS } from './sources';
import type { Workspace } from './workspace';

export type Content = Pick<Version, 'table' | 'files' | 'reading' | 'query' | 'warnings' | 'absent' | 'joined'>;

export async function readContent(
  workspace: Workspace,
  uploads: Upload[],
  reading: Reading,
  job: Job,
): Promise<Content> {
  const read = (upload: Upload, layout: Reading) => workspace.read(upload, layout, job);
  const { table, accounts } = await readDataset(workspace.services, read, uploads, reading, job);
  return { table, files: accounts, reading };
}

/** All the files of the version that a load makes, and how they are read. */
export function planLoad(within: Manifest, { dataset, reading, uploads, join }: Load) {
  const before = newestOf(within, dataset);
  const replaced = [...(join?.replaces ?? []), ...uploads.map(({ name }) => name)].map(looseName);
  const kept = join ? (before?.files ?? []).filter(({ name }) => !replaced.includes(looseName(name))) : [];
  const merged = mergeReadings(before?.reading, reading);
  // In a month when only one of several files has come, the dataset keeps its fields.
  const keepsFileField = (before?.files.length ?? 0) > 1 && kept.length + uploads.length === 1;
  return {
    uploads: [...kept.map(({ name, file }) => ({ name, file })), ...uploads],
    reading: keepsFileField ? { fileField: true, ...merged } : merged,
  };
}

/** A load that is read the way that a DTP reads its dataset. */
export const loadAsIn = (dtp: Dtp | undefined, load: Load): Load => ({
  ...load,
  reading: mergeReadings(dtp?.datasets?.[load.dataset]?.read, load.reading),
});

export const mergeIntoRecords = (
  { services }: Workspace,
  { ledger }: Manifest,
  name: string,
  records: Table,
  { table, reading: { types } }: Content,
  options: { run: number; sparesHandMade: boolean },
  job: Job,
) => fullLoad(services, ledger, name, withMeaning(records, { types }), table, options, job);

/** New files replace a dataset, unless it owns surrogate keys: then they are a full load. */
export async function addLoaded(
  workspace: Workspace,
  draft: Manifest,
  name: string,
  content: Content,
  job: Job,
  run?: number,
): Promise<Version> {
  refuseIfLog(name);
  const current = newestOf(draft, name);
  const loaded = { ...content, loaded: true, run, descendsFrom: [], sources: {} };
  if (current?.table.ownedKeys) {
    const options = { run: run ?? 0, sparesHandMade: sparesHandMade(current, content) };
    const { table, notes } = await mergeIntoRecords(workspace, draft, name, current.table, content, options, job);
    loaded.table = table;
    loaded.files.at(-1)?.notes.push(...notes);
  }
  const { table, query } = content;
  const rows = query && (table.remote ? UNKNOWN_ROWS : await workspace.files.sha256(table.bodies[0].file));
  job.signal.throwIfAborted();
  return addVersion(draft, name, loaded, rows ? fingerprint([rows]) : fingerprintOfFiles(content));
}

/** Only a new file says that the records which it lacks are gone. The same files again, or a query, do not. */
export const sparesHandMade = (current: Version, { files }: Content): boolean =>
  files.every(({ sha256 }) => current.files.some((file) => file.sha256 === sha256));

export async function loadVersion(
  workspace: Workspace,
  draft: Manifest,
  load: Load,
  job: Job,
  run?: number,
): Promise<Version> {
  const { uploads, reading } = planLoad(draft, load);
  const content = await readContent(workspace, uploads, reading, job);
  const before = lastLoaded(findDataset(draft, load.dataset));
  const members = compareMembers(before, content.files, load);
  const warnings = memberWarnings((before?.files.length ?? 0) > 1 ? members : { ...members, unchangedFiles: [] });
  const about = { warnings, absent: members.absentFiles, joined: load.join && true };
  return addLoaded(workspace, draft, load.dataset, { ...content, ...about }, job, run);
}

/** Loads files the way that a DTP reads them, and has it remember the user's new choices. */
export async function loadForDtp(workspace: Workspace, draft: Manifest, dtp: Dtp, load: Load, job: Job, run?: number) {
  const own = loadAsIn(dtp, load);
  const version = await loadVersion(workspace, draft, own, job, run);
  if (Object.keys(load.reading ?? {}).length > 0)
    dtp.datasets = { ...dtp.datasets, [load.dataset]: { ...dtp.datasets?.[load.dataset], read: own.reading } };
  return version;
}

const SAMPLE_ROWS = 1000;

export async function loadQuery(
  workspace: Workspace,
  draft: Manifest,
  dataset: string,
  query: DatabaseQuery,
  job: Job,
  run?: number,
): Promise<void> {
  const { services } = workspace;
  const current = lastLoaded(findDataset(draft, dataset))?.table;
  // A dataset that owns surrogate keys needs every row for its full load.
  const stays = isTrino(services.databases, query.connection) && !newestOf(draft, dataset)?.table.ownedKeys;
  const table = stays
    ? await remoteTable(services, query, run ? 0 : SAMPLE_ROWS, job)
    : await fetchTable(services, query, job);
  const shape = (of: Table | undefined) => JSON.stringify([of?.remote, of?.fields]);
  if (!(run && stays && shape(table) === shape(current)))
    await addLoaded(workspace, draft, dataset, { table, files: [], reading: {}, query }, job, run);
}

/** Reads a dataset's files again as a new version, and tells the DTPs that remember it. */
export async function reread(
  workspace: Workspace,
  draft: Manifest,
  name: string,
  reading: Reading,
  job: Job,
): Promise<void> {
  const before = lastLoaded(requireDataset(draft, name));
  if (!before) throw new Refusal('settings', `${name} was made by a run, so it has no file to read again.`);
  const content = await readContent(workspace, before.files, reading, job);
  const { warnings, absent, joined } = before;
  await addLoaded(workspace, draft, name, { ...content, warnings, absent, joined }, job);

  const typeOf = (of: Reading, field: string) => of.types?.find((type) => type.field === field)?.as;
  const named = [...(before.reading.types ?? []), ...(reading.types ?? [])].map(({ field }) => field);
  const retyped = named.filter((field) => typeOf(before.reading, field) !== typeOf(reading, field));
  for (const saved of draft.dtps) {
    const remembered = saved.dtp.datasets?.[name];
    const answers = remembered?.read?.types?.filter(({ field }) => !named.includes(field));
    if (remembered) remembered.read = mergeReadings({ types: answers }, reading);
    // How a pair compares was learnt from the old types.
    const forget = (_: string, value: { target?: string; source?: string; compare?: string } | null) =>
      value?.compare && retyped.some((field) => field === value.target || field === value.source)
        ? { ...value, compare: undefined }
        : value;
    if (remembered) saved.dtp.operations = JSON.parse(JSON.stringify(saved.dtp.operations, forget));
  }
}

/** Has a DTP forget what it knows of a dataset. The dataset's own renames and types go too, or they would stay in force. */
export async function forgetDataset(workspace: Workspace, draft: Manifest, dtp: Dtp, name: string, job: Job) {
  const { rename, types, ...rest } = lastLoaded(findDataset(draft, name))?.reading ?? {};
  if (rename || types) await reread(workspace, draft, name, rest, job);
  dtp.datasets = { ...dtp.datasets, [name]: { ...dtp.datasets?.[name], read: undefined, fields: undefined } };
}

/** Makes a copy of a version the newest. The files that it was worked out from come back with it. */
export function restoreVersion(draft: Manifest, name: string, number: number): void {
  refuseIfLog(name);
  const [dataset, version] = [requireDataset(draft, name), requireVersion(draft, name, number)];
  const isBase = (other?: Version) => other?.loaded && other.sources[dataset.id] === version.sources[dataset.id];
  const base = version.loaded || isBase(lastLoaded(dataset)) ? undefined : dataset.versions.findLast(isBase);
  for (const each of [base ?? [], version].flat()) addVersion(draft, name, { ...each, restored: each.number });
}
