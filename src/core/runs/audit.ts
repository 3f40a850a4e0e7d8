import { z } from 'zod';
import { databaseQuery } from '../databases';
import { differences } from '../expectations/differences';
import { operation } from '../operations/registry';
import type { Problem } from '../problem';
import { account } from '../reading/account';
import { reading } from '../reading/settings';
import { total } from '../review/worth';
import type { FileId } from '../store';
import { table, tableFiles } from '../tables/table';
import { dtp } from '../workspace/dtp';
import { type Anomalies, anomalies, anomalyFiles } from './anomalies';

export const status = z.enum(['success', 'warning', 'error', 'cancelled']);
export type Status = z.infer<typeof status>;

/** A record of who reviewed a run. It is not a cryptographic signature. */
export const signOff = z.object({ name: z.string(), time: z.string(), comment: z.string() });
export type SignOff = z.infer<typeof signOff>;

const problem = z.looseObject({ code: z.string(), message: z.string() }) as unknown as z.ZodType<Problem>;

const operationAudit = z.object({
  /** Its place among the DTP's operations, from 0. */
  index: z.number(),
  title: z.string(),
  settings: operation,
  /** `skipped`: an earlier operation ended the run. */
  status: z.enum([...status.options, 'skipped']),
  messages: z.array(z.string()),
  counts: z.record(z.string(), z.number().optional()),
  amounts: z.record(z.string(), z.string().optional()).optional(),
  totals: z.array(total).optional(),
  /** The connection on which it ran. Absent means here, on DuckDB. */
  trino: z.string().optional(),
  sql: z.array(z.string()),
  milliseconds: z.number(),
  anomalies: z.array(anomalies),
  differences: differences.optional(),
  problem: problem.optional(),
});
export type OperationAudit = z.infer<typeof operationAudit>;

/** All that is known of a run or a preview. It names every file that it needs, so it outlives the datasets' versions. */
export const audit = z.object({
  dtp: z.string(),
  /** The DTP as it ran. */
  definition: dtp,
  /** Absent for a preview. */
  run: z.number().optional(),
  started: z.string(),
  milliseconds: z.number(),
  status,
  verdict: z.string(),
  /** Whether a warning stopped it. */
  stopped: z.boolean().optional(),
  parameters: z.record(z.string(), z.string()),
  inputs: z.array(
    z.object({
      dataset: z.string(),
      version: z.number(),
      created: z.string(),
      /** Absent where the rows stay on Trino. */
      rowCount: z.number().optional(),
      files: z.array(account),
      query: databaseQuery.optional(),
      /** The DTP whose result it is, unless it was read as loaded. */
      from: z.string().optional(),
      warnings: z.array(z.string()).optional(),
      reading,
    }),
  ),
  operations: z.array(operationAudit),
  /** The datasets as the run left them. Empty if it changed nothing. */
  results: z.array(z.object({ dataset: z.string(), table })),
});
export type Audit = z.infer<typeof audit>;

export const auditFiles = ({ operations, results }: Audit): FileId[] => [
  ...operations.flatMap((step) => step.anomalies.flatMap(anomalyFiles)),
  ...results.flatMap((result) => tableFiles(result.table)),
];

export const engineOf = ({ trino }: OperationAudit): string => (trino ? `Trino (${trino})` : 'This machine (DuckDB)');

export const openFindings = ({ anomalies }: OperationAudit): Anomalies[] =>
  anomalies.filter(({ kind }) => kind !== 'accepted');

/** How many things an operation reports. A changed row is one difference, though it is listed for both sides. */
export const reportedCount = (step: OperationAudit): number =>
  step.differences
    ? (step.differences.count ?? step.differences.rows.length)
    : openFindings(step).reduce((sum, found) => sum + found.count, 0);

/** What the warnings are about. Rows that were deleted as asked are reported, but are not anomalies to fix. */
export const anomalyCount = ({ operations }: Audit): number =>
  operations.filter((step) => step.status === 'warning').reduce((sum, step) => sum + reportedCount(step), 0);

/** Says which datasets were read as another DTP left them. */
export const startNotes = ({ inputs }: Audit): string[] =>
  inputs.flatMap(({ dataset, from }) => (from ? `${dataset} was read as ${from} left it, not as it was loaded.` : []));

export const hasReport = ({ operations }: Audit): boolean =>
  operations.some((step) => step.anomalies.some(({ count }) => count > 0));
