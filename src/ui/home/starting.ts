import type { MatchingFields } from '../../core/operations/matching/matching-fields';
import type { Dtp } from '../../core/runs/dtp';
import type { Check, Wanted } from '../../core/suggestions/checks';
import type { Suggested } from '../../core/workspace/suggested';
import { act } from '../backend/act';
import type { ClientJob } from '../backend/client';
import { go, paths } from '../paths';
import { clearArrivals, useArrivals } from './arrivals';

/** Opens the DTP whose id `make` gives. */
export async function openNewDtp(title: string, make: (job: ClientJob) => Promise<string | undefined>): Promise<void> {
  const id = await act(title, make);
  if (!id) return;
  go(paths.dtp(id));
  clearArrivals();
}

const startDtp = (title: string, make: (job: ClientJob) => Promise<Dtp> | Dtp) =>
  openNewDtp(title, async (job) => job.call('addDtp', { dtp: await make(job) }));

export const startEmptyDtp = () => startDtp('Making the DTP', () => ({ name: 'New DTP', operations: [] }));

/** What a DTP is called until the user names it. */
export const checkName = ({ target, source }: Pick<Check, 'target' | 'source'>): string =>
  source ? `${target} against ${source}` : `Missing keys in ${target}`;

export const startCheck = (choose: (job: ClientJob) => Promise<MatchingFields> | MatchingFields) =>
  startDtp('Looking for Matching Fields', async (job) => {
    const settings = await choose(job);
    return { name: checkName(settings), operations: [{ operation: 'check-missing-keys', ...settings }] };
  });

/** The likeliest check. Unless it is sure, it has no pairs, and its form then shows the candidates. */
export async function likeliestCheck(job: ClientJob, datasets: string[], wanted: Wanted = {}): Promise<Check> {
  const [likeliest] = await job.call('suggestChecks', { datasets, ...wanted });
  const first = wanted.target ?? wanted.involving ?? datasets[0] ?? '';
  const { target = first, source = datasets.find((name) => name !== first) ?? '' } = likeliest ?? {};
  return { target, source, match: likeliest?.sure ? likeliest.match : [] };
}

export const startMissingKeys = (datasets: string[], wanted?: Wanted) =>
  startCheck((job) => likeliestCheck(job, datasets, wanted));

export const startMultipleKeys = (target: string, keys?: string[]) =>
  startDtp('Making the DTP', () => ({
    name: `Duplicates in ${target}`,
    operations: [{ operation: 'delete-multiple-keys', target, keys }],
  }));

/** Waits until the files are stored, and does nothing if the suggestion was withdrawn then. */
export async function startSuggested(suggested: Suggested): Promise<void> {
  if ((await useArrivals.getState().adding) === false) return;
  const { settings, joins } = suggested;
  if ('keys' in settings) return startMultipleKeys(settings.target, settings.keys);
  const starting = startCheck(async (job) => {
    const joined = (side: 'target' | 'source') =>
      joins?.[side] ? job.call('joinDatasets', { datasets: joins[side] }) : settings[side];
    return { ...settings, target: await joined('target'), source: await joined('source') };
  });
  useArrivals.setState({ isStarting: true });
  await starting.finally(() => useArrivals.setState({ isStarting: false }));
}
