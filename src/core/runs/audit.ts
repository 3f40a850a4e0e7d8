import { z } from 'zod';
import type { Problem } from '../base/problem';
import type { FileId } from '../base/store';
import { list } from '../base/words';
import { type Anomalies, anomalies, anomalyFiles, findingCount, type Groups } from '../findings/anomalies';
import { total } from '../findings/worth';
import { operation } from '../operations/registry';
import { databaseQuery } from '../query/databases';
import { agreementWords, fileInfo } from '../reading/file-info';
import { readOptions } from '../reading/settings';
import { table, tableFiles } from '../tables/table';
import { dtp } from './dtp';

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
  /** Where it ran. Absent means here, on DuckDB. */
  remote: z.object({ engine: z.string(), connection: z.string() }).optional(),
  sql: z.array(z.string()),
  milliseconds: z.number(),
  anomalies: z.array(anomalies),
  problem: problem.optional(),
});
export type OperationAudit = z.infer<typeof operationAudit>;

/**
 * All that is known of a run or a preview. It names every file that it needs, so it outlives the datasets' versions.
 */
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
      /** Absent where the rows stay on a server. */
      rowCount: z.number().optional(),
      files: z.array(fileInfo),
      query: databaseQuery.optional(),
      /** The DTP whose result it is, unless it was read as loaded. */
      from: z.string().optional(),
      warnings: z.array(z.string()).optional(),
      reading: readOptions,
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

export const engineOf = ({ remote }: OperationAudit): string =>
  remote ? `${remote.engine} (${remote.connection})` : 'This machine (DuckDB)';

export const openFindings = ({ anomalies }: OperationAudit): Anomalies[] =>
  anomalies.filter(({ isAccepted }) => !isAccepted);

/** How many things an operation reports. */
export const reportedCount = (step: OperationAudit): number =>
  openFindings(step).reduce((sum, found) => sum + findingCount(found), 0);

/** Present if its findings have members on several sides. */
export const groupsOf = (step: OperationAudit | undefined): Groups | undefined => step?.anomalies[0]?.groups;

/** Counts the findings of the operations that warned. Rows that were deleted as asked are reported, but not counted. */
export const anomalyCount = ({ operations }: Audit): number =>
  operations.filter((step) => step.status === 'warning').reduce((sum, step) => sum + reportedCount(step), 0);

/** Says which datasets were read as another DTP left them, and which files agree with their own totals. */
export function inputNotes({ inputs, run }: Audit): string[] {
  const files = inputs.flatMap((input) => input.files);
  const named = (words: string) => files.filter((file) => agreementWords(file) === words).map(({ name }) => name);
  return [
    ...inputs.flatMap(({ dataset, from }) =>
      from ? `${dataset} was read as ${from} left it, not as it was loaded.` : [],
    ),
    ...inputs.flatMap(({ dataset, query, rowCount }) =>
      query && !run && rowCount !== undefined
        ? `${dataset} has the rows that were last fetched. A run fetches them again.`
        : [],
    ),
    ...[...new Set(files.map(agreementWords))].flatMap((words) => (words ? `${words}: ${list(named(words), 4)}.` : [])),
  ];
}

export const hasReport = ({ operations }: Audit): boolean =>
  operations.some((step) => step.anomalies.some(({ count }) => count > 0));
