import type { Job } from '../job';
import { type ReportFormat, writeReport } from '../reports/download';
import { jsonSummary } from '../reports/json';
import { buildReport } from '../reports/report';
import type { Anomalies } from '../runs/anomalies';
import { requireRun } from '../workspace/manifest';
import type { AuditId, Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { type FindingsId, findingsIn } from './views';

interface Wanted {
  audit: AuditId;
  /** `false` leaves out causes and near duplicates, and the wait for them. */
  causes?: boolean;
}

export async function reportOf(
  workspace: Workspace,
  { audit: id, causes = true, format }: Wanted & { format?: ReportFormat },
  job: Job,
) {
  const audit = await workspace.audit(id);
  const signed = typeof id === 'number' ? requireRun(await workspace.manifest(), id).signed : undefined;
  // A CSV report has no place for near duplicates.
  const isExplained = (found: Anomalies) => causes && (format !== 'csv' || !!found.matching);
  return buildReport(workspace.store, audit, signed, async (found) =>
    isExplained(found) ? workspace.explain(audit, found, job) : undefined,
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

  report: async (workspace: Workspace, wanted: Wanted & { format: ReportFormat }, job: Job) =>
    offer(workspace, await writeReport(workspace.store, await reportOf(workspace, wanted, job), wanted.format, job)),

  async splitReport(workspace: Workspace, { field, ...wanted }: Wanted & { field: string }, job: Job) {
    const { writeSplitReport } = await import('../reports/split');
    return offer(
      workspace,
      await writeSplitReport(workspace.services, await reportOf(workspace, wanted, job), field, job),
    );
  },
};
