import type { Job } from '../base/job';
import { writeWhole } from '../base/store';
import { list, quoted } from '../base/words';
import type { Upload } from '../reading/read-file';
import { dataSheet, freeFileName, safeFileName, writeExport } from '../reports/download';
import { type Dtp, dtp as dtpSchema } from '../runs/dtp';
import type { ParameterValues } from '../sql/parameters';
import { addDtp, exceptionsOf, saveDtp, setValues, withReadOptions } from '../workspace/dtps';
import { forgetDataset } from '../workspace/loading';
import { type Load, type Manifest, newestOf, requireDtp, type SavedDtp } from '../workspace/manifest';
import { checkArrivals, guessDatasets } from '../workspace/next-month';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';

/** One edit after another is one gesture. The editor has an undo of its own for each. */
const edit = (workspace: Workspace, id: string, job: Job, work: (draft: Manifest, saved: SavedDtp) => void) =>
  workspace
    .change(
      job,
      (name: string) => ({ title: `Edit ${name}`, extends: true }),
      (draft) => {
        work(draft, requireDtp(draft, id));
        return requireDtp(draft, id).dtp.name;
      },
    )
    .then(() => {});

export const dtpCalls = {
  /** With `copyOf`, it gets the current parameter values of that DTP. */
  addDtp: (workspace: Workspace, { dtp, copyOf }: { dtp: Dtp; copyOf?: string }, job: Job) =>
    workspace.change(job, { title: `${copyOf ? 'Copy' : 'Make'} ${dtp.name}` }, (draft) => {
      const saved = addDtp(draft, dtpSchema.parse(dtp));
      if (copyOf) setValues(saved, requireDtp(draft, copyOf).values ?? {});
      return saved.id;
    }),

  saveDtp: (workspace: Workspace, { id, dtp }: { id: string; dtp: Dtp }, job: Job) =>
    edit(workspace, id, job, (draft, saved) => saveDtp(draft, saved, dtpSchema.parse(dtp))),

  saveValues: (workspace: Workspace, { id, values }: { id: string; values: ParameterValues }, job: Job) =>
    edit(workspace, id, job, (_, saved) => setValues(saved, values)),

  forget: (workspace: Workspace, { id, dataset }: { id: string; dataset: string }, job: Job) =>
    workspace.change(job, { title: `Forget how ${dataset} is read` }, (draft) =>
      forgetDataset(workspace, draft, requireDtp(draft, id).dtp, dataset, job),
    ),

  /** With `withExceptions` it is a zip, in which the DTP file names the files of its accepted exceptions. */
  async exportDtp(workspace: Workspace, { id, withExceptions }: { id: string; withExceptions?: boolean }, job: Job) {
    const [{ files }, manifest] = [workspace, await workspace.manifest()];
    const dtp = withReadOptions(manifest, requireDtp(manifest, id).dtp);
    const { dtpToYaml } = await import('../workspace/dtp-file');
    const name = safeFileName(dtp.name, 'yaml');
    const exceptions = [...new Set(exceptionsOf(dtp))];
    if (!withExceptions) {
      const needs = `Its accepted exceptions are not in this file. It needs a file for: ${list(exceptions.map(quoted))}`;
      return offer(workspace, { name, file: await writeWhole(files, dtpToYaml(dtp, exceptions[0] && needs)) });
    }

    const [entries, taken] = [[] as Upload[], new Set<string>()];
    for (const dataset of exceptions) {
      const { table } = newestOf(manifest, dataset) ?? {};
      if (!table) continue;
      const { file } = await writeExport(files, dataset, await dataSheet(files, table), { separator: ',' }, 'csv', job);
      entries.push({ name: freeFileName(dataset, 'csv', taken), file });
      const types = dtp.datasets?.[dataset]?.read?.types;
      dtp.datasets = { ...dtp.datasets, [dataset]: { files: entries.at(-1)?.name, read: types && { types } } };
    }
    const { writeZip } = await import('../base/zip');
    const file = await writeZip(files, [{ name, file: await writeWhole(files, dtpToYaml(dtp)) }, ...entries], job);
    return offer(workspace, { name: safeFileName(dtp.name, 'zip'), file });
  },

  guessDatasets: async (workspace: Workspace, { id, uploads }: { id: string; uploads: Upload[] }, job: Job) =>
    guessDatasets(workspace, requireDtp(await workspace.manifest(), id), uploads, job),

  async checkArrivals(workspace: Workspace, { id, loads }: { id?: string; loads: Load[] }, job: Job) {
    const dtp = id === undefined ? undefined : requireDtp(await workspace.manifest(), id).dtp;
    return checkArrivals(workspace, dtp, loads, job);
  },
};
