// Which earlier run a run's findings are compared with.
import { Refusal } from '../problem';
import { exceptionsOf } from './dtps';
import { lastLoaded, type Manifest, type Run, requireRun, stands } from './manifest';
import { digestsIn, UNKNOWN_ROWS } from './sources';

/** A run that is older than this is last month's, not an earlier try at this month. */
const MONTH_MS = 20 * 24 * 3600e3;

/** The fingerprints that each dataset had in both runs. Exceptions do not count. */
function sourcesOfBoth({ datasets, dtps }: Manifest, earlier: Run, run: Run) {
  const exceptions = dtps.flatMap(({ dtp }) => exceptionsOf(dtp));
  return Object.entries(earlier.sources).flatMap(([id, then]) => {
    const [dataset, now] = [datasets.find((each) => each.id === id), run.sources[id]];
    if (!now || exceptions.includes(dataset?.name ?? '')) return [];
    const kept = digestsIn(then).filter((digest) => digest !== UNKNOWN_ROWS && digestsIn(now).includes(digest));
    return { dataset, keptShare: kept.length / digestsIn(then).length };
  });
}

/** Whether `run` read all the files that `earlier` did, and at most some late ones more. */
const hasSameFiles = (within: Manifest, earlier: Run, run: Run): boolean =>
  sourcesOfBoth(within, earlier, run).every(({ keptShare }) => keptShare === 1);

/** Whether at most a few of the files were corrected. Any list that rows are looked up in may be new. */
function isSameMonth(within: Manifest, earlier: Run, run: Run): boolean {
  const operations = within.dtps.find(({ id }) => id === run.dtpId)?.dtp.operations ?? [];
  const lists = operations.flatMap((step) => ('match' in step && step.operation !== 'load-records' ? step.source : []));
  const targets = operations.flatMap((step) => ('target' in step ? step.target : []));
  const isList = (name = '') => lists.includes(name) && !targets.includes(name);
  return sourcesOfBoth(within, earlier, run).every(
    ({ dataset, keptShare }) =>
      isList(dataset?.name) || keptShare > 0.5 || (keptShare > 0 && lastLoaded(dataset)?.joined),
  );
}

export function isOfEarlierMonth(within: Manifest, run: Run): boolean {
  const last = within.runs.findLast((other) => other.dtpId === run.dtpId && stands(other));
  return !!last && last.number > run.number && !isSameMonth(within, run, last);
}

/** A month keeps its baseline. A new one is compared with the last run on other files, a signed one first. */
export function baselineFor(within: Manifest, run: Run): number | undefined {
  const earlier = within.runs.filter(
    (other) => other.dtpId === run.dtpId && other.number < run.number && stands(other),
  );
  const last = earlier.at(-1);
  const kept = earlier.find(({ number }) => number === last?.baseline);
  if (last && kept && isSameMonth(within, last, run)) return kept.number;
  const others = earlier.filter((other) => !hasSameFiles(within, other, run));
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
