import type { RunRequest } from '../../core/api/run-calls';
import { act } from '../backend/act';
import { allSaved } from '../backend/unsaved';
import { go, paths } from '../paths';

/** Runs a DTP with its latest edits and values, and opens the run. */
export async function runDtp(request: RunRequest): Promise<void> {
  const audit = await act('Running', async (job) => {
    await allSaved();
    return job.call('run', { ...request, keepsFiles: true });
  });
  if (audit?.run) go(paths.run(audit.run));
}
