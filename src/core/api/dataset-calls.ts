import { countCells, describeFields } from '../fields/description';
import type { Job } from '../job';
import { Refusal } from '../problem';
import type { Upload } from '../reading/read-file';
import type { Reading } from '../reading/settings';
import { renameInLedger } from '../references/ledger';
import { refuseIfLog } from '../references/log-name';
import { type Download, dataSheet, type ExportFormat, writeExport } from '../reports/download';
import { fieldNames } from '../tables/table';
import { wholeTable } from '../trino/placement';
import { deleteDataset, deleteVersions } from '../workspace/clean-up';
import { withDatasetRenamed } from '../workspace/dtps';
import { freeDatasetName, type Load, loadVersion, readContent, reread } from '../workspace/loading';
import { requireDataset, versionFiles } from '../workspace/manifest';
import { stem } from '../workspace/members';
import type { Workspace } from '../workspace/workspace';
import { type TableId, tableOf } from './views';

export function offer(workspace: Workspace, download: Download): Download {
  workspace.hold(download, [download.file]);
  return download;
}

export const datasetCalls = {
  /** Makes a new dataset of one file or several, and returns its name. */
  addDataset: (
    workspace: Workspace,
    { uploads, name, reading }: { uploads: Upload[]; name?: string; reading?: Reading },
    job: Job,
  ) =>
    workspace.change(job, async (draft) => {
      const dataset = freeDatasetName(draft, name?.trim() || stem(uploads[0]?.name ?? ''));
      await loadVersion(workspace, draft, { dataset, uploads, reading }, job);
      return dataset;
    }),

  /** New files for datasets, all or none. */
  loadFiles: (workspace: Workspace, { loads }: { loads: Load[] }, job: Job) =>
    workspace.change(job, async (draft) => {
      for (const load of loads) await loadVersion(workspace, draft, load, job);
    }),

  /** Reads files without saving them. */
  async tryReading(workspace: Workspace, { uploads, reading }: { uploads: Upload[]; reading: Reading }, job: Job) {
    const content = await readContent(workspace, uploads, reading, job);
    const { files, table } = content;
    return {
      draft: workspace.hold(content, versionFiles(content)),
      files,
      rowCount: table.rowCount,
      fields: fieldNames(table),
    };
  },

  setReading: (workspace: Workspace, { dataset, reading }: { dataset: string; reading: Reading }, job: Job) =>
    workspace.change(job, (draft) => reread(workspace, draft, dataset, reading, job)),

  describeFields: async (workspace: Workspace, id: TableId, job: Job) =>
    describeFields(workspace.services, await tableOf(workspace, id), job),

  countCells: async (workspace: Workspace, id: TableId, job: Job) =>
    countCells(workspace.services, await tableOf(workspace, id), job),

  async exportTable(
    workspace: Workspace,
    { table: id, title, format }: { table: TableId; title: string; format?: ExportFormat },
    job: Job,
  ) {
    const table = await wholeTable(workspace.services, await tableOf(workspace, id), job);
    return offer(
      workspace,
      await writeExport(workspace.store, title, await dataSheet(workspace.store, table), table.separator, format, job),
    );
  },

  renameDataset: (workspace: Workspace, { dataset, name }: { dataset: string; name: string }, job: Job) =>
    workspace.change(job, (draft) => {
      const renamed = requireDataset(draft, dataset);
      refuseIfLog(dataset);
      if (!name.trim()) throw new Refusal('settings', 'A dataset needs a name.');
      renamed.name = freeDatasetName(
        { ...draft, datasets: draft.datasets.filter((other) => other !== renamed) },
        name.trim(),
      );
      for (const saved of draft.dtps) saved.dtp = withDatasetRenamed(saved.dtp, dataset, renamed.name);
      renameInLedger(draft.ledger, dataset, renamed.name);
      return renamed.name;
    }),

  deleteVersions: (workspace: Workspace, { dataset, versions }: { dataset: string; versions: number[] }, job: Job) =>
    workspace.change(job, (draft) => deleteVersions(draft, dataset, versions)),

  deleteDataset: (workspace: Workspace, { dataset }: { dataset: string }, job: Job) =>
    workspace.change(job, (draft) => deleteDataset(draft, dataset)),
};
