import type { ParameterValues } from '../../core/sql/parameters';
import { act } from '../backend/act';
import type { ClientJob } from '../backend/client';
import { go, paths } from '../paths';

/** Runs a saved DTP and opens the run. `before` is done first, under the same progress line. */
export async function runDtp(
  id: string,
  parameters?: ParameterValues,
  before?: (job: ClientJob) => Promise<unknown>,
): Promise<void> {
  const audit = await act('Running', async (job) => {
    await before?.(job);
    return job.call('run', { dtp: id, parameters });
  });
  if (audit?.run) go(paths.run(audit.run));
}
