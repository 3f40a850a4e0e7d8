// Opens a workspace of format 1, which has no ids, history or digests, and does not say what a DTP starts from. These
// are worked out in memory, with the same result each time. The stored manifest stays as it is until the next commit
// replaces it in one step.

import { z } from 'zod';
import type { FileId } from '../base/store';
import type { Audit } from '../runs/audit';
import { LOG } from '../steps/log-name';
import { bodyId } from '../tables/body';
import { baselineFor } from './baseline';
import { inputsOf, setValues } from './dtps';
import { WORKSPACE_FORMAT } from './format';
import { type Gesture, hasVerdict, type Manifest, manifest, type Run, type SavedDtp, versionRead } from './manifest';
import { fingerprint, fingerprintOfFiles, UNKNOWN_ROWS } from './sources';
import { LOADED, makerOf } from './starts';

const { datasets, dtps, runs, nextRun, ledger, tests } = manifest.shape;
const signedIn = z.array(z.object({ run: z.number(), dataset: z.string() })).optional();
const version = datasets.element.shape.versions.element.omit({ id: true, sources: true }).extend({ signedIn });
const format1 = z.object({
  datasets: z.array(datasets.element.omit({ id: true }).extend({ versions: z.array(version).min(1) })),
  dtps,
  runs: z.array(runs.element.omit({ datasets: true, sources: true })),
  nextRun,
  ledger,
  tests: tests.default([]),
});
type Format1 = z.infer<typeof format1>;

function withIds(old: Format1): Manifest {
  const datasets = old.datasets.map((dataset, at) => {
    const id = `dataset-${at + 1}`;
    const versions = dataset.versions.map(({ signedIn, ...version }) => {
      const rows = version.table.remote ? UNKNOWN_ROWS : bodyId(version.table.bodies[0]);
      const print = version.query ? fingerprint([rows]) : fingerprintOfFiles(version);
      const maker = old.runs.find(({ number }) => number === version.run)?.dtpId ?? version.descendsFrom.at(-1);
      const sources = version.files.length > 0 || version.query ? { [id]: print } : {};
      return { ...version, id: `${id}.${version.number}`, madeBy: version.loaded ? undefined : maker, sources };
    });
    return { ...dataset, id, versions };
  });
  const dtps = old.dtps.map(({ id, dtp }) => ({
    id,
    dtp: { ...dtp, operations: dtp.operations.map((operation, at) => ({ ...operation, id: `operation-${at + 1}` })) },
  }));
  const originals = datasets.flatMap(({ versions }) => versions.flatMap(({ files }) => files));
  const digests = Object.fromEntries(originals.map(({ file, sha256 }) => [file, sha256]));
  return { ...old, format: WORKSPACE_FORMAT, datasets, dtps, runs: [], history: [], digests };
}

/** Finds what a run read. Its datasets may have been renamed, so a version is known by its number and its time. */
function withInputs(old: Format1, draft: Manifest, run: Format1['runs'][number], audit: Audit | undefined): Run {
  const all = draft.datasets.flatMap((dataset, at) =>
    dataset.versions.map((version, place) => ({
      dataset,
      version,
      marks: old.datasets[at]?.versions[place]?.signedIn,
    })),
  );
  const result: Run = { ...run, datasets: [], sources: {} };
  for (const input of audit?.inputs ?? []) {
    const isIt = ({ version }: (typeof all)[number]) =>
      version.number === input.version && version.created === input.created;
    const found =
      all.find(({ marks }) => marks?.some((mark) => mark.run === run.number && mark.dataset === input.dataset)) ??
      all.find((each) => isIt(each) && each.dataset.name === input.dataset) ??
      all.find(isIt);
    const id = (found?.dataset ?? draft.datasets.find(({ name }) => name === input.dataset))?.id ?? '';
    result.datasets.push({ name: input.dataset, id, version: found?.version.id ?? 'deleted' });
    Object.assign(
      result.sources,
      found?.version.sources ?? (input.files.length && { [id]: fingerprintOfFiles(input) }),
    );
  }
  for (const { version } of all)
    if (version.run === run.number && version.descendsFrom.length > 0) version.sources = result.sources;
  return result;
}

/** Sets each dataset's `from` to what the DTP's last run read. A dataset that it has not read gets none. */
function stateStarts(draft: Manifest, { id, dtp }: SavedDtp): void {
  const last = draft.runs.findLast((run) => run.dtpId === id && hasVerdict(run));
  for (const dataset of draft.datasets.filter(({ name }) => name !== LOG && inputsOf(dtp).includes(name))) {
    const then = last?.datasets.find((each) => each.id === dataset.id);
    if (!last || !then || dataset.versions.at(-1)?.table.ownedKeys) continue;
    const read =
      versionRead(draft, last, then.name) ??
      dataset.versions.findLast(({ descendsFrom }) => !descendsFrom.includes(id));
    const from = read && (makerOf(draft, read) ?? LOADED);
    if (from === LOADED || draft.dtps.some((other) => other.dtp.name === from))
      dtp.datasets = { ...dtp.datasets, [dataset.name]: { ...dtp.datasets?.[dataset.name], from } };
  }
}

/** The history entry for a run of format 1. Undoing it removes the versions that the run added. */
function gestureOf({ datasets }: Manifest, { number, dtp, started }: Run): Gesture[] {
  const isOwn = ({ run }: { run?: number }) => run === number;
  const versions = datasets.flatMap((dataset) => dataset.versions.filter(isOwn).map(({ id }) => ({ key: id })));
  const made = datasets.filter((dataset) => isOwn(dataset.versions[0] ?? {}) && !dataset.versions[0]?.previous);
  const about = { id: `run-${number}`, title: `Run ${number} of ${dtp}`, time: started, run: number };
  const changes = { datasets: made.map(({ id }) => ({ key: id })), versions, dtps: [], tests: [], runs: [] };
  return versions.length ? [{ ...about, ...changes }] : [];
}

export async function fromFormat1(stored: unknown, readAudit: (file: FileId) => Promise<Audit>): Promise<Manifest> {
  const old = format1.parse(stored);
  const draft = withIds(old);
  const audits = new Map<number, Audit | undefined>();
  for (const run of old.runs) {
    // An audit that cannot be read must not prevent the workspace from opening.
    audits.set(run.number, await readAudit(run.audit).catch(() => undefined));
    draft.runs.push(withInputs(old, draft, run, audits.get(run.number)));
  }
  for (const run of draft.runs.filter(hasVerdict)) run.baseline = baselineFor(draft, run);
  for (const saved of draft.dtps) {
    stateStarts(draft, saved);
    setValues(saved, audits.get(draft.runs.findLast(({ dtpId }) => dtpId === saved.id)?.number ?? 0)?.parameters ?? {});
  }
  draft.history = draft.runs.flatMap((run) => gestureOf(draft, run));
  return draft;
}
