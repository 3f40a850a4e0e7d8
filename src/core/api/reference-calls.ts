import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { PLACEHOLDER, type RecordState, readStates } from '../operations/references/records';
import { relationKeys } from '../operations/references/relations';
import { dataSheet, type ExportFormat, writeExport } from '../reports/download';
import { markField, only, type Table, userFields } from '../tables/table';
import { namesNow, requireRun, requireVersion, versionRead } from '../workspace/manifest';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { newestTables } from './views';

async function exportRecords(
  workspace: Workspace,
  table: Table,
  shown: Table,
  passes: (state: RecordState) => boolean,
  title: string,
  format: ExportFormat | undefined,
  job: Job,
) {
  const rows = Int32Array.from((await readStates(workspace.files, table, job)).filter(passes), ({ row }) => row);
  return offer(
    workspace,
    await writeExport(workspace.files, title, await dataSheet(workspace.files, shown, rows), table, format, job),
  );
}

export const referenceCalls = {
  async relations(workspace: Workspace, _: object, job: Job) {
    const manifest = await workspace.manifest();
    const tables = newestTables(manifest);
    const summaries = [];
    for (const relation of manifest.ledger.relations.filter(({ source }) => tables(source)?.ownedKeys)) {
      summaries.push((await relationKeys(workspace.services, tables, relation, job)).summary);
    }
    return summaries;
  },

  /** A dataset's placeholders, as a sheet to fill in and load back. */
  async exportOpenKeys(
    workspace: Workspace,
    { dataset, format = 'xlsx' }: { dataset: string; format?: ExportFormat },
    job: Job,
  ) {
    const { table } = requireVersion(await workspace.manifest(), dataset);
    return exportRecords(
      workspace,
      table,
      only(table, userFields(table)),
      ({ mark }) => mark === PLACEHOLDER,
      `${dataset} open keys`,
      format,
      job,
    );
  },

  /** The records that a run added or changed, as it left them. */
  async exportChanges(
    workspace: Workspace,
    { dataset, run, format }: { dataset: string; run: number; format?: ExportFormat },
    job: Job,
  ) {
    const manifest = await workspace.manifest();
    const made = requireRun(manifest, run);
    if (made.undone) throw new Refusal('settings', `Run ${run} was undone, so it changed no record.`);
    const [then = dataset] = [...namesNow(manifest, made)].find(([, now]) => now === dataset) ?? [];
    const result = (await workspace.audit(run)).results.find((each) => each.dataset === then);
    const table = (result ?? versionRead(manifest, made, then))?.table;
    if (!table) throw new Refusal('settings', `Run ${run} did not change ${dataset}.`);
    if (!markField(table))
      throw new Refusal('settings', `${dataset} holds no records that runs add or change one by one.`);
    return exportRecords(
      workspace,
      table,
      table,
      ({ changedIn }) => changedIn === String(run),
      `${dataset} changes in run ${run}`,
      format,
      job,
    );
  },
};
