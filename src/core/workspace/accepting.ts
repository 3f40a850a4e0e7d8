import { z } from 'zod';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { dataSheet, writeExport } from '../reports/download';
import { keyFieldsOf } from '../reports/findings';
import { exceptionFields } from '../review/settings';
import { type Anomalies, groupByKey, readRowList } from '../runs/anomalies';
import type { Audit } from '../runs/audit';
import { readRows } from '../tables/rows';
import { type Cell, findName, only } from '../tables/table';
import { freeDatasetName, readContent } from './loading';
import { addVersion, type Manifest, requireDtp, requireRun, requireVersion } from './manifest';
import type { Workspace } from './workspace';

export interface Acceptance {
  /** Positions among the keys, commonest first. Absent means all of them. */
  keys?: number[];
  reason: string;
  name: string;
  expires?: string;
}

async function contentOf({ store }: Workspace, draft: Manifest, name: string) {
  const { table } = requireVersion(draft, name);
  const sheet = await dataSheet(store, table);
  return { fields: sheet.fields, rows: (await sheet.read(0, sheet.length)) as Cell[][] };
}

/** Exceptions are saved as a CSV file that is then loaded, so they are a dataset like any other. */
async function saveExceptions(
  workspace: Workspace,
  draft: Manifest,
  name: string,
  fields: string[],
  rows: Cell[][],
  job: Job,
) {
  const sheet = {
    about: [],
    fields,
    length: rows.length,
    read: async (from: number, to: number) => rows.slice(from, to),
  };
  const upload = await writeExport(workspace.store, name, sheet, ',', 'csv', job);
  const { types } = draft.datasets.find((dataset) => dataset.name === name)?.versions.at(-1)?.reading ?? {};
  const content = await readContent(workspace, [upload], types ? { types } : {}, job);
  if (content.table.rowCount !== rows.length) throw new Error('The exceptions did not read back whole.');
  addVersion(draft, name, { ...content, loaded: true, descendsFrom: [] });
}

/** The saved DTP's operation that an audit's entry stands for, even if operations were added before it since. */
function operationOf(draft: Manifest, audit: Audit, index: number) {
  const { dtp } = requireDtp(draft, requireRun(draft, audit.run as number).dtpId);
  const ran = audit.operations.find((step) => step.index === index)?.settings;
  const shape = (settings: object | undefined) =>
    JSON.stringify(settings, (key, value) => (key === 'exceptions' ? undefined : value));
  const operation = [dtp.operations[index], ...dtp.operations].find((step) => shape(step) === shape(ran));
  if (!operation)
    throw new Refusal(
      'settings',
      'This operation has changed since that run. Run the DTP again, and accept the keys there.',
    );
  const { operation: kind } = operation;
  if (kind === 'check-missing-keys' || kind === 'delete-missing-keys' || kind === 'check-multiple-keys')
    return operation;
  throw new Refusal('settings', 'This operation takes no exceptions.');
}

export async function acceptKeys(
  workspace: Workspace,
  draft: Manifest,
  audit: Audit,
  index: number,
  found: Anomalies,
  { keys, reason, name, expires }: Acceptance,
  job: Job,
): Promise<string> {
  if (!reason.trim() || !name.trim()) throw new Refusal('settings', 'An exception needs a reason and a name.');
  if (expires && !z.iso.date().safeParse(expires).success)
    throw new Refusal('settings', 'The expiry must be a date such as 2026-12-31.');
  if (found.keyFields.length === 0)
    throw new Refusal('settings', 'This check has no key to accept. Add a Matching Fields pair.');
  const operation = operationOf(draft, audit, index);
  const dataset = operation.exceptions || freeDatasetName(draft, `${found.dataset} exceptions`);
  operation.exceptions = dataset;

  const list = await readRowList(workspace.store, found);
  const chosen = keys && new Set(keys);
  const firsts = groupByKey(list).flatMap(({ at }, place) =>
    chosen?.has(place) === false ? [] : [list.rows[at] as number],
  );
  const keyFields = keyFieldsOf(found);
  const nulls: string[][] = [];
  for (const field of keyFields) nulls.push((await workspace.services.profiler.profile(found.table, field, job)).nulls);
  const accepted = (await readRows(workspace.store, only(found.table, keyFields), firsts)).map(({ cells }) =>
    cells.map((cell, at) => (cell !== null && nulls[at]?.includes(cell) ? null : cell)),
  );

  const own = [...found.keyFields, ...Object.values(exceptionFields(found.keyFields))];
  const before = draft.datasets.some((known) => known.name === dataset)
    ? await contentOf(workspace, draft, dataset)
    : { fields: [], rows: [] };
  const fields = [...before.fields, ...own.filter((field) => findName(before.fields, field) === undefined)];
  const places = own.map((field) => fields.indexOf(findName(fields, field) as string));
  const fresh = new Set(accepted.map((key) => JSON.stringify(key)));
  const isRenewed = (row: Cell[]) =>
    fresh.has(JSON.stringify(keyFields.map((_, at) => row[places[at] as number] ?? null)));
  const details = [reason.trim(), name.trim(), new Date().toISOString().slice(0, 10), expires || null];
  const rows = [
    ...before.rows.filter((row) => !isRenewed(row)).map((row) => fields.map((_, at) => row[at] ?? null)),
    ...accepted.map((key) => fields.map((_, at) => [...key, ...details][places.indexOf(at)] ?? null)),
  ];
  await saveExceptions(workspace, draft, dataset, fields, rows, job);
  return dataset;
}

export async function withdrawExceptions(
  workspace: Workspace,
  draft: Manifest,
  dataset: string,
  positions: number[],
  job: Job,
): Promise<void> {
  const { fields, rows } = await contentOf(workspace, draft, dataset);
  const gone = new Set(positions);
  await saveExceptions(
    workspace,
    draft,
    dataset,
    fields,
    rows.filter((_, at) => !gone.has(at)),
    job,
  );
}
