import type { Job } from '../../base/job';
import type { Services } from '../../query/services';
import { Datasets } from '../../steps/datasets';
import type { KeyRegistry } from '../../steps/key-registry';
import { Step } from '../../steps/step';
import type { Table } from '../../tables/table';
import { describeMerge, mergeReads, mergeRecords } from './merge';

/** A new file for a dataset that owns surrogate keys: merged in by business key, with absent records retired. */
export async function fullLoad(
  services: Services,
  ledger: KeyRegistry,
  target: string,
  current: Table,
  incoming: Table,
  { run, sparesHandMade }: { run: number; sparesHandMade: boolean },
  job: Job,
) {
  const source = `the new file for ${target}`;
  const match = (current.ownedKeys?.businessKey ?? []).map(({ field, compare }) => ({
    target: field,
    source: field,
    compare,
  }));
  const settings = { target, source, match };
  const step = new Step({
    services,
    datasets: new Datasets(
      new Map([
        [target, current],
        [source, incoming],
      ]),
      run,
      ledger,
    ),
    parameters: new Map(),
    job,
  });
  await step.load(mergeReads(settings));
  const { table, counts, notes } = await mergeRecords(step, settings, sparesHandMade ? 'refresh' : 'full');
  return {
    table,
    counts,
    notes: [`${target} owns surrogate keys, so this was a full load: ${describeMerge(counts)}.`, ...notes],
  };
}
