import type { Job } from '../base/job';
import { list } from '../base/words';
import type { Upload } from '../reading/read-file';
import { cleanUp, deleteDataset, deleteDtp, deleteRuns, deleteVersions } from '../workspace/clean-up';
import { type GestureId, undo } from '../workspace/history';
import { restoreVersion } from '../workspace/loading';
import { lossesBetween } from '../workspace/losses';
import { type Manifest, requireDtp } from '../workspace/manifest';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';

/** Everything that takes something away. `losses` tries one out, so that the user can be told first. */
const removals = {
  deleteDataset: (draft: Manifest, { dataset }: { dataset: string }) => deleteDataset(draft, dataset),
  deleteVersions: (draft: Manifest, { dataset, versions }: { dataset: string; versions: number[] }) =>
    deleteVersions(draft, dataset, versions),
  deleteRuns: (draft: Manifest, { runs }: { runs: number[] }) => deleteRuns(draft, runs),
  deleteDtp: (draft: Manifest, { id }: { id: string }) => deleteDtp(draft, id),
  restoreVersion: (draft: Manifest, { dataset, version }: { dataset: string; version: number }) =>
    restoreVersion(draft, dataset, version),
  cleanUp: (draft: Manifest, { keepRuns }: { keepRuns: number }) => cleanUp(draft, keepRuns),
  undo: (draft: Manifest, wanted: GestureId) => undo(draft, wanted),
};
type Wanted<M extends keyof typeof removals> = Parameters<(typeof removals)[M]>[1];
export type Removal = { [M in keyof typeof removals]: { method: M; request: Wanted<M> } }[keyof typeof removals];

const removal =
  <M extends keyof typeof removals>(method: M, title: (request: Wanted<M>, within: Manifest) => string) =>
  async (workspace: Workspace, request: Wanted<M>, job: Job): Promise<void> =>
    workspace.change(job, { title: title(request, await workspace.manifest()) }, (draft) => {
      removals[method](draft, request as never);
    });

const versionCount = ({ datasets }: Manifest) => datasets.reduce((sum, { versions }) => sum + versions.length, 0);

export const workspaceCalls = {
  deleteDataset: removal('deleteDataset', ({ dataset }) => `Delete ${dataset}`),
  deleteVersions: removal(
    'deleteVersions',
    ({ dataset, versions }) => `Delete version ${list(versions)} of ${dataset}`,
  ),
  deleteRuns: removal('deleteRuns', ({ runs }) => `Delete run ${list(runs)}`),
  deleteDtp: removal('deleteDtp', ({ id }, within) => `Delete ${requireDtp(within, id).dtp.name}`),
  restoreVersion: removal('restoreVersion', ({ dataset, version }) => `Restore version ${version} of ${dataset}`),

  cleanUp: (workspace: Workspace, request: Wanted<'cleanUp'>, job: Job) =>
    workspace.changeWithoutUndo(job, (draft) => removals.cleanUp(draft, request), { sweeps: true }),

  /** Returns the title of the gesture that it took back. */
  undo: (workspace: Workspace, wanted: GestureId, job: Job) =>
    workspace.changeWithoutUndo(job, (draft) => undo(draft, wanted)),

  /** What a removal would take away, and what would then stop working. */
  async losses(workspace: Workspace, { method, request }: Removal) {
    const before = await workspace.manifest();
    const after = structuredClone(before);
    removals[method](after, request as never);
    return {
      dependents: lossesBetween(before, after),
      runs: before.runs.length - after.runs.length,
      versions: versionCount(before) - versionCount(after),
      gestures: before.history.length - after.history.length,
    };
  },

  exportWorkspace: (workspace: Workspace, _: object, job: Job) =>
    workspace.store.exclusive(async () => {
      const { writeArchive } = await import('../workspace/archive');
      const file = await writeArchive(workspace, await workspace.manifest(), job);
      return offer(workspace, { name: `Tieout workspace ${new Date().toISOString().slice(0, 10)}.zip`, file });
    }, job),

  /** Replaces everything. */
  importWorkspace: (workspace: Workspace, upload: Upload, job: Job) =>
    workspace.change(job, { title: `Import ${upload.name}`, imports: true }, async (draft) => {
      const imported = await (await import('../workspace/archive')).readArchive(workspace, upload, job);
      Object.assign(draft, imported, { history: draft.history, digests: { ...draft.digests, ...imported.digests } });
    }),
};
