// Which earlier run a run's findings are compared with.

import { Refusal } from '../base/problem';
import { definitionOf } from '../operations/registry';
import { exceptionsOf } from './dtps';
import { hasVerdict, lastLoaded, type Manifest, type Run, requireRun } from './manifest';
import { digestsIn, UNKNOWN_ROWS } from './sources';

/** A run that is older than this counts as last month's, rather than as an earlier attempt at this month's. */
const MONTH_MS = 20 * 24 * 3600e3;

/**
 * For each dataset that both runs read, the share of the earlier run's files that the later one read too. Datasets of
 * exceptions are left out.
 */
function sourcesOfBoth({ datasets, dtps }: Manifest, earlier: Run, run: Run) {
  const exceptions = dtps.flatMap(({ dtp }) => exceptionsOf(dtp));
  return Object.entries(earlier.sources).flatMap(([id, then]) => {
    const [dataset, now] = [datasets.find((each) => each.id === id), run.sources[id]];
    if (!now || exceptions.includes(dataset?.name ?? '')) return [];
    const kept = digestsIn(then).filter((digest) => digest !== UNKNOWN_ROWS && digestsIn(now).includes(digest));
    return { dataset, keptShare: kept.length / digestsIn(then).length };
  });
}

/** Whether `run` read all the files that `earlier` did. It may have read further ones too. */
const hasSameFiles = (within: Manifest, earlier: Run, run: Run): boolean =>
  sourcesOfBoth(within, earlier, run).every(({ keptShare }) => keptShare === 1);

/**
 * Whether two runs are of the same month: each dataset kept more than half of its files, or kept some and had others
 * joined to them. Datasets that are only used for look-ups may have changed entirely.
 */
function isSameMonth(within: Manifest, earlier: Run, run: Run): boolean {
  const operations = within.dtps.find(({ id }) => id === run.dtpId)?.dtp.operations ?? [];
  const lists = operations.flatMap((step) => definitionOf(step).lookUpLists?.(step) ?? []);
  const targets = operations.flatMap((step) => ('target' in step ? step.target : []));
  const isList = (name = '') => lists.includes(name) && !targets.includes(name);
  return sourcesOfBoth(within, earlier, run).every(
    ({ dataset, keptShare }) =>
      isList(dataset?.name) || keptShare > 0.5 || (keptShare > 0 && lastLoaded(dataset)?.joined),
  );
}

export function isOfEarlierMonth(within: Manifest, run: Run): boolean {
  const last = within.runs.findLast((other) => other.dtpId === run.dtpId && hasVerdict(other));
  return !!last && last.number > run.number && !isSameMonth(within, run, last);
}

/**
 * The run that a run's findings are compared with. Further runs of the same month keep that month's baseline. Otherwise
 * it is the last run that read other files, though a recent signed one is preferred.
 */
export function baselineFor(within: Manifest, run: Run): number | undefined {
  const earlier = within.runs.filter(
    (other) => other.dtpId === run.dtpId && other.number < run.number && hasVerdict(other),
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

/** Sets the run that a run is compared with. Undefined means none. */
export function setBaseline(draft: Manifest, number: number, baseline: number | undefined): void {
  const run = requireRun(draft, number);
  if (run.signed) throw new Refusal('settings', `Run ${number} is signed off, so it keeps what it is compared with.`);
  const other = baseline === undefined ? undefined : requireRun(draft, baseline);
  if (other && (other.dtpId !== run.dtpId || other.number >= number || !hasVerdict(other)))
    throw new Refusal('settings', 'A run can be compared only with an earlier run of its DTP that has a verdict.');
  run.baseline = baseline;
}
