import type { Format } from '../../core/fields/formats';
import type { Question } from '../../core/problem';
import type { ParameterValues } from '../../core/sql/parameters';
import type { Dtp } from '../../core/workspace/dtp';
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

/** The DTP with the user's answer about an unsettled field, which it then remembers. */
export function withAnswer(dtp: Dtp, { dataset, field }: Question, as: Format): Dtp {
  const known = dtp.datasets?.[dataset];
  const types = [...(known?.read?.types ?? []).filter((type) => type.field !== field), { field, as }];
  return { ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...known, read: { ...known?.read, types } } } };
}
