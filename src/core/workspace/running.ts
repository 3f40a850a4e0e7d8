import type { Job } from '../base/job';
import type { Refusal } from '../base/problem';
import { writeWhole } from '../base/store';
import { findName, list } from '../base/words';
import { differenceWarnings, type FileInfo } from '../reading/file-info';
import { mergeOptions } from '../reading/settings';
import { type Audit, anomalyCount, auditFiles, hasReport } from '../runs/audit';
import { perform } from '../runs/runner';
import type { ParameterValues } from '../sql/parameters';
import { Datasets } from '../steps/datasets';
import { LOG } from '../steps/log-name';
import { type Table, userFields } from '../tables/table';
import { baselineFor } from './baseline';
import { inputsOf, queryFor, setValues } from './dtps';
import { loadForDtp, loadQuery } from './loading';
import {
  addVersion,
  type Dataset,
  findDataset,
  hasVerdict,
  type Load,
  type Manifest,
  namesNow,
  newest,
  newestOf,
  type Run,
  type SavedDtp,
  type Sources,
  type Version,
  versionFiles,
} from './manifest';
import { applyAnswers, openQuestion } from './questions';
import { replacedSince } from './sources';
import { checkChange, checkStart, LOADED, makerOf, startOf } from './starts';
import type { Workspace } from './workspace';

function describeInput(
  within: Manifest,
  { dtp }: SavedDtp,
  dataset: string,
  version: Version,
): Audit['inputs'][number] {
  const { number, created, table, files, reading, query, warnings = [] } = version;
  const from = makerOf(within, version);
  const replaced = from ? replacedSince(within, version.sources) : [];
  return {
    dataset,
    version: number,
    created,
    query,
    from,
    warnings: [
      ...warnings,
      ...differenceWarnings(files),
      ...(replaced.length ? [`${from} has not run on the newest files of ${list(replaced)}.`] : []),
    ],
    rowCount: table.remote ? undefined : table.rowCount,
    files,
    reading: mergeOptions(reading, dtp.datasets?.[dataset]?.read),
  };
}

/** Turns a success into a warning if a file disagrees with its own total or has lost it, as rows may be missing. */
function withControlTotals(audit: Audit): Audit {
  const files = audit.inputs.flatMap((input) => input.files);
  const named = (test: (file: FileInfo) => unknown) => files.filter(test).map(({ name }) => name);
  const [names, cut] = [named(({ differences }) => differences?.length), named(({ lacksTotal }) => lacksTotal)];
  if (audit.status !== 'success' || names.length + cut.length === 0) return audit;
  const but = names.length
    ? `${list(names, 3)} ${names.length > 1 ? 'do not agree with their own totals' : 'does not agree with its own total'}`
    : `${list(cut, 3)} may have been cut short`;
  return { ...audit, status: 'warning', verdict: `${audit.verdict} But ${but}.` };
}

/** Works a DTP out against a manifest, which is not changed. */
export async function tryOut(
  workspace: Workspace,
  manifest: Manifest,
  saved: SavedDtp,
  parameters: ParameterValues | undefined,
  job: Job,
  { isPreview = true, asks = true } = {},
) {
  const { dtp } = saved;
  const starts = new Map<string, Version>();
  for (const dataset of manifest.datasets) {
    const start = startOf(manifest, dataset, saved);
    if (start) starts.set(dataset.name, start);
  }
  // The audit will state the SHA-256 of the original files, so those are checked too.
  for (const version of inputsOf(dtp).flatMap((name) => starts.get(name) ?? []))
    for (const file of versionFiles(version)) await workspace.files.open(file);
  const guard = (check: typeof checkStart) => (name: string) => {
    const dataset = findDataset(manifest, name);
    if (dataset) check(manifest, dataset, saved);
  };
  const datasetsWith = (other?: [string, Table], question?: Refusal) =>
    new Datasets(
      new Map([...[...starts].map(([name, { table }]) => [name, table] as const), ...(other ? [other] : [])]),
      manifest.nextRun,
      structuredClone(manifest.ledger),
      dtp.datasets,
      {
        beforeRead(name) {
          guard(checkStart)(name);
          if (question?.problem.place?.dataset === name) throw question;
        },
        beforeChange: guard(checkChange),
      },
    );
  const attempt = async (other?: [string, Table]) =>
    (await perform(workspace.services, dtp, parameters, datasetsWith(other), true, job)).audit;
  const datasets = datasetsWith(undefined, asks ? await openQuestion(workspace, dtp, starts, attempt, job) : undefined);
  const { audit, operations } = await perform(workspace.services, dtp, parameters, datasets, isPreview, job);
  const read = new Map([...datasets.read].map((name) => [name, starts.get(name) as Version]));
  const inputs = [...read].map(([name, version]) => describeInput(manifest, saved, name, version));
  const sources: Sources = Object.assign({}, ...[...read.values()].map((version) => version.sources));
  return { audit: withControlTotals({ ...audit, inputs }), operations, starts, read, sources, datasets };
}

type Tried = Awaited<ReturnType<typeof tryOut>>;

/**
 * Stores in the DTP what next month's run needs to behave the same: how pairs compare, what each dataset starts from,
 * its read options, and the order of its fields.
 */
