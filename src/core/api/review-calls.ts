import type { Job } from '../base/job';
import { type Acceptance, acceptKeys, limitExceptions, withdrawExceptions } from '../workspace/accepting';
import type { Manifest } from '../workspace/manifest';
import { signRun } from '../workspace/signing';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { reportOf } from './report-calls';
import { type FindingsId, findingsIn } from './views';

export type Accepting = Acceptance & { findings: FindingsId & { audit: number } };

export async function accept(workspace: Workspace, draft: Manifest, { findings, ...acceptance }: Accepting, job: Job) {
  const audit = await workspace.audit(findings.audit);
  return acceptKeys(workspace, draft, audit, findings.operation, findingsIn(audit, findings), acceptance, job);
}

export const reviewCalls = {
  /** Returns the name of the dataset that holds the exceptions. They count from the next run. */
  accept: (workspace: Workspace, accepting: Accepting, job: Job) =>
    workspace.change(job, { title: 'Accept exceptions' }, (draft) => accept(workspace, draft, accepting, job)),

  /** `rows` are positions among the dataset's rows. */
  withdraw: (workspace: Workspace, { dataset, rows }: { dataset: string; rows: number[] }, job: Job) =>
    workspace.change(job, { title: 'Withdraw exceptions' }, (draft) =>
      withdrawExceptions(workspace, draft, dataset, rows, job),
    ),

  limitExceptions: (
    workspace: Workspace,
    { dataset, rows, upTo }: { dataset: string; rows: number[]; upTo: string },
    job: Job,
  ) =>
    workspace.change(job, { title: 'Change limits' }, (draft) =>
      limitExceptions(workspace, draft, dataset, rows, upTo, job),
    ),

  sign: (workspace: Workspace, { run, name, comment }: { run: number; name: string; comment?: string }, job: Job) =>
    workspace.change(job, { title: `Sign off run ${run}`, final: true }, (draft) =>
      signRun(workspace, draft, run, name, comment),
    ),

  async evidence(workspace: Workspace, { run }: { run: number }, job: Job) {
    const { writeEvidence } = await import('../workspace/evidence');
    const report = await reportOf(workspace, { audit: run }, job);
    return offer(workspace, await writeEvidence(workspace, report, job));
  },
};
