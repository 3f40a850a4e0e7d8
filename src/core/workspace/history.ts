// Every change to a workspace is one gesture. What it touched is found by comparing the manifest before and after,
// so no feature needs an undo of its own, or can forget one.
import { Refusal } from '../base/problem';
import { newId } from '../base/store';
import { looseName, quoted } from '../base/words';
import { renameInKeyRegistry } from '../steps/key-registry';
import { type Gesture, type Manifest, readsVersion } from './manifest';

const MOST_GESTURES = 50;

export interface GestureAbout extends Pick<Gesture, 'title' | 'run' | 'final'> {
  /** Whether to merge it into the previous gesture if that has the same title, so that typing is undone in one step. */
  extends?: boolean;
  /** Whether it replaces the whole workspace. */
  imports?: boolean;
}

const LISTS = ['datasets', 'versions', 'dtps', 'tests', 'runs'] as const;
type List = (typeof LISTS)[number];
type Item<L extends List> = NonNullable<Gesture[L][number]['before']>['item'];
type Change<L extends List> = { key: string; before?: { at: number; item: Item<L> } };

const listsOf = ({ datasets, dtps, tests, runs }: Manifest): { [L in List]: Item<L>[] } => ({
  datasets: datasets.map(({ versions, ...rest }) => rest),
  versions: datasets.flatMap(({ id, versions }) => versions.map((version) => ({ ...version, dataset: id }))),
  dtps,
  tests,
  runs,
});

const keyOf = (item: Item<List>) => ('id' in item ? item.id : String(item.number));
/** The text by which items are compared. It omits `nextVersion`, as undo must not let a version number be reused. */
const textOf = (item: Item<List>) => JSON.stringify({ ...item, nextVersion: undefined });

function changesBetween<L extends List>(before: Item<L>[], after: Item<L>[]): Change<L>[] {
  const now = new Map(after.map((item) => [keyOf(item), textOf(item)]));
  const known = new Set(before.map(keyOf));
  return [
    ...before.flatMap((item, at) =>
      now.get(keyOf(item)) === textOf(item) ? [] : { key: keyOf(item), before: { at, item } },
    ),
    ...[...now.keys()].flatMap((key) => (known.has(key) ? [] : { key })),
  ];
}

/** Adds to the draft's history how it differs from `before`, if it does. */
export function record(before: Manifest, draft: Manifest, { extends: isMore, imports, ...about }: GestureAbout): void {
  const last = draft.history.at(-1);
  const extended = isMore && last?.title === about.title ? draft.history.pop() : undefined;
  const [earlier, now] = [listsOf(before), listsOf(draft)];
  const changes = LISTS.map((name) => {
    const known: Change<List>[] = extended?.[name] ?? [];
    const isNew = ({ key }: Change<List>) =>
      !known.some((change) => change.key === key) && !(name === 'runs' && key === String(about.run));
    return [name, [...known, ...changesBetween<List>(earlier[name], now[name]).filter(isNew)]] as const;
  });
  const madeRun = draft.runs.find(({ number }) => number === about.run);
  const hasVerdict = madeRun?.status === 'success' || madeRun?.status === 'warning';
  if (!hasVerdict && changes.every(([, own]) => own.length === 0)) return;
  const counters = imports ? { nextRun: before.nextRun, ledger: before.ledger } : undefined;
  const done = { id: newId(), time: new Date().toISOString(), ...about, ...Object.fromEntries(changes), counters };
  draft.history = [...draft.history, done as Gesture].slice(-MOST_GESTURES);
}

const share = (one: Gesture, other: Gesture, name: List) =>
  one[name].some(({ key }) => other[name].some((change) => change.key === key));

/**
 * Whether a later gesture depends on an earlier one, and so prevents undoing it. A run can be undone even if its DTP
 * was edited since, and the edits are then kept.
 */
function buildsOn(later: Gesture, earlier: Gesture, { datasets }: Manifest): boolean {
  const renames = (done: Gesture) =>
    done.datasets.some(({ key, before }) => before && datasets.some(({ id }) => id === key));
  const usesNames = (done: Gesture) => done.dtps.length + done.tests.length > 0;
  if (later.counters || earlier.counters) return true;
  if (earlier.run !== undefined) return false;
  return (
    LISTS.some((name) => share(later, earlier, name)) ||
    (renames(later) && usesNames(earlier)) ||
    (renames(earlier) && usesNames(later))
  );
}