function remember({ dtp }: SavedDtp, { audit, operations, datasets }: Tried): void {
  dtp.operations = operations;
  dtp.datasets ??= {};
  for (const { dataset, reading, from } of audit.inputs.filter((input) => input.dataset !== LOG)) {
    const known = dtp.datasets[dataset];
    const names = userFields(datasets.start(dataset)).map(({ name }) => name);
    const fields = [...new Set([...(known?.fields ?? []).flatMap((name) => findName(names, name) ?? []), ...names])];
    const changesFiles = !from && datasets.changed.has(dataset) && !datasets.carriesOver(dataset);
    dtp.datasets[dataset] = {
      ...known,
      from: known?.from ?? (changesFiles ? LOADED : undefined),
      read: Object.keys(reading).length ? reading : undefined,
      fields,
    };
  }
}

function saveResults(
  draft: Manifest,
  id: string,
  run: number,
  { audit, starts, read, sources, datasets }: Tried,
): void {
  draft.ledger = datasets.keyRegistry;
  const made = { loaded: false, run, madeBy: id, restored: undefined };
  for (const { dataset, table } of audit.results) {
    const { files = [], reading = {}, descendsFrom = [], warnings, sources: own = {} } = starts.get(dataset) ?? {};
    const lineage = datasets.carriesOver(dataset)
      ? { descendsFrom: [], sources: own }
      : { descendsFrom: [...(read.has(dataset) ? descendsFrom : []), id], sources };
    // A dataset that carries over and was left as it stood needs no new version.
    if (datasets.carriesOver(dataset) && JSON.stringify(table) === JSON.stringify(newestOf(draft, dataset)?.table))
      continue;
    addVersion(draft, dataset, { table, files, reading, warnings, ...made, ...lineage });
  }
  // A dataset that this DTP changed last time, and now only reads, goes back to what the run saw.
  for (const [name, start] of read) {
    const current = newest(findDataset(draft, name) as Dataset);
    if (current !== start && current.madeBy === id && current.run !== run)
      addVersion(draft, name, { ...start, ...made });
  }
}

/** Runs the queries behind a DTP's datasets, but for those that get files, or start from another DTP's result. */
export async function refreshQueries(
  workspace: Workspace,
  draft: Manifest,
  { dtp }: SavedDtp,
  loads: Load[],
  job: Job,
): Promise<void> {
  for (const dataset of inputsOf(dtp).filter((name) => !loads.some((load) => load.dataset === name))) {
    const query = (dtp.datasets?.[dataset]?.from ?? LOADED) === LOADED && queryFor(draft, dtp, dataset);
    if (query) await loadQuery(workspace, draft, dataset, query, job, draft.nextRun);
  }
}

/**
 * The files that came with a run that did not finish, to be read with the answers that its DTP has been given since.
 */
export const unsavedLoads = (within: Manifest, run: Run): Load[] =>
  (run.unsaved ?? []).map(({ load }) => {
    const dataset = namesNow(within, run).get(load.dataset) ?? load.dataset;
    const answers = within.dtps.find(({ id }) => id === run.dtpId)?.dtp.datasets?.[dataset]?.read;
    return { ...load, dataset, reading: mergeOptions(load.reading, answers) };
  });

export interface Launch {
  parameters?: ParameterValues;
  loads?: Load[];
  /** Whether the run keeps the files of `loads` if it ends in an error, so that it can be tried again. */
  keepsFiles?: boolean;
}

/** Runs a DTP and records the run in `draft`. If the run does not finish, no dataset changes, not even by `loads`. */
export async function launch(
  workspace: Workspace,
  draft: Manifest,
  saved: SavedDtp,
  { parameters, loads = [], keepsFiles }: Launch,
  job: Job,
): Promise<Audit> {
  const number = draft.nextRun;
  const untouched = structuredClone({ datasets: draft.datasets, ledger: draft.ledger });
  const loaded: NonNullable<Run['unsaved']> = [];
  for (const load of loads)
    loaded.push({ load, version: await loadForDtp(workspace, draft, saved.dtp, load, job, number) });
  await refreshQueries(workspace, draft, saved, loads, job);
  await applyAnswers(workspace, draft, saved.dtp, job, number);
  const tried = await tryOut(workspace, draft, saved, parameters, job, { isPreview: false });
  const audit: Audit = { ...tried.audit, run: number };
  const finished = hasVerdict(audit) && !audit.stopped;
  if (finished) {
    remember(saved, tried);
    saveResults(draft, saved.id, number, tried);
  }
  const names = [...tried.read.keys(), ...tried.datasets.changed.keys(), ...loads.map(({ dataset }) => dataset)];
  const datasets = [...new Set(names)].map((name) => ({
    name,
    id: findDataset(draft, name)?.id ?? '',
    version: tried.read.get(name)?.id,
  }));
  if (!finished) Object.assign(draft, untouched);
  setValues(saved, audit.parameters);

  const { dtp, started, status, verdict } = audit;
  const run: Run = {
    number: draft.nextRun++,
    dtpId: saved.id,
    dtp,
    started,
    status,
    verdict,
    anomalies: anomalyCount(audit),
    hasReport: hasReport(audit),
    datasets,
    sources: tried.sources,
    unsaved: loaded.length > 0 && (audit.stopped || (keepsFiles && status === 'error')) ? loaded : undefined,
    audit: await writeWhole(workspace.files, JSON.stringify(audit)),
    files: [...new Set(auditFiles(audit))],
  };
  draft.runs.push({ ...run, baseline: hasVerdict(run) ? baselineFor(draft, run) : undefined });
  return audit;
}
