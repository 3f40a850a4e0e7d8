import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { looseName } from '../base/words';
import { fullLoad } from '../operations/references/full-load';
import { usesOf } from '../operations/registry';
import { type DatabaseQuery, fetchTable } from '../query/databases';
import { readDataset } from '../query/read-dataset';
import { questionAbout } from '../reading/doubts';
import { doubtsIn } from '../reading/file-info';
import type { Upload } from '../reading/read-file';
import { mergeOptions, type ReadOptions, withMeaning } from '../reading/settings';
import type { Dtp } from '../runs/dtp';
import { refuseIfLog } from '../steps/log-name';
import { bodyId } from '../tables/body';
import { findField, type Table, userFields } from '../tables/table';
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
import { compareMembers, memberWarnings, withLostTotals } from './members';
import type { Foresight } from './read-ahead';
import { type Foreseen, readAhead } from './read-ahead';
import { fingerprint, fingerprintOfFiles, UNKNOWN_ROWS } from './sources';
import type { Workspace } from './workspace';

export type Content = Pick<Version, 'table' | 'files' | 'reading' | 'query' | 'warnings' | 'absent' | 'joined'>;

/** The first use that a DTP makes of a dataset. */
export const foreseenBy = (dtp: Dtp | undefined, dataset: string): Foreseen | undefined =>
  dtp?.operations
    .flatMap((operation) => (operation.disabled ? [] : Object.entries(usesOf(operation))))
    .find(([, use]) => use.dataset === dataset);

export async function readContent(
  workspace: Workspace,
  uploads: Upload[],
  reading: ReadOptions,
  job: Job,
  foresight: Foresight = {},
): Promise<Content> {
  const [{ services }, { isPassing }] = [workspace, foresight];
  const reader = workspace.reader(job, !isPassing);
  const needed = await readAhead(services, reader, uploads, reading, foresight, job);
  const { table, infos } = await readDataset(services, reader, uploads, reading, job, isPassing ? needed : undefined);
  return { table, files: infos, reading };
}

/** All the files of the version that a load makes, and how they are read. */
export function planLoad(within: Manifest, { dataset, reading, uploads, join }: Load) {
  const before = newestOf(within, dataset);
  const replaced = [...(join?.replaces ?? []), ...uploads.map(({ name }) => name)].map(looseName);
  const kept = join ? (before?.files ?? []).filter(({ name }) => !replaced.includes(looseName(name))) : [];
  const merged = mergeOptions(before?.reading, reading);
  // If only one file arrives for a dataset that had several, the dataset keeps its `File` field.
  const keepsFileField = (before?.files.length ?? 0) > 1 && kept.length + uploads.length === 1;
  return {
    uploads: [...kept.map(({ name, file }) => ({ name, file })), ...uploads],
    reading: keepsFileField ? { fileField: true, ...merged } : merged,
  };
}

/** A load that is read the way that a DTP reads its dataset. */
export const loadAsIn = (dtp: Dtp | undefined, load: Load): Load => ({
  ...load,
  reading: mergeOptions(dtp?.datasets?.[load.dataset]?.read, load.reading),
});

export async function mergeIntoRecords(
  { services }: Workspace,
  { ledger }: Manifest,
  name: string,
  records: Table,
  { table, files, reading: { types } }: Content,
  options: { run: number; sparesHandMade: boolean },
  job: Job,
) {
  // Doubts about which lines are rows must be settled first, since every row gets a permanent surrogate key.
  const doubt = doubtsIn(files).find(({ sparedFields }) => !sparedFields);
  if (doubt) throw questionAbout(doubt, name);
  return fullLoad(services, ledger, name, withMeaning(records, { types }), table, options, job);
}

export function sharesNoField(before: Version | undefined, { table }: Content): boolean {
  const own = userFields(before?.table ?? table).filter(({ name }) => !/^File(?: \d+)?$/.test(name));
  return own.length > 0 && !own.some(({ name }) => findField(table, name));
}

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
    const options = { run: run ?? 0, sparesHandMade: keepsLoadedRecords(current, content) };
    const { table, notes } = await mergeIntoRecords(workspace, draft, name, current.table, content, options, job);
    loaded.table = table;
    loaded.files.at(-1)?.notes.push(...notes);
  }
  const { table, query } = content;
  const rows = query && (table.remote ? UNKNOWN_ROWS : await workspace.files.sha256(bodyId(table.bodies[0])));
  job.signal.throwIfAborted();
  return addVersion(draft, name, loaded, rows ? fingerprint([rows]) : fingerprintOfFiles(content));
}

