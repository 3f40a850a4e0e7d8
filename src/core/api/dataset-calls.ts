import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { list } from '../base/words';
import { wholeTable } from '../query/databases';
import { countCells, describeFields } from '../query/field-description';
import type { Upload } from '../reading/read-file';
import type { ReadOptions } from '../reading/settings';
import { type Download, dataSheet, type ExportFormat, writeExport } from '../reports/download';
import { fieldNames } from '../tables/table';
import { loadForDtp, loadVersion, readContent, reread, sharesNoField } from '../workspace/loading';
import { findDataset, type Load, lastLoaded, requireDtp, versionFiles } from '../workspace/manifest';
import { renameDataset } from '../workspace/renaming';
import type { Workspace } from '../workspace/workspace';
import { type TableId, tableOf } from './views';

export function offer(workspace: Workspace, download: Download): Download {
  workspace.hold(download, [download.file]);
  return download;
}

export const datasetCalls = {
  /**
   * New files for datasets, all or none. With a DTP's `id`, they are read as it reads them, and it remembers new choices.
   * Files that have none of their dataset's fields are refused, unless they are to be loaded `anyway`.
   */
  loadFiles: (
    workspace: Workspace,
    { loads, id, anyway }: { loads: Load[]; id?: string; anyway?: boolean },
    job: Job,
  ) =>
    workspace.change(job, { title: `New files for ${list(loads.map(({ dataset }) => dataset))}` }, async (draft) => {
      const dtp = id === undefined ? undefined : requireDtp(draft, id).dtp;
      for (const load of loads) {
        const before = lastLoaded(findDataset(draft, load.dataset));
        const now = await (dtp
          ? loadForDtp(workspace, draft, dtp, load, job)
          : loadVersion(workspace, draft, load, job));
        if (anyway || !sharesNoField(before, now)) continue;
        const message = `${now.files[0]?.name} has none of the fields of ${load.dataset}, so it may be the wrong file.`;
        throw new Refusal('file', message, { place: { dataset: load.dataset } });
      }
    }),

  /** Reads files without saving them. */
  async tryReading(workspace: Workspace, { uploads, reading }: { uploads: Upload[]; reading: ReadOptions }, job: Job) {
    const content = await readContent(workspace, uploads, reading, job);
    const { files, table } = content;
    return {
      draft: workspace.hold(content, versionFiles(content)),
      files,
      rowCount: table.rowCount,
      fields: fieldNames(table),
    };
  },

  setReading: (workspace: Workspace, { dataset, reading }: { dataset: string; reading: ReadOptions }, job: Job) =>
    workspace.change(job, { title: `Read ${dataset} in another way` }, (draft) =>
      reread(workspace, draft, dataset, reading, job),
    ),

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
      await writeExport(workspace.files, title, await dataSheet(workspace.files, table), table, format, job),
    );
  },

  renameDataset: (workspace: Workspace, { dataset, name }: { dataset: string; name: string }, job: Job) =>
    workspace.change(job, { title: `Rename ${dataset}` }, (draft) => renameDataset(draft, dataset, name)),
};
