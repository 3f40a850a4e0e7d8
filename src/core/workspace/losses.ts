// What depends on a thing is found by deleting it from a copy of the manifest, and seeing what no longer works there.

import { list, plural } from '../base/words';
import { datasetsOfTest } from '../runs/test';
import { exceptionsOf, inputsOf } from './dtps';
import { whyNotUndo } from './history';
import { findDataset, hasVerdict, type Manifest, type Run, type SavedDtp, versionRead } from './manifest';
import { LOADED, startOf } from './starts';

const startIn = (within: Manifest, saved: SavedDtp, name: string) => {
  const dataset = findDataset(within, name);
  return dataset && startOf(within, dataset, saved);
};

const hasEvidence = (within: Manifest, run: Run) =>
  hasVerdict(run) && run.datasets.every(({ name, version }) => !version || versionRead(within, run, name));

const runWords = (runs: Run[]) => `${runs.length > 1 ? 'Runs' : 'Run'} ${list(runs.map(({ number }) => number))}`;

/** Sentences on what works in `before` but would not in `after`. The deleted things themselves are not listed. */
export function lossesBetween(before: Manifest, after: Manifest): string[] {
  const dtps = after.dtps.flatMap((saved) =>
    inputsOf(saved.dtp).flatMap((name) => {
      const earlier = before.dtps.find(({ id }) => id === saved.id) ?? saved;
      if (!startIn(before, earlier, name) || startIn(after, saved, name)) return [];
      const from = findDataset(after, name) && saved.dtp.datasets?.[name]?.from;
      const own = from && from !== LOADED ? `${name} as ${from} leaves it` : name;
      const what = exceptionsOf(saved.dtp).includes(name) ? `its accepted exceptions, ${name}` : own;
      return `The DTP ${saved.dtp.name} needs ${what}, and could not run.`;
    }),
  );
  const tests = after.tests.flatMap((test) =>
    datasetsOfTest(test)
      .filter((name) => findDataset(before, name) && !findDataset(after, name))
      .map((name) => `The test ${test.name} needs ${name}.`),
  );
  const keys = before.datasets.flatMap(({ id, name, versions }) => {
    const [then, now] = [versions, after.datasets.find((other) => other.id === id)?.versions].map(
      (all) => all?.at(-1)?.table,
    );
    if (!then?.ownedKeys) return [];
    if (!now?.ownedKeys) return `${name} would lose its surrogate keys.`;
    // Undoing a run is meant to take its records away.
    const lost = after.history.length < before.history.length ? 0 : then.rowCount - now.rowCount;
    return lost > 0
      ? `${name} would lose ${plural(lost, 'record')}. Any that comes back gets a new surrogate key.`
      : [];
  });
  const unsigned = after.runs.filter((run) => hasVerdict(run) && hasEvidence(before, run) && !hasEvidence(after, run));
  const has = ({ runs }: Manifest, wanted?: number) => runs.some(({ number }) => number === wanted);
  const uncompared = after.runs.filter(({ baseline }) => has(before, baseline) && !has(after, baseline));
  const stuck = before.history.filter((done) => {
    const later = after.history.find(({ id }) => id === done.id);
    return (
      later && done.run !== undefined && done.versions.length && !whyNotUndo(before, done) && !has(after, done.run)
    );
  });
  return [
    ...dtps,
    ...tests,
    ...keys,
    unsigned.length ? `${runWords(unsigned)} could no longer be signed off, or give evidence.` : [],
    uncompared.length ? `${runWords(uncompared)} would no longer show what is new, still open and fixed.` : [],
    stuck.map(({ run }) => `What run ${run} changed would stay, and could not be undone.`),
  ].flat();
}
