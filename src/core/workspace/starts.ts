// Which version of each dataset a DTP starts from.
import { Refusal } from '../base/problem';
import { list, quoted } from '../base/words';
import type { Dataset, Manifest, Run, SavedDtp, Version } from './manifest';
import { replacedSince } from './sources';

export const LOADED = 'loaded';

type Lineage = Pick<Version, 'descendsFrom' | 'madeBy'>;

/**
 * The version that a DTP starts from. With `from: loaded`, it is the newest that no DTP has changed. With another DTP's
 * name, it is that DTP's newest result. With neither, it is the newest that does not descend from this DTP, so that a
 * DTP never reads its own output. A dataset that owns surrogate keys always starts from its newest version.
 */
export function startingVersion<V extends Lineage>(
  { name, versions }: { name: string; versions: V[] },
  { id, dtp }: SavedDtp,
  dtps: SavedDtp[],
  ownsKeys: boolean,
): V | undefined {
  const from = dtp.datasets?.[name]?.from;
  if (ownsKeys) return versions.at(-1);
  if (from === LOADED) return versions.findLast(({ descendsFrom }) => descendsFrom.length === 0);
  const others = versions.filter(({ descendsFrom }) => !descendsFrom.includes(id));
  const maker = dtps.find((other) => other.dtp.name === from);
  return from === undefined ? others.at(-1) : maker && others.findLast(({ madeBy }) => madeBy === maker.id);
}

const ownsKeys = ({ versions }: Dataset) => !!versions.at(-1)?.table.ownedKeys;

export const startOf = ({ dtps }: Manifest, dataset: Dataset, saved: SavedDtp): Version | undefined =>
  startingVersion(dataset, saved, dtps, ownsKeys(dataset));

/** The name of the DTP whose result a version is, unless it is files as loaded, or records that carry over. */
export function makerOf({ dtps, runs }: Manifest, { descendsFrom, madeBy }: Version): string | undefined {
  if (descendsFrom.length === 0) return undefined;
  const saved = dtps.find(({ id }) => id === madeBy);
  return saved?.dtp.name ?? runs.findLast(({ dtpId }) => dtpId === madeBy)?.dtp ?? 'a deleted DTP';
}

function refusal(within: Manifest, dataset: Dataset, saved: SavedDtp, message: string): Refusal {
  const makers = within.dtps.filter(
    ({ id }) =>
      id !== saved.id &&
      dataset.versions.some(({ madeBy, descendsFrom }) => madeBy === id && !descendsFrom.includes(saved.id)),
  );
  const hasFiles = dataset.versions.some(({ descendsFrom }) => descendsFrom.length === 0);
  const choices = [...(hasFiles ? [LOADED] : []), ...makers.map(({ dtp }) => dtp.name)].filter(
    (choice) => choice !== saved.dtp.datasets?.[dataset.name]?.from,
  );
  return new Refusal('unsettled', message, { place: { dataset: dataset.name }, starts: choices });
}

/** Refuses a dataset that cannot be had in the way that the DTP's `from` says. */
export function checkStart(within: Manifest, dataset: Dataset, saved: SavedDtp): void {
  const [from, start] = [saved.dtp.datasets?.[dataset.name]?.from, startOf(within, dataset, saved)];
  if (from === undefined || ownsKeys(dataset)) return;
  const refuse = (cause: string) => refusal(within, dataset, saved, `${dataset.name} is set to start ${cause}`);
  if (from === LOADED) {
    if (!start) throw refuse('as it was loaded, but it has no files: a DTP made it.');
    return;
  }
  if (!within.dtps.some(({ dtp }) => dtp.name === from))
    throw refuse(`from the result of ${quoted(from)}, but there is no such DTP here.`);
  const replaced = start ? replacedSince(within, start.sources) : [dataset.name];
  if (replaced.length > 0)
    throw refuse(
      `from the result of ${from}, which has not run on the newest files of ${list(replaced)}. Run it first.`,
    );
}

/** Throws a question for the user if the DTP is about to change another DTP's result, and has no `from` for it. */
export function checkChange(within: Manifest, dataset: Dataset, saved: SavedDtp): void {
  const start = startOf(within, dataset, saved);
  const maker = start && makerOf(within, start);
  if (!maker || saved.dtp.datasets?.[dataset.name]?.from !== undefined) return;
  const message = `${maker} has changed ${dataset.name}, and this DTP would change it too. Choose which rows it starts from.`;
  const asked = refusal(within, dataset, saved, message);
  // With only one possible start, as for a dataset that the other DTP creates, there is nothing to ask.
  if ((asked.problem.starts?.length ?? 0) > 1) throw asked;
}

/** Sentences on what has happened to a run's inputs since. */
export function changesToInputs(within: Manifest, run: Run): string[] {
  const saved = within.dtps.find(({ id }) => id === run.dtpId);
  const unsaved = run.unsaved?.flatMap(({ version }) => Object.keys(version.sources)) ?? [];
  const sources = Object.fromEntries(Object.entries(run.sources).filter(([id]) => !unsaved.includes(id)));
  const replaced = replacedSince(within, sources);
  const others = run.datasets.flatMap(({ name, id, version }) => {
    const dataset = within.datasets.find((each) => each.id === id);
    if (!version || unsaved.includes(id) || replaced.includes(dataset?.name ?? '')) return [];
    if (!dataset) return `${name} has been deleted.`;
    const start = saved && startOf(within, dataset, saved);
    const isLater = start && !start.loaded && start.id !== version && (start.run ?? 0) > run.number;
    return isLater && start.madeBy !== run.dtpId ? `Run ${start.run} has changed ${dataset.name}.` : [];
  });
  return [...replaced.map((name) => `${name} has other files now, or reads them in another way.`), ...others];
}
