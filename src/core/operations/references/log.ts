import type { Job } from '../../base/job';
import type { Files } from '../../base/store';
import { LOG, MOST_KEY_FIELDS } from '../../steps/log-name';
import type { Step } from '../../steps/step';
import type { Cell } from '../../tables/body';
import { rewriteTable } from '../../tables/rewrite';
import { streamRows } from '../../tables/rows';
import { stackTables } from '../../tables/stack';
import type { NewField, Table } from '../../tables/table';

export interface LogEntry {
  run: number;
  relation: number;
  facts: number;
  key: Cell[];
  /**
   * The placeholder's surrogate key. It identifies the record even if that arrives with its key spelled differently.
   */
  record: string;
}

const FIELDS: NewField[] = [
  { name: 'record', role: 'record', declared: 'text' },
  ...['RUNNO', 'RELATIONNR', 'NO_RELATIONS'].map((name): NewField => ({ name, declared: 'number-point' })),
  ...Array.from({ length: MOST_KEY_FIELDS }, (_, at): NewField => ({ name: `KEYVALUE${at + 1}`, declared: 'text' })),
];

export async function readLog(files: Files, log: Table | undefined, job: Job): Promise<LogEntry[]> {
  const entries: LogEntry[] = [];
  for await (const rows of log ? streamRows(files, log, job, 'Reading the log') : []) {
    for (const {
      cells: [record, run, relation, facts, ...key],
    } of rows) {
      entries.push({ run: Number(run), relation: Number(relation), facts: Number(facts), key, record: record ?? '' });
    }
  }
  return entries;
}

/** Logs the entries whose relation and key it has not seen, and returns how many those were. */
export async function addToLog({ files, datasets, job }: Step, entries: LogEntry[]): Promise<number> {
  const before = datasets.has(LOG) ? datasets.table(LOG) : undefined;
  const seen = new Set((await readLog(files, before, job)).map(({ relation, record }) => `${relation} ${record}`));
  const fresh = entries.filter(({ relation, record }) => seen.size < seen.add(`${relation} ${record}`).size);
  if (before && fresh.length === 0) return 0;
  const added = fresh.map(({ record, run, relation, facts, key }) => ({
    cells: [record, ...[run, relation, facts].map(String), ...key],
  }));
  datasets.replaceLog(
    await rewriteTable(files, before ?? (await stackTables(files, FIELDS, [], job)), { added: [added] }, job),
  );
  return fresh.length;
}
