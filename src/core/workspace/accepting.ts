// Adds, limits and withdraws the exceptions by which a user accepts keys that a check found.

import { z } from 'zod';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { findName } from '../base/words';
import { type Anomalies, readRowList } from '../findings/anomalies';
import { currencyField } from '../findings/exceptions';
import { exceptionFields } from '../findings/settings';
import { keyFieldsOf } from '../findings/sheets';
import type { Operation } from '../operations/registry';
import { takesExceptions } from '../operations/registry';
import { withMeaning } from '../reading/settings';
import { dataSheet, writeExport } from '../reports/download';
import type { Audit } from '../runs/audit';
import type { Cell } from '../tables/body';
import { groupByKey } from '../tables/row-list';
import { readRows } from '../tables/rows';
import { findField, only } from '../tables/table';
import { amountText, Totals } from '../values/money';
import { addLoaded, readContent } from './loading';
import { type Manifest, namesNow, newestOf, requireDtp, requireRun, requireVersion } from './manifest';
import { freeDatasetName, settingsRenamed } from './renaming';
import type { Workspace } from './workspace';

export interface Acceptance {
  /** Positions among the keys, commonest first. Absent means all of them. */
  keys?: number[];
  reason: string;
  name: string;
  expires?: string;
  /**
   * The limit for each key in each currency. If absent, it is the key's current amount. If empty, there is no limit.
   */
  upTo?: string;
}

async function contentOf({ files }: Workspace, draft: Manifest, name: string) {
  const { table } = requireVersion(draft, name);
  const sheet = await dataSheet(files, table);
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
  const upload = await writeExport(workspace.files, name, sheet, { separator: ',' }, 'csv', job);
  const { types } = newestOf(draft, name)?.reading ?? {};
  const content = await readContent(workspace, [upload], types ? { types } : {}, job);
  if (content.table.rowCount !== rows.length) throw new Error('The exceptions did not read back whole.');
  await addLoaded(workspace, draft, name, content, job);
}

/**
 * Returns a function that writes a limit in the number format of the dataset's other limits. A limit with three decimal
 * places gets a fourth, so that its mark cannot be read as a thousands separator.
 */
async function limitWriter({ services }: Workspace, draft: Manifest, dataset: string, name: string, job: Job) {
  const stored = newestOf(draft, dataset)?.table;
  const types = draft.dtps.flatMap(({ dtp }) => dtp.datasets?.[dataset]?.read?.types ?? []);
  const table = stored && withMeaning(stored, { types });
  const field = table && findField(table, name);
  const format = field && (field.format ?? (await services.profiler.profile(table, field, job)).notation?.format);
  return (limit: string): Cell => {
    if (!/^(?:\d+(?:\.\d+)?)?$/.test(limit))
      throw new Refusal('settings', 'Write the limit as a plain number, such as 12500.00, or leave it empty for none.');
    const plain = limit.replace(/^0+(?=\d)/, '').replace(/\.\d{3}$/, '$&0');
    return (format === 'number-comma' ? plain.replace('.', ',') : plain) || null;
  };
}

/** Finds the operation of the saved DTP that an audit's entry ran. Refuses if its settings have changed since. */
function operationOf(draft: Manifest, audit: Audit, index: number) {
  const run = requireRun(draft, audit.run as number);
  const { operations } = requireDtp(draft, run.dtpId).dtp;
  const ran = settingsRenamed(audit.definition.operations[index] as Operation, namesNow(draft, run));
  const shape = ({ id, name, disabled, stopOnWarning, ...settings }: Operation) =>
    JSON.stringify(settings, (key, value) => (key === 'exceptions' || key === 'compare' ? undefined : value));
  const candidates = [operations.find(({ id }) => id === ran.id) ?? operations[index] ?? [], ...operations].flat();
  const operation = candidates.find((step) => shape(step) === shape(ran));
  if (!operation)
    throw new Refusal(
      'settings',
      'This operation has changed since that run. Run the DTP again, and accept the keys there.',
    );
  if (takesExceptions(operation)) return operation;
  throw new Refusal('settings', 'This operation takes no exceptions.');
}