/**
 * Whether a load should keep the records that came by Load Records, though it lacks them. It should if it has no new
 * file: that is, if it is a query, or the same files again.
 */
export const keepsLoadedRecords = (current: Version, { files }: Content): boolean =>
  files.every(({ sha256 }) => current.files.some((file) => file.sha256 === sha256));

export async function loadVersion(
  workspace: Workspace,
  draft: Manifest,
  load: Load,
  job: Job,
  run?: number,
  dtp?: Dtp,
): Promise<Version> {
  const { uploads, reading } = planLoad(draft, load);
  const content = await readContent(workspace, uploads, reading, job, { foreseen: foreseenBy(dtp, load.dataset) });
  const before = lastLoaded(findDataset(draft, load.dataset));
  const members = compareMembers(before, content.files, load);
  const warnings = memberWarnings((before?.files.length ?? 0) > 1 ? members : { ...members, unchangedFiles: [] });
  const about = {
    files: withLostTotals(before, content.files),
    warnings,
    absent: members.absentFiles,
    joined: load.join && true,
  };
  return addLoaded(workspace, draft, load.dataset, { ...content, ...about }, job, run);
}

/** Loads files the way that a DTP reads them, and has it remember the user's new choices. */
export async function loadForDtp(workspace: Workspace, draft: Manifest, dtp: Dtp, load: Load, job: Job, run?: number) {
  const own = loadAsIn(dtp, load);
  const version = await loadVersion(workspace, draft, own, job, run, dtp);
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
  const stays = !newestOf(draft, dataset)?.table.ownedKeys && services.databases.executor(query.connection);
  const table = stays
    ? await stays.describe(services.files, query.query, run ? 0 : SAMPLE_ROWS, job)
    : await fetchTable(services, query, job);
  const shape = (of: Table | undefined) => JSON.stringify([of?.remote, of?.fields]);
  if (!(run && stays && shape(table) === shape(current)))
    await addLoaded(workspace, draft, dataset, { table, files: [], reading: {}, query }, job, run);
}

/** Reads a dataset's files again with new options, as a new version, and updates the DTPs that remember its options. */
export async function reread(
  workspace: Workspace,
  draft: Manifest,
  name: string,
  reading: ReadOptions,
  job: Job,
): Promise<void> {
  const before = lastLoaded(requireDataset(draft, name));
  if (!before) throw new Refusal('settings', `${name} was made by a run, so it has no file to read again.`);
  const content = await readContent(workspace, before.files, reading, job);
  const { warnings, absent, joined } = before;
  await addLoaded(workspace, draft, name, { ...content, warnings, absent, joined }, job);

  const typeOf = (of: ReadOptions, field: string) => of.types?.find((type) => type.field === field)?.as;
  const named = [...(before.reading.types ?? []), ...(reading.types ?? [])].map(({ field }) => field);
  const retyped = named.filter((field) => typeOf(before.reading, field) !== typeOf(reading, field));
  for (const saved of draft.dtps) {
    const remembered = saved.dtp.datasets?.[name];
    const answers = remembered?.read?.types?.filter(({ field }) => !named.includes(field));
    if (remembered) remembered.read = mergeOptions({ types: answers }, reading);
    // A pair's remembered `compare` was based on the old types, so it is dropped if either field was retyped.
    const forget = (_: string, value: { target?: string; source?: string; compare?: string } | null) =>
      value?.compare && retyped.some((field) => field === value.target || field === value.source)
        ? { ...value, compare: undefined }
        : value;
    if (remembered) saved.dtp.operations = JSON.parse(JSON.stringify(saved.dtp.operations, forget));
  }
}

/**
 * Has a DTP forget what it knows of a dataset. The dataset's own renames and types go too, or they would stay in force.
 */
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
