// Which earlier run a run's findings are compared with.
import { Refusal } from '../problem';
import { exceptionsOf } from './dtps';
import { type Manifest, type Run, requireRun, stands } from './manifest';
import { digestsIn, UNKNOWN_ROWS } from './sources';

/** A run that is older than this is last month's, not an earlier try at this month. */
const MONTH_MS = 20 * 24 * 3600e3;

/** Whether `run` read all the files that `earlier` did, and at most some late ones more. Exceptions do not count. */
function isSameMonth({ datasets, dtps }: Manifest, earlier: Run, run: Run): boolean {
  const exceptions = dtps.flatMap(({ dtp }) => exceptionsOf(dtp));
  return Object.entries(earlier.sources).every(([id, then]) => {
    const now = run.sources[id];
    if (!now || exceptions.includes(datasets.find((dataset) => dataset.id === id)?.name ?? '')) return true;
    return digestsIn(then).every((digest) => digest !== UNKNOWN_ROWS && digestsIn(now).includes(digest));
  });
}

/** A rerun keeps the baseline of the run before. New files are compared with the last run on others, a signed one first. */
export function baselineFor(within: Manifest, run: Run): number | undefined {
  const earlier = within.runs.filter(
    (other) => other.dtpId === run.dtpId && other.number < run.number && stands(other),
  );
  const last = earlier.at(-1);
  const kept = earlier.find(({ number }) => number === last?.baseline);
  if (last && kept && isSameMonth(within, last, run)) return kept.number;
  const others = earlier.filter((other) => !isSameMonth(within, other, run));
  const lastMonth = others.findLast(({ started }) => Date.parse(run.started) - Date.parse(started) > MONTH_MS);
  const signed = others.findLast(
    (other) => other.signed && (!lastMonth || other.number > lastMonth.number || isSameMonth(within, other, lastMonth)),
  );
  return (signed ?? others.at(-1))?.number;
}

/** Has a run compared with another, or with none. */
export function setBaseline(draft: Manifest, number: number, baseline: number | undefined): void {
  const run = requireRun(draft, number);
  if (run.signed) throw new Refusal('settings', `Run ${number} is signed off, so it keeps what it is compared with.`);
  const other = baseline === undefined ? undefined : requireRun(draft, baseline);
  if (other && (other.dtpId !== run.dtpId || other.number >= number || !stands(other)))
    throw new Refusal('settings', 'A run can be compared only with an earlier run of its DTP that has a verdict.');
  run.baseline = baseline;
}
