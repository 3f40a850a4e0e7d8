import type { Job } from '../base/job';
import { hasKeys } from '../findings/presentation';
import { type ReportFormat, writeReport } from '../reports/download';
import { jsonSummary } from '../reports/json';
import { buildReport } from '../reports/report';
import { type Run, requireRun } from '../workspace/manifest';
import type { AuditId, Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { changesSince, type FindingsId, findingsIn } from './views';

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
  const { signed, undone } = typeof id === 'number' ? requireRun(await workspace.manifest(), id) : ({} as Partial<Run>);
  return buildReport(workspace.files, audit, { signed, undone }, async ({ index, anomalies }, found) => {
    // A CSV report has no place for near duplicates.
    const isExplained = causes && (format !== 'csv' || !!found.hints?.explainRows);
    const findings = { audit: id, operation: index, set: anomalies.indexOf(found) };
    const changes = hasKeys(found) && !found.isAccepted ? await changesSince(workspace, findings, job) : undefined;
    return {
      explanation: isExplained ? await workspace.explain(audit, found, job) : undefined,
      changes: changes && { since: changes.since, keys: changes.keys, newLeads: new Set(changes.lists.new.leads) },
    };
  });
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
    offer(workspace, await writeReport(workspace.files, await reportOf(workspace, wanted, job), wanted.format, job)),

  async splitReport(workspace: Workspace, { field, ...wanted }: Wanted & { field: string }, job: Job) {
    const { writeSplitReport } = await import('../reports/split');
    return offer(
      workspace,
      await writeSplitReport(workspace.services, await reportOf(workspace, wanted, job), field, job),
    );
  },
};
