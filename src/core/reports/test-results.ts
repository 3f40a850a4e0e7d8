import type { Job } from '../base/job';
import { type FileId, type Files, writeWhole } from '../base/store';
import type { Entry, Sheet } from '../findings/sheets';
import type { TestResult } from '../runs/test';
import { escaped } from './html';
import { type Section, sheetBatches } from './report';

export const RESULT_FORMATS = ['junit', 'json', 'xlsx'] as const;
export type ResultFormat = (typeof RESULT_FORMATS)[number];

/** XML has no way to hold most control characters. */
const xml = (text: string) => escaped(text.replace(/[^\t\n\r -\ufffd]/g, '\ufffd'));

function junit(results: TestResult[]): string {
  const totals = (of: TestResult[]) => {
    const those = (wanted: string) => of.filter(({ result }) => result === wanted).length;
    return `tests="${of.length}" failures="${those('Failed')}" errors="${those('Error')}" time="${of.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3)}"`;
  };
  const testCase = ({ suite, name, testCase: group, result, message, seconds }: TestResult) => {
    const tag = { Passed: 'system-out', Failed: 'failure', Error: 'error' }[result];
    const summary = result === 'Passed' ? '' : ` message="${xml(message.split('\n')[0] ?? '')}"`;
    return `    <testcase classname="${xml(group ?? suite)}" name="${xml(name)}" time="${seconds}"><${tag}${summary}>${xml(message)}</${tag}></testcase>\n`;
  };
  const suites = [...new Set(results.map(({ suite }) => suite))].map((name) => {
    const own = results.filter(({ suite }) => suite === name);
    return `  <testsuite name="${xml(name)}" ${totals(own)}>\n${own.map(testCase).join('')}  </testsuite>\n`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals(results)}>\n${suites.join('')}</testsuites>\n`;
}

/** Excel's limit for a cell. The other formats have the whole message. */
const MESSAGE_CHARACTERS = 32_000;

/** A result, and all its differences where its message lists only the first. */
interface Outcome {
  result: TestResult;
  sections: Section[];
}

async function withAllDifferences({ result, sections }: Outcome, job: Job): Promise<TestResult> {
  const lines = [result.message];
  for (const { found, rows } of sections) {
    lines.push(`All that differs in ${found.dataset}:`);
    const cells = (row: Entry[]) => rows.fields.map((name, at) => `${name} = ${row[rows.about.length + at] ?? 'NULL'}`);
    for await (const batch of sheetBatches(rows, job))
      lines.push(batch.map((row) => `${row[0]}: ${cells(row).join(', ')}`).join('\n'));
  }
  return { ...result, message: lines.join('\n') };
}

export async function writeTestResults(
  files: Files,
  outcomes: Outcome[],
  format: ResultFormat,
  job: Job,
): Promise<FileId> {
  if (format !== 'xlsx') {
    const tests = [];
    for (const outcome of outcomes) tests.push(await withAllDifferences(outcome, job));
    return writeWhole(files, format === 'junit' ? junit(tests) : `${JSON.stringify({ tests }, null, 2)}\n`);
  }
  const results = outcomes.map(({ result }) => result);
  const rows = results.map(({ suite, testCase, name, result, message, seconds, tags, description }) => {
    const short =
      message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS)}… (cut short)` : message;
    return [suite, testCase ?? null, name, result, short, seconds, tags?.join(', ') ?? null, description ?? null];
  });
  const about = ['Suite', 'Test case', 'Name', 'Result', 'Message', 'Seconds', 'Tags', 'Description'];
  const summary = {
    about,
    fields: [],
    length: rows.length,
    read: async (from: number, to: number) => rows.slice(from, to),
  };
  const further = outcomes.flatMap(({ sections }, at) =>
    sections.map(({ found, rows }): [string, Sheet] => [`Test ${at + 1} ${found.dataset}`, rows]),
  );
  return (await import('./xlsx')).xlsxSheets(files, [['Results', summary], ...further], job);
}
