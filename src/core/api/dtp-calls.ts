import type { Job } from '../job';
import { Refusal } from '../problem';
import { detectEncoding } from '../reading/encoding';
import type { Upload } from '../reading/read-file';
import { mergeReadings } from '../reading/settings';
import { safeFileName } from '../reports/download';
import { readWhole, writeWhole } from '../store';
import { suggestChecks, type Wanted } from '../suggestions/checks';
import { suggestKeys } from '../suggestions/key-fields';
import { quoted } from '../words';
import { type Dtp, dtp as dtpSchema } from '../workspace/dtp';
import { addDtp, withReadings } from '../workspace/dtps';
import { type Load, loadVersion } from '../workspace/loading';
import { requireDtp, requireVersion } from '../workspace/manifest';
import { checkArrivals, guessDatasets } from '../workspace/next-month';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';

const DTP_FILE_BYTES = 5e6;

async function named(workspace: Workspace, name: string) {
  return { name, table: requireVersion(await workspace.manifest(), name).table };
}

export const dtpCalls = {
  addDtp: (workspace: Workspace, { dtp }: { dtp: Dtp }, job: Job) =>
    workspace.change(job, (draft) => addDtp(draft, dtpSchema.parse(dtp)).id),

  saveDtp: (workspace: Workspace, { id, dtp }: { id: string; dtp: Dtp }, job: Job) =>
    workspace.change(job, (draft) => {
      const checked = dtpSchema.parse(dtp);
      if (draft.dtps.some((other) => other.id !== id && other.dtp.name === checked.name)) {
        throw new Refusal('settings', `Another DTP is called ${quoted(checked.name)}.`);
      }
      requireDtp(draft, id).dtp = checked;
    }),

  /** Its runs stay, with their reports. */
  deleteDtp: (workspace: Workspace, { id }: { id: string }, job: Job) =>
    workspace.change(job, (draft) => {
      draft.dtps = draft.dtps.filter((saved) => saved.id !== id);
    }),

  async readDtp(workspace: Workspace, { name, file }: Upload): Promise<Dtp> {
    if ((await workspace.store.open(file)).size > DTP_FILE_BYTES)
      throw new Refusal('limit', `${name} is too large to be a DTP file.`);
    const { dtpFromYaml } = await import('../workspace/dtp-file');
    const bytes = await readWhole(workspace.store, file);
    return dtpFromYaml(
      name,
      new TextDecoder(
        bytes.length ? (await detectEncoding(name, await workspace.store.open(file))).encoding : 'utf-8',
      ).decode(bytes, { stream: true }),
    );
  },

  async exportDtp(workspace: Workspace, { id }: { id: string }) {
    const manifest = await workspace.manifest();
    const { dtp } = requireDtp(manifest, id);
    const { dtpToYaml } = await import('../workspace/dtp-file');
    const file = await writeWhole(workspace.store, dtpToYaml(withReadings(manifest, dtp)));
    return offer(workspace, { name: safeFileName(dtp.name, 'yaml'), file });
  },

  /** Checks that these datasets seem to call for, the likeliest first. */
  async suggestChecks(workspace: Workspace, { datasets, ...wanted }: Wanted & { datasets: string[] }, job: Job) {
    const tables = await Promise.all(datasets.map((name) => named(workspace, name)));
    return workspace.remembered([tables, wanted], () => suggestChecks(workspace.services, tables, wanted, job));
  },

  suggestKeys: async (workspace: Workspace, { dataset, version }: { dataset: string; version?: number }, job: Job) =>
    suggestKeys(workspace.services, requireVersion(await workspace.manifest(), dataset, version).table, job),

  guessDatasets: async (workspace: Workspace, { id, uploads }: { id: string; uploads: Upload[] }, job: Job) =>
    guessDatasets(workspace, requireDtp(await workspace.manifest(), id), uploads, job),

  checkArrivals: async (workspace: Workspace, { id, loads }: { id: string; loads: Load[] }, job: Job) =>
    checkArrivals(workspace, requireDtp(await workspace.manifest(), id), loads, job),

  /** Loads files the way that a DTP reads them, and has it remember the user's new choices. */
  loadForDtp: (workspace: Workspace, { id, loads }: { id: string; loads: Load[] }, job: Job) =>
    workspace.change(job, async (draft) => {
      const { dtp } = requireDtp(draft, id);
      for (const load of loads) {
        const known = dtp.datasets?.[load.dataset];
        const reading = mergeReadings(known?.read, load.reading);
        await loadVersion(workspace, draft, { ...load, reading }, job);
        if (load.reading) dtp.datasets = { ...dtp.datasets, [load.dataset]: { ...known, read: reading } };
      }
    }),
};
