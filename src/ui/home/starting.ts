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

export const startMissingKeys = (datasets: string[], target?: string) =>
  startDtp('Looking for Matching Fields', async (job) => {
    const settings = await job.call('suggestCheck', { datasets, target });
    const name = settings.source
      ? `${settings.target} against ${settings.source}`
      : `Missing keys in ${settings.target}`;
    return { name, operations: [{ operation: 'check-missing-keys', ...settings }] };
  });

export const startMultipleKeys = (target: string) =>
  startDtp('Making the DTP', () => ({
    name: `Duplicates in ${target}`,
    operations: [{ operation: 'delete-multiple-keys', target }],
  }));
