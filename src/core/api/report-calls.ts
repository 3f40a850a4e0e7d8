import type { Job } from '../job';
import { type ReportFormat, writeReport } from '../reports/download';
import { jsonSummary } from '../reports/json';
import { buildReport } from '../reports/report';
import { requireRun } from '../workspace/manifest';
import type { AuditId, Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { type FindingsId, findingsIn } from './views';

interface Wanted {
  audit: AuditId;
  /** `false` leaves out causes and near duplicates, and the wait for them. */
  causes?: boolean;
}

export async function reportOf(workspace: Workspace, { audit: id, causes = true }: Wanted, job: Job) {
  const audit = await workspace.audit(id);
  const signed = typeof id === 'number' ? requireRun(await workspace.manifest(), id).signed : undefined;
  return buildReport(workspace.store, audit, signed, async (found) =>
    causes ? workspace.explain(audit, found, job) : undefined,
  );
}

export const reportCalls = {
  async causes(workspace: Workspace, id: FindingsId, job: Job) {
    const audit = await workspace.audit(id.audit);
    const explanation = await workspace.explain(audit, findingsIn(audit, id), job);
    const { causes = [], offers = [], warnings = [] } = explanation ?? {};
    return { causes, offers, warnings };
  },

  summary: async (workspace: Workspace, wanted: Wanted, job: Job) =>
    jsonSummary(await reportOf(workspace, wanted, job)),

  report: async (workspace: Workspace, { format, ...wanted }: Wanted & { format: ReportFormat }, job: Job) =>
    offer(workspace, await writeReport(workspace.store, await reportOf(workspace, wanted, job), format, job)),

  async splitReport(workspace: Workspace, { field, ...wanted }: Wanted & { field: string }, job: Job) {
    const { writeSplitReport } = await import('../reports/split');
    return offer(
      workspace,
      await writeSplitReport(workspace.services, await reportOf(workspace, wanted, job), field, job),
    );
  },
};
