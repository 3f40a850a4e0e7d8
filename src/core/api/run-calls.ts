import type { Job } from '../base/job';
import { type Audit, auditFiles } from '../runs/audit';
import { type Dtp, dtp as dtpSchema } from '../runs/dtp';
import type { ParameterValues } from '../sql/parameters';
import { setBaseline } from '../workspace/baseline';
import { adoptDtp, saveDtp } from '../workspace/dtps';
import { requireDtp, requireRun, type SavedDtp } from '../workspace/manifest';
import { applyAnswers } from '../workspace/questions';
import { type Launch, launch, tryOut, unsavedLoads } from '../workspace/running';
import type { Workspace } from '../workspace/workspace';
import { type Accepting, accept } from './review-calls';
import { changesSince, type FindingsId } from './views';

export interface RunRequest extends Launch {
  /** The id of a saved DTP, which runs with its current values unless it is given others. Or a DTP from a file. */
  dtp: string | Dtp;
  /** The rest happens first, in the same commit. This replaces the saved DTP. */
  edited?: Dtp;
  accepting?: Accepting;
  /** A run that did not finish, whose files are to come along. */
  again?: number;
}

export const runCalls = {
  /** The same work as a run, with nothing saved. Returns the audit and the id under which views find it. */
  async preview(workspace: Workspace, saved: SavedDtp & { parameters?: ParameterValues }, job: Job) {
    const draft = structuredClone({ ...(await workspace.manifest()), history: [] });
    await applyAnswers(workspace, draft, saved.dtp, job);
    const { audit } = await tryOut(workspace, draft, saved, saved.parameters ?? saved.values, job);
    job.signal.throwIfAborted();
    return { id: workspace.hold(audit, auditFiles(audit)), audit };
  },

  /** A DTP from a file is saved under its name. */
  run: (workspace: Workspace, { dtp, edited, accepting, again, loads = [], ...request }: RunRequest, job: Job) =>
    workspace.change(
      job,
      (audit: Audit) => ({ title: `Run ${audit.run} of ${audit.dtp}`, run: audit.run }),
      async (draft) => {
        const saved = typeof dtp === 'string' ? requireDtp(draft, dtp) : adoptDtp(draft, dtp);
        if (edited) saveDtp(draft, saved, dtpSchema.parse(edited));
        if (accepting) await accept(workspace, draft, accepting, job);
        const parameters = typeof dtp === 'string' ? { ...saved.values, ...request.parameters } : request.parameters;
        const earlier = again === undefined ? [] : unsavedLoads(draft, requireRun(draft, again));
        const kept = earlier.filter(({ dataset }) => !loads.some((load) => load.dataset === dataset));
        return launch(workspace, draft, saved, { ...request, parameters, loads: [...kept, ...loads] }, job);
      },
    ),

  setBaseline: (workspace: Workspace, { run, baseline }: { run: number; baseline?: number }, job: Job) =>
    workspace.change(job, { title: `Compare run ${run} with ${baseline ? `run ${baseline}` : 'none'}` }, (draft) =>
      setBaseline(draft, run, baseline),
    ),

  async changes(workspace: Workspace, id: FindingsId, job: Job) {
    const changes = await changesSince(workspace, id, job);
    return changes ? { since: changes.since, keys: changes.keys } : null;
  },
};
