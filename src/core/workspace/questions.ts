// What could not be proven about a file is asked about, but only where a run's result depends on it.
import type { Job } from '../base/job';
import { findName } from '../base/words';
import { usesOf } from '../operations/registry';
import { questionAbout } from '../reading/doubts';
import { doubtsIn } from '../reading/file-info';
import { layoutChoices, mergeOptions } from '../reading/settings';
import type { Audit } from '../runs/audit';
import type { Dtp } from '../runs/dtp';
import { fieldNames, type Table } from '../tables/table';
import { inputsOf } from './dtps';
import { addLoaded, readContent } from './loading';
import { findDataset, lastLoaded, type Manifest, type Version } from './manifest';
import { usedFields } from './next-month';
import type { Workspace } from './workspace';

/** Reads a dataset's files again where the DTP has an answer to a question about them. */
export async function applyAnswers(workspace: Workspace, draft: Manifest, dtp: Dtp, job: Job, run?: number) {
  for (const name of inputsOf(dtp)) {
    const before = lastLoaded(findDataset(draft, name));
    const read = dtp.datasets?.[name]?.read;
    if (!read || !before?.files.some(({ doubts }) => doubts)) continue;
    const reading = mergeOptions(before.reading, {
      ...layoutChoices(read),
      files: read.files ?? before.reading.files,
    });
    if (JSON.stringify(reading) === JSON.stringify(mergeOptions(before.reading, before.reading))) continue;
    const { warnings, absent, joined } = before;
    const content = await readContent(workspace, before.files, reading, job);
    await addLoaded(workspace, draft, name, { ...content, warnings, absent, joined }, job, run);
  }
}

type Outcome = Pick<Audit, 'operations' | 'results' | 'status'>;

/** The parts of an outcome that a user would act on, as text to compare. Counts about the source are left out. */
const resultText = ({ operations, results }: Outcome) =>
  JSON.stringify([
    operations.map(({ status, counts, totals, anomalies }) => [
      status,
      Object.entries(counts).filter(([name]) => !/source/i.test(name)),
      totals,
      anomalies.map(({ count, keyCount }) => [count, keyCount]),
    ]),
    results.map(({ table }) => table.rowCount),
  ]);

const missingRows = ({ operations }: Outcome) =>
  operations.reduce((sum, { counts }) => sum + (counts.missingRows ?? 0), 0);

function usesOnly(dtp: Dtp, dataset: string, { table }: Version, fields: string[]): boolean {
  const uses = dtp.operations.flatMap((operation) => Object.values(usesOf(operation)));
  if (uses.some((use) => use.dataset === dataset && use.allFields)) return false;
  return usedFields(dtp, dataset, fieldNames(table)).every((name) => findName(fields, name) !== undefined);
}

/**
 * The first question whose answers give different results, if any. `attempt` works the DTP out and saves nothing:
 * as it is, or with one dataset's table replaced.
 */
export async function openQuestion(
  workspace: Workspace,
  dtp: Dtp,
  starts: ReadonlyMap<string, Version>,
  attempt: (other?: [dataset: string, table: Table]) => Promise<Outcome>,
  job: Job,
) {
  let asRead: Outcome | undefined;
  for (const dataset of inputsOf(dtp)) {
    const version = starts.get(dataset);
    for (const doubt of version?.loaded && !version.table.ownedKeys ? doubtsIn(version.files) : []) {
      if (!version || (doubt.sparedFields && usesOnly(dtp, dataset, version, doubt.sparedFields))) continue;
      asRead ??= await attempt();
      for (const { read } of doubt.choices.slice(1)) {
        const content = await readContent(workspace, version.files, mergeOptions(version.reading, read), job).catch(
          () => job.signal.throwIfAborted(),
        );
        const other = content && (await attempt([dataset, content.table]));
        job.signal.throwIfAborted();
        // If the DTP fails with these read options, the user cannot have meant them, so they raise no question.
        const fails =
          other?.status === 'error' && other.operations.every(({ problem }) => problem?.code !== 'unsettled');
        // A wrong encoding can only break matches, so one that leaves more rows missing is not the right one.
        if (other && doubt.sparedFields && missingRows(other) > missingRows(asRead)) continue;
        if (other && !fails && resultText(other) !== resultText(asRead)) return questionAbout(doubt, dataset);
      }
    }
  }
  return undefined;
}
