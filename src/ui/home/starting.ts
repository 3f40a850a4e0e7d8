import type { Suggestion } from '../../core/suggestions/checks';
import type { Dtp } from '../../core/workspace/dtp';
import { act } from '../backend/act';
import type { ClientJob } from '../backend/client';
import { go, paths } from '../paths';
import { clearArrivals } from './arrivals';

/** Saves a new DTP and opens it. */
export async function startDtp(title: string, make: (job: ClientJob) => Promise<Dtp> | Dtp): Promise<void> {
  const id = await act(title, async (job) => job.call('addDtp', { dtp: await make(job) }));
  if (!id) return;
  go(paths.dtp(id));
  clearArrivals();
}

export const startEmptyDtp = () => startDtp('Making the DTP', () => ({ name: 'New DTP', operations: [] }));

export const startCheck = (choose: (job: ClientJob) => Promise<Suggestion> | Suggestion) =>
  startDtp('Looking for Matching Fields', async (job) => {
    const settings = await choose(job);
    const name = settings.source
      ? `${settings.target} against ${settings.source}`
      : `Missing keys in ${settings.target}`;
    return { name, operations: [{ operation: 'check-missing-keys', ...settings }] };
  });

/** The likeliest check. Where nothing suggests one, the first dataset is the target and the next the source. */
export async function likeliestCheck(job: ClientJob, datasets: string[], wanted?: string): Promise<Suggestion> {
  const [likeliest] = await job.call('suggestChecks', { datasets, target: wanted });
  const target = wanted ?? datasets[0] ?? '';
  const source = datasets.find((name) => name !== target) ?? '';
  return likeliest ?? { target, source, match: source ? await job.call('suggestMatch', { target, source }) : [] };
}

export const startMissingKeys = (datasets: string[], target?: string) =>
  startCheck((job) => likeliestCheck(job, datasets, target));

export const startMultipleKeys = (target: string) =>
  startDtp('Making the DTP', () => ({
    name: `Duplicates in ${target}`,
    operations: [{ operation: 'delete-multiple-keys', target }],
  }));
