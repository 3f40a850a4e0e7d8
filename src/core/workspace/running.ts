import type { Job } from '../job';
import { Refusal } from '../problem';
import { mergeReadings } from '../reading/settings';
import { LOG } from '../references/log-name';
import { type Audit, anomalyCount, auditFiles, hasReport } from '../runs/audit';
import { Datasets } from '../runs/datasets';
import { perform } from '../runs/runner';
import type { ParameterValues } from '../sql/parameters';
import { writeWhole } from '../store';
import { findName, userFields } from '../tables/table';
import { inputsOf } from './dtps';
import { type Load, loadQuery, loadVersion, queryFor } from './loading';
import {
  addVersion,
  type Manifest,
  newest,
  requireDataset,
  requireRun,
  type SavedDtp,
  startingVersion,
  type Version,
} from './manifest';
import type { Workspace } from './workspace';

/** Works a DTP out against a manifest, which is not changed. */
export async function tryOut(
  workspace: Workspace,
  manifest: Manifest,
  { id, dtp }: SavedDtp,
  parameters: ParameterValues | undefined,
  job: Job,
  isPreview = true,
) {
  const starts = new Map<string, Version>();
  for (const dataset of manifest.datasets) {
    const start = startingVersion(dataset, id);
    if (start) starts.set(dataset.name, start);
  }
  const datasets = new Datasets(
    new Map([...starts].map(([name, { table }]) => [name, table])),
    manifest.nextRun,
    structuredClone(manifest.ledger),
    dtp.datasets,
  );
  const { audit, operations } = await perform(workspace.services, dtp, parameters, datasets, isPreview, job);
  const inputs = [...datasets.read].map((dataset) => {
    const { number, created, table, files, reading, query, warnings } = starts.get(dataset) as Version;
    return {
      dataset,
      version: number,
      created,
      query,
      warnings,
      rowCount: table.remote ? undefined : table.rowCount,
      files,
      reading: mergeReadings(reading, dtp.datasets?.[dataset]?.read),
    };
  });
  return { audit: { ...audit, inputs } satisfies Audit, operations, starts, datasets };
}

type Tried = Awaited<ReturnType<typeof tryOut>>;

/** What keeps next month's run the same: how pairs compare, how files are read, and the order of their fields. */
function remember({ dtp }: SavedDtp, { audit, operations, datasets }: Tried): void {
  dtp.operations = operations;
  dtp.datasets ??= {};
  for (const { dataset, reading } of audit.inputs.filter((input) => input.dataset !== LOG)) {
    const known = dtp.datasets[dataset];
    const names = userFields(datasets.start(dataset)).map(({ name }) => name);
    const fields = [...new Set([...(known?.fields ?? []).flatMap((name) => findName(names, name) ?? []), ...names])];
    dtp.datasets[dataset] = { ...known, read: Object.keys(reading).length ? reading : undefined, fields };
  }
}

function saveResults(draft: Manifest, id: string, run: number, { audit, starts, datasets }: Tried): void {
  draft.ledger = datasets.ledger;
  for (const { dataset, table } of audit.results) {
    const { files = [], reading = {}, descendsFrom = [] } = starts.get(dataset) ?? {};
    const carried = datasets.carriesOver(dataset);
    // A dataset that carries over and was left as it stood needs no new version.
    if (
      carried &&
      starts.has(dataset) &&
      JSON.stringify(table) === JSON.stringify(newest(requireDataset(draft, dataset)).table)
    )
      continue;
    addVersion(draft, dataset, {
      table,
      files,
      reading,
      loaded: false,
      run,
      descendsFrom: carried ? [] : [...descendsFrom, id],
    });
  }
  // A dataset that this DTP changed last time, and now only reads, goes back to what the run saw.
  for (const dataset of draft.datasets) {
    const [start, current] = [starts.get(dataset.name), newest(dataset)];
    const stale =
      current.run !== run && draft.runs.some((earlier) => earlier.number === current.run && earlier.dtpId === id);
    if (start && start !== current && stale && audit.inputs.some((input) => input.dataset === dataset.name)) {
      addVersion(draft, dataset.name, { ...start, loaded: false, run });
    }
  }
}

/** One run, in one commit. Unless it ends in success or warning, only its audit is kept: not even `loads`. */
export async function launch(
  workspace: Workspace,
  draft: Manifest,
  saved: SavedDtp,
  parameters: ParameterValues | undefined,
  loads: Load[],
  job: Job,
): Promise<Audit> {
  const number = draft.nextRun;
  const untouched = structuredClone({ datasets: draft.datasets, ledger: draft.ledger });
  for (const load of loads) {
    await loadVersion(
      workspace,
      draft,
      { ...load, reading: mergeReadings(saved.dtp.datasets?.[load.dataset]?.read, load.reading) },
      job,
      number,
    );
  }
  for (const dataset of inputsOf(saved.dtp).filter((name) => !loads.some((load) => load.dataset === name))) {
    const query = queryFor(draft, saved.dtp, dataset);
    if (query) await loadQuery(workspace, draft, dataset, query, job, number);
  }
  const tried = await tryOut(workspace, draft, saved, parameters, job, false);
  const audit: Audit = { ...tried.audit, run: number };
  const finished = (audit.status === 'success' || audit.status === 'warning') && !audit.stopped;
  if (finished) {
    remember(saved, tried);
    saveResults(draft, saved.id, number, tried);
  } else Object.assign(draft, untouched);
  draft.nextRun++;

  const { dtp, started, status, verdict } = audit;
  const file = await writeWhole(workspace.store, JSON.stringify(audit));
  const summary = {
    number,
    dtpId: saved.id,
    dtp,
    started,
    status,
    verdict,
    anomalies: anomalyCount(audit),
    hasReport: hasReport(audit),
  };
  draft.runs.push({ ...summary, audit: file, files: [...new Set(auditFiles(audit))] });
  return audit;
}

/** The latest run that changed a dataset, provided that nothing was built on it and what it replaced is still there. */
export function undoableRun({ datasets, runs }: Manifest): number | undefined {
  const run = Math.max(0, ...datasets.flatMap(({ versions }) => versions.map((version) => version.run ?? 0)));
  const possible = datasets.every(({ versions }) => {
    const at = versions.findIndex((version) => version.run === run);
    if (versions.some((version) => version.run === run && version.signedIn)) return false;
    return at < 0 || (versions.at(-1)?.run === run && versions[at]?.previous === versions[at - 1]?.number);
  });
  return run > 0 && possible && !runs.find(({ number }) => number === run)?.signed ? run : undefined;
}

export function undo(draft: Manifest, number: number): void {
  const run = requireRun(draft, number);
  if (run.signed) throw new Refusal('settings', `Run ${number} is signed off, so it cannot be undone.`);
  if (undoableRun(draft) !== number) {
    throw new Refusal(
      'settings',
      `Run ${number} cannot be undone: only the latest change can, while the versions that it replaced are still here and no signed run has read its results.`,
    );
  }
  run.undone = true;
  for (const dataset of draft.datasets) dataset.versions = dataset.versions.filter((version) => version.run !== number);
  draft.datasets = draft.datasets.filter(({ versions }) => versions.length > 0);
}
