import type { Job } from '../job';
import { auditFiles } from '../runs/audit';
import type { ParameterValues } from '../sql/parameters';
import type { Check } from '../suggestions/checks';
import { deleteRuns, deleteVersions, oldRuns, spareVersions } from '../workspace/clean-up';
import type { Dtp } from '../workspace/dtp';
import { adoptDtp } from '../workspace/dtps';
import type { Load } from '../workspace/loading';
import { requireDtp, type SavedDtp } from '../workspace/manifest';
import { launch, tryOut, undo } from '../workspace/running';
import type { Workspace } from '../workspace/workspace';
import { changesSince, type FindingsId } from './views';

export const runCalls = {
  /** The same work as a run, with nothing saved. Returns the audit and the id under which views find it. */
  async preview(workspace: Workspace, { parameters, ...saved }: SavedDtp & { parameters?: ParameterValues }, job: Job) {
    const { audit } = await tryOut(workspace, await workspace.manifest(), saved, parameters, job);
    job.signal.throwIfAborted();
    return { id: workspace.hold(audit, auditFiles(audit)), audit };
  },

  /** What a suggested check would find, counted as the check itself counts. */
  async matchRate(workspace: Workspace, { target, source, match }: Check, job: Job) {
    const dtp: Dtp = { name: 'Suggestion', operations: [{ operation: 'check-missing-keys', target, source, match }] };
    const { audit } = await tryOut(workspace, await workspace.manifest(), { id: '', dtp }, undefined, job);
    job.signal.throwIfAborted();
    const { rowsChecked, missingRows = 0 } = audit.operations[0]?.counts ?? {};
    return rowsChecked === undefined ? null : { rowsChecked, missingRows };
  },

  /** Runs a saved DTP, or one from a file, which is saved under its name. */
  run: (
    workspace: Workspace,
    { dtp, parameters, loads = [] }: { dtp: string | Dtp; parameters?: ParameterValues; loads?: Load[] },
    job: Job,
  ) =>
    workspace.change(job, (draft) =>
      launch(
        workspace,
        draft,
        typeof dtp === 'string' ? requireDtp(draft, dtp) : adoptDtp(draft, dtp),
        parameters,
        loads,
        job,
      ),
    ),

  undo: (workspace: Workspace, { run }: { run: number }, job: Job) =>
    workspace.change(job, (draft) => undo(draft, run)),

  deleteRuns: (workspace: Workspace, { runs }: { runs: number[] }, job: Job) =>
    workspace.change(job, (draft) => deleteRuns(draft, runs)),

  /** Deletes the versions that nothing needs, and all but each DTP's latest runs. */
  cleanUp: (workspace: Workspace, { keepRuns }: { keepRuns: number }, job: Job) =>
    workspace.change(job, (draft) => {
      deleteRuns(draft, oldRuns(draft, keepRuns));
      for (const dataset of draft.datasets) deleteVersions(draft, dataset.name, spareVersions(draft, dataset));
    }),

  async changes(workspace: Workspace, id: FindingsId, job: Job) {
    const changes = await changesSince(workspace, id, job);
    return changes ? { since: changes.since, keys: changes.keys } : null;
  },
};