export async function acceptKeys(
  workspace: Workspace,
  draft: Manifest,
  audit: Audit,
  index: number,
  found: Anomalies,
  { keys, reason, name, expires, upTo }: Acceptance,
  job: Job,
): Promise<string> {
  if (!reason.trim() || !name.trim()) throw new Refusal('settings', 'An exception needs a reason and a name.');
  if (expires && !z.iso.date().safeParse(expires).success)
    throw new Refusal('settings', 'The expiry must be a date such as 2026-12-31.');
  if (found.keyFields.length === 0)
    throw new Refusal('settings', 'This check has no key to accept. Add a Matching Fields pair.');
  const operation = operationOf(draft, audit, index);
  const dataset = operation.exceptions || freeDatasetName(draft, `${operation.target} exceptions`);
  operation.exceptions = dataset;

  const list = await readRowList(workspace.files, found);
  const chosen = keys && new Set(keys);
  const groups = groupByKey(list).filter((_, place) => chosen?.has(place) !== false);
  const firsts = groups.map(([at]) => list.rows[at] as number);
  const keyFields = keyFieldsOf(found);
  const nulls: string[][] = [];
  for (const field of keyFields) nulls.push((await workspace.services.profiler.profile(found.table, field, job)).nulls);
  const accepted = (await readRows(workspace.files, only(found.table, keyFields), firsts)).map(({ cells }) =>
    cells.map((cell, at) => (cell !== null && nulls[at]?.includes(cell) ? null : cell)),
  );

  const { upTo: limitName, ...names } = exceptionFields(found.keyFields);
  const hasCurrencies = found.amounts?.currency?.names.some(Boolean);
  const limits = [
    found.amounts ? limitName : [],
    (hasCurrencies && currencyField(found.amounts?.currency)) || [],
  ].flat();
  const own = [...new Set([...found.keyFields, ...Object.values(names), ...limits])];
  const before = draft.datasets.some((known) => known.name === dataset)
    ? await contentOf(workspace, draft, dataset)
    : { fields: [], rows: [] };
  const fields = [...before.fields, ...own.filter((field) => findName(before.fields, field) === undefined)];
  const places = own.map((field) => fields.indexOf(findName(fields, field) as string));
  const fresh = new Set(accepted.map((key) => JSON.stringify(key)));
  const isRenewed = (row: Cell[]) =>
    fresh.has(JSON.stringify(keyFields.map((_, at) => row[places[at] as number] ?? null)));
  const details = [reason.trim(), name.trim(), new Date().toISOString().slice(0, 10), expires || null];
  const written = await limitWriter(workspace, draft, dataset, limitName, job);
  // A limit is in one currency, so a key gets an exception for each that it has.
  const limitsOf = (group: number[]): Cell[][] =>
    !found.amounts || upTo?.trim() === ''
      ? [[]]
      : [...Totals.of(list, group)].map(([currency, { debits, credits }]) => [
          written(upTo?.trim() ?? amountText(debits + credits, found.amounts?.places ?? 0)),
          currency || null,
        ]);
  const rows = [
    ...before.rows.filter((row) => !isRenewed(row)).map((row) => fields.map((_, at) => row[at] ?? null)),
    ...accepted.flatMap((key, place) =>
      limitsOf(groups[place] as number[]).map((limit) =>
        fields.map((_, at) => [...key, ...details, ...limit][places.indexOf(at)] ?? null),
      ),
    ),
  ];
  await saveExceptions(workspace, draft, dataset, fields, rows, job);
  return dataset;
}

/** Sets `Up to` in the rows at the given positions. Empty text clears it. */
export async function limitExceptions(
  workspace: Workspace,
  draft: Manifest,
  dataset: string,
  positions: number[],
  upTo: string,
  job: Job,
): Promise<void> {
  const { fields, rows } = await contentOf(workspace, draft, dataset);
  const name = findName(fields, 'Up to 2') ?? findName(fields, 'Up to') ?? 'Up to';
  const all = [...new Set([...fields, name])];
  const limit = (await limitWriter(workspace, draft, dataset, name, job))(upTo.trim());
  const chosen = new Set(positions);
  const changed = rows.map((row, place) =>
    all.map((field, at) => (field === name && chosen.has(place) ? limit : (row[at] ?? null))),
  );
  await saveExceptions(workspace, draft, dataset, all, changed, job);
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
