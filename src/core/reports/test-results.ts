import type { TestResult } from '../expectations/test';
import type { Job } from '../job';
import { type FileId, type Files, writeWhole } from '../store';
import { escaped } from './html';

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

export async function writeTestResults(
  files: Files,
  results: TestResult[],
  format: ResultFormat,
  job: Job,
): Promise<FileId> {
  if (format !== 'xlsx')
    return writeWhole(files, format === 'junit' ? junit(results) : `${JSON.stringify({ tests: results }, null, 2)}\n`);
  const rows = results.map(({ suite, testCase, name, result, message, seconds, tags, description }) => {
    const short =
      message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS)}… (cut short)` : message;
    return [suite, testCase ?? null, name, result, short, seconds, tags?.join(', ') ?? null, description ?? null];
  });
  const about = ['Suite', 'Test case', 'Name', 'Result', 'Message', 'Seconds', 'Tags', 'Description'];
  return (await import('./xlsx')).xlsxExport(
    files,
    'Results',
    { about, fields: [], length: rows.length, read: async (from, to) => rows.slice(from, to) },
    job,
  );
}
