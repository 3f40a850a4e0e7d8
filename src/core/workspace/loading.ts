import { type DatabaseQuery, fetchTable, isTrino } from '../databases';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { readDataset } from '../reading/read-dataset';
import type { Upload } from '../reading/read-file';
import { mergeReadings, type Reading, withMeaning } from '../reading/settings';
import { fullLoad } from '../references/full-load';
import { LOG, refuseIfLog } from '../references/log-name';
import type { Table } from '../tables/table';
import { remoteTable } from '../trino/tables';
import { freeName, looseName } from '../words';
import type { Dtp } from './dtp';
import { addVersion, type Dataset, type Manifest, newest, requireDataset, type Version } from './manifest';
import { compareMembers, memberWarnings } from './members';
import type { Workspace } from './workspace';

/** Files to become a dataset's next version. */
export interface Load {
  dataset: string;
  uploads: Upload[];
  /** On top of how the dataset's last files were read. */
  reading?: Reading;
}

export type Content = Pick<Version, 'table' | 'files' | 'reading' | 'query' | 'warnings'>;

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

/** Dataset names are keys in DTP files, so those that every JavaScript object has are not used. */
export const freeDatasetName = ({ datasets }: Manifest, wanted: string): string =>
  freeName(
    wanted,
    (name) =>
      name in {} ||
      name.toUpperCase() === LOG ||
      datasets.some((dataset) => looseName(dataset.name) === looseName(name)),
  );

export function readingFor({ datasets }: Manifest, { dataset, reading, uploads }: Load): Reading {
  const existing = datasets.find(({ name }) => name === dataset);
  const merged = mergeReadings(existing && newest(existing).reading, reading);
  // In a month when only one of several files has come, the dataset keeps its fields.
  return existing && newest(existing).files.length > 1 && uploads.length === 1
    ? { fileField: true, ...merged }
    : merged;
}

/** New files replace a dataset, unless it owns surrogate keys: then they are a full load. */
async function addLoaded(
  workspace: Workspace,
  draft: Manifest,
  name: string,
  content: Content,
  job: Job,
  run?: number,
): Promise<void> {
  refuseIfLog(name);
  const current = draft.datasets.find((dataset) => dataset.name === name)?.versions.at(-1)?.table;
  const loaded = { ...content, loaded: true, run, descendsFrom: [] };
  if (current?.ownedKeys) {
    const { types } = content.reading;
    const { table, notes } = await fullLoad(
      workspace.services,
      draft.ledger,
      name,
      withMeaning(current, { types }),
      content.table,
      run ?? 0,
      job,
    );
    loaded.table = table;
    loaded.files[0]?.notes.push(...notes);
  }
  job.signal.throwIfAborted();
  addVersion(draft, name, loaded);
}

export async function loadVersion(
  workspace: Workspace,
  draft: Manifest,
  load: Load,
  job: Job,
  run?: number,
): Promise<void> {
  const content = await readContent(workspace, load.uploads, readingFor(draft, load), job);
  const before = draft.datasets.find(({ name }) => name === load.dataset)?.versions.at(-1)?.files ?? [];
  const warnings = before.length > 1 ? memberWarnings(compareMembers(before, content.files)) : [];
  await addLoaded(workspace, draft, load.dataset, { ...content, warnings }, job, run);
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
  const current = draft.datasets.find(({ name }) => name === dataset)?.versions.findLast(({ loaded }) => loaded)?.table;
  // A dataset that owns surrogate keys needs every row for its full load.
  const stays =
    isTrino(services.databases, query.connection) &&
    !draft.datasets.find(({ name }) => name === dataset)?.versions.at(-1)?.table.ownedKeys;
  const table = stays
    ? await remoteTable(services, query, run ? 0 : SAMPLE_ROWS, job)
    : await fetchTable(services, query, job);
  const shape = (of: Table | undefined) => JSON.stringify([of?.remote, of?.fields]);
  if (!(run && stays && shape(table) === shape(current)))
    await addLoaded(workspace, draft, dataset, { table, files: [], reading: {}, query }, job, run);
}

/** The query behind a dataset: the DTP's own, or the one that it was last loaded from. */
export function queryFor({ datasets }: Manifest, dtp: Dtp, name: string): DatabaseQuery | undefined {
  const { connection, query, files } = dtp.datasets?.[name] ?? {};
  if (connection !== undefined || query !== undefined) return { connection: connection ?? '', query: query ?? '' };
  return files
    ? undefined
    : datasets.find((dataset) => dataset.name === name)?.versions.findLast(({ loaded }) => loaded)?.query;
}

/** The version whose files a change of reading applies to. */
function lastLoaded(dataset: Dataset): Version {
  const found = dataset.versions.findLast(({ loaded }) => loaded);
  if (!found) throw new Refusal('settings', `${dataset.name} was made by a run, so it has no file to read again.`);
  return found;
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
  await addLoaded(workspace, draft, name, await readContent(workspace, before.files, reading, job), job);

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
