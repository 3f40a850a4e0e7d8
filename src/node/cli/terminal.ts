import type { Problem } from '../../core/base/problem';
import type { Entry } from '../../core/findings/sheets';
import type { ReadOptions } from '../../core/reading/settings';
import type { Session } from '../session';
import { readingFlags } from './options';

/** Users' text must not reach a terminal as control codes. */
const printable = (text: string) =>
  text.replace(/[^\P{C}\n]/gu, (c) => `\\u${(c.codePointAt(0) as number).toString(16).padStart(4, '0')}`);

export const print = (text = ''): void => void process.stdout.write(`${printable(text)}\n`);
export const warn = (text: string): void => void process.stderr.write(`${printable(text)}\n`);
export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);

const CELL_WIDTH = 32;

export function printTable(head: string[], rows: Entry[][]): void {
  const shown = (cell: Entry) => {
    const text = printable(
      typeof cell === 'string' && cell !== cell.trim() ? `"${cell}"` : String(cell ?? ''),
    ).replaceAll('\n', '\\n');
    return text.length > CELL_WIDTH ? `${text.slice(0, CELL_WIDTH - 1)}…` : text;
  };
  const lines = [head, ...rows].map((row) => row.map(shown));
  const widths = head.map((_, c) => Math.max(...lines.map((line) => line[c]?.length ?? 0)));
  for (const line of lines) print(`  ${line.map((text, c) => text.padEnd(widths[c] ?? 0)).join('  ')}`.trimEnd());
}

/** What follows a problem's message: where a formula is wrong, or how to answer a question. */
export function problemHelp(
  { place, question, readings, starts, detail, code }: Problem,
  inDtpFile: boolean,
): string[] {
  if (starts)
    return starts.map((from) => `  datasets: { ${JSON.stringify(place?.dataset)}: { from: ${JSON.stringify(from)} } }`);
  if (readings) {
    const answer = (read: ReadOptions) =>
      inDtpFile
        ? `datasets: { ${JSON.stringify(place?.dataset)}: { read: ${JSON.stringify(read)} } }`
        : readingFlags(read);
    return readings.map(({ label, read }) => `  ${answer(read)}   ${label}`);
  }
  if (question) {
    const answer = (format: string) =>
      inDtpFile
        ? `datasets: { ${JSON.stringify(question.dataset)}: { read: { types: [{ field: ${JSON.stringify(question.field)}, as: ${format} }] } } }`
        : `--type ${JSON.stringify(`${question.field}=${format}`)}`;
    const pattern = { format: 'DD.MM.YYYY', label: 'Dates in a pattern of your own, such as this one' };
    return [...question.choices, ...(question.takesPattern ? [pattern] : [])].map(
      ({ format, label }) => `  ${answer(format)}   ${label}`,
    );
  }
  if (place?.formula === undefined) return code === 'internal' && detail ? [`  ${detail}`] : [];
  const { formula, from = 0, to = from } = place;
  return [`  ${formula.replace(/\s/g, ' ')}`, `  ${' '.repeat(from)}${'^'.repeat(Math.max(1, to - from))}`];
}

/** Shows the session's progress on a terminal's stderr, and nowhere else. Returns how to stop. */
export function showProgress(session: Session): () => void {
  if (!process.stderr.isTTY) return () => {};
  const clear = '\r\x1b[K';
  const timer = setInterval(() => {
    const { label = '', fraction } = session.backend.progress(session.jobId) ?? {};
    const line = label + (fraction === undefined ? '' : ` ${Math.floor(fraction * 100)}%`);
    // The cursor goes back to the start, so that whatever is printed next covers this.
    process.stderr.write(`${clear}${printable(line).slice(0, process.stderr.columns - 1)}\r`);
  }, 300);
  return () => {
    clearInterval(timer);
    process.stderr.write(clear);
  };
}
