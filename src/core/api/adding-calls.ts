import type { Job } from '../base/job';
import { type Problem, Refusal, toProblem } from '../base/problem';
import { readWhole } from '../base/store';
import { list } from '../base/words';
import { encodingOf } from '../reading/encoding';
import { stem } from '../reading/file-names';
import type { Upload } from '../reading/read-file';
import type { ReadOptions } from '../reading/settings';
import { type Dtp, dtp as dtpSchema } from '../runs/dtp';
import { addDtp } from '../workspace/dtps';
import { joinDatasets } from '../workspace/joining';
import { loadVersion } from '../workspace/loading';
import type { Manifest } from '../workspace/manifest';
import { dtpRenamed, freeDatasetName } from '../workspace/renaming';
import type { Workspace } from '../workspace/workspace';

const DTP_FILE_BYTES = 5e6;

interface NewDataset {
  uploads: Upload[];
  name?: string;
  reading?: ReadOptions;
}

async function addDataset(workspace: Workspace, draft: Manifest, { uploads, name, reading }: NewDataset, job: Job) {
  const dataset = freeDatasetName(draft, name?.trim() || stem(uploads[0]?.name ?? ''));
  await loadVersion(workspace, draft, { dataset, uploads, reading }, job);
  return dataset;
}

async function readDtp({ files }: Workspace, { name, file }: Upload): Promise<Dtp> {
  if ((await files.open(file)).size > DTP_FILE_BYTES)
    throw new Refusal('limit', `${name} is too large to be a DTP file.`);
  const { dtpFromYaml } = await import('../workspace/dtp-file');
  const bytes = await readWhole(files, file);
  const encoding = bytes.length ? (await encodingOf(name, await files.open(file))).encoding : 'utf-8';
  return dtpFromYaml(name, new TextDecoder(encoding).decode(bytes, { stream: true }));
}

const isArchive = async (workspace: Workspace, upload: Upload) =>
  /\.zip$/i.test(upload.name) && (await import('../workspace/archive')).isArchive(workspace, upload);

/** A zip of exports stands for the files in it. */
async function unzipped(workspace: Workspace, upload: Upload, job: Job): Promise<Upload[]> {
  const bytes = await workspace.files.open(upload.file);
  const mayBeZip =
    new TextDecoder().decode(await bytes.read(0, Math.min(2, bytes.size))) === 'PK' && !/\.xlsx$/i.test(upload.name);
  const found = mayBeZip ? await (await import('../reading/zipped')).filesIn(workspace.files, upload, job) : [upload];
  for (const { file } of found) workspace.accept(file);
  return found;
}

export const addingCalls = {
  readDtp,

  async unzip(workspace: Workspace, { uploads }: { uploads: Upload[] }, job: Job): Promise<Upload[]> {
    const all: Upload[] = [];
    for (const upload of uploads) all.push(...(await unzipped(workspace, upload, job)));
    return all;
  },

  /** Makes a new dataset of one file or several, and returns its name. */
  addDataset: (workspace: Workspace, wanted: NewDataset, job: Job) =>
    workspace.change(
      job,
      (name: string) => ({ title: `Add ${name}` }),
      (draft) => addDataset(workspace, draft, wanted, job),
    ),

  /** Makes a dataset of each file and a DTP of each DTP file. Those that cannot be read, and workspace archives, come back. */
  addFiles: (workspace: Workspace, { uploads, reading }: { uploads: Upload[]; reading?: ReadOptions }, job: Job) =>
    workspace.change(
      job,
      {
        title: `Add ${list(
          uploads.map(({ name }) => name),
          3,
        )}`,
      },
      async (draft) => {
        const [datasets, dtps, archives]: [string[], string[], Upload[]] = [[], [], []];
        const refused: { upload: Upload; problem: Problem }[] = [];
        const attempt = async (upload: Upload, work: () => Promise<unknown>) => {
          try {
            await work();
          } catch (error) {
            job.signal.throwIfAborted();
            refused.push({ upload, problem: toProblem(await workspace.services.loader.recover(error)) });
          }
        };
        const all: Upload[] = [];
        for (const upload of uploads)
          await attempt(upload, async () => all.push(...(await unzipped(workspace, upload, job))));
        for (const upload of all) {
          await attempt(upload, async () => {
            if (/\.ya?ml$/i.test(upload.name)) dtps.push(addDtp(draft, await readDtp(workspace, upload)).id);
            else if (await isArchive(workspace, upload)) archives.push(upload);
            else datasets.push(await addDataset(workspace, draft, { uploads: [upload], reading }, job));
          });
        }
        return { datasets, dtps, archives, refused };
      },
    ),

  /** Adds datasets with the DTPs that use them, whatever names are free. Returns the id of the first DTP. */
  addExample: (
    workspace: Workspace,
    { datasets, dtps }: { datasets: (NewDataset & { name: string })[]; dtps: Dtp[] },
    job: Job,
  ) =>
    workspace.change(job, { title: `Open ${dtps[0]?.name}` }, async (draft) => {
      const names = new Map<string, string>();
      for (const wanted of datasets) names.set(wanted.name, await addDataset(workspace, draft, wanted, job));
      return dtps.map((dtp) => addDtp(draft, dtpRenamed(dtpSchema.parse(dtp), names)).id)[0];
    }),

  joinDatasets: (workspace: Workspace, { datasets }: { datasets: string[] }, job: Job) =>
    workspace.change(job, { title: `Join ${list(datasets, 3)}` }, (draft) =>
      joinDatasets(workspace, draft, datasets, job),
    ),
};