/** Why a gesture cannot be undone, as the end of a sentence. Undefined if it can. */
export function whyNotUndo(within: Manifest, done: Gesture): string | undefined {
  const { history, datasets, dtps, runs } = within;
  if (done.final) return 'a sign-off is for good';
  const own = runs.find(({ number }) => number === done.run);
  if (done.run !== undefined && (!own || own.signed)) return `run ${done.run} ${own ? 'is signed off' : 'was deleted'}`;
  const compared = own && runs.find((run) => run.signed && run.baseline === own.number);
  if (compared) return `run ${compared.number} is compared with it, and is signed off`;
  const later = history.slice(history.indexOf(done) + 1).findLast((other) => buildsOn(other, done, within));
  if (later) return `${quoted(later.title)} came after it`;
  if (done.counters) return undefined;

  const added = done.versions.flatMap(({ key, before }) => (before ? [] : key));
  const signed = runs.find((run) => run.signed && added.some((id) => readsVersion(run, id)));
  if (signed) return `run ${signed.number} read its data, and is signed off`;
  if (!added.every((id) => datasets.some(({ versions }) => versions.some((version) => version.id === id))))
    return 'what it added has been deleted';
  for (const { name, versions } of datasets) {
    const at = versions.findIndex(({ id }) => added.includes(id));
    if (at < 0) continue;
    if (!versions.slice(at).every(({ id }) => added.includes(id))) return `${name} has a newer version`;
    if (versions[at]?.previous !== versions[at - 1]?.number) return `the version of ${name} before it has been deleted`;
  }
  const owners = [...datasets.map(({ id }) => id), ...done.datasets.map(({ key }) => key)];
  if (done.versions.some(({ before }) => before && !owners.includes(before.item.dataset)))
    return 'its dataset has been deleted';
  const isTaken = <T extends { id: string }>(all: T[], changes: Change<List>[], isSame: (other: T) => boolean) =>
    all.some((other) => !changes.some(({ key }) => key === other.id) && isSame(other));
  for (const { before } of done.datasets)
    if (before && isTaken(datasets, done.datasets, ({ name }) => looseName(name) === looseName(before.item.name)))
      return `another dataset is now called ${before.item.name}`;
  for (const { before } of done.run === undefined ? done.dtps : [])
    if (before && isTaken(dtps, done.dtps, ({ dtp }) => dtp.name === before.item.dtp.name))
      return `another DTP is now called ${before.item.dtp.name}`;
  return undefined;
}

function restored<L extends List>(items: Item<L>[], changes: Change<L>[]): Item<L>[] {
  const rest = items.filter((item) => !changes.some(({ key }) => key === keyOf(item)));
  for (const { at, item } of changes.flatMap(({ before }) => before ?? []).sort((a, b) => a.at - b.at))
    rest.splice(at, 0, item);
  return rest;
}

/** A gesture by its id, the one that made a run, or else the latest. */
export type GestureId = { gesture?: string; run?: number };

/** Takes a gesture back, and returns its title. */
export function undo(draft: Manifest, wanted: GestureId): string {
  const done = draft.history.findLast(
    ({ id, run }) => (wanted.gesture ?? id) === id && (wanted.run === undefined || wanted.run === run),
  );
  if (!done) {
    const what = wanted.run === undefined ? 'There is nothing to undo' : `Run ${wanted.run} can no longer be undone`;
    throw new Refusal('settings', `${what}. An earlier version of a dataset can still be restored.`);
  }
  const why = whyNotUndo(draft, done);
  if (why) throw new Refusal('settings', `${quoted(done.title)} cannot be undone: ${why}.`);

  const [now, later] = [listsOf(draft), draft.history.slice(draft.history.indexOf(done) + 1)];
  const versions = restored<'versions'>(now.versions, done.versions).sort((a, b) => a.number - b.number);
  const datasets = restored<'datasets'>(now.datasets, done.datasets).map((dataset) => {
    const { name = dataset.name, nextVersion = 1 } = now.datasets.find(({ id }) => id === dataset.id) ?? {};
    renameInKeyRegistry(draft.ledger, name, dataset.name);
    const own = versions.flatMap(({ dataset: owner, ...version }) => (owner === dataset.id ? version : []));
    return { ...dataset, nextVersion: Math.max(nextVersion, dataset.nextVersion), versions: own };
  });
  const unedited = done.dtps.filter(({ key }) => !later.some(({ dtps }) => dtps.some((change) => change.key === key)));
  Object.assign(draft, {
    datasets,
    dtps: restored<'dtps'>(now.dtps, unedited),
    tests: restored<'tests'>(now.tests, done.tests),
    runs: restored<'runs'>(now.runs, done.runs)
      .map((run) => (run.number === done.run ? { ...run, undone: true } : run))
      .sort((a, b) => a.number - b.number),
    history: draft.history.filter((other) => other !== done),
    ...done.counters,
  });
  return done.title;
}
