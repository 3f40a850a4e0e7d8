import type { Job } from '../base/job';
import { type Entry, headings, type Sheet } from '../findings/sheets';
import { cellKind } from '../values/spellings';
import { type Report, sheetBatches } from './report';

const FORMULA_START = /^(?:[\t\r]|\s*[=+\-@＝＋－＠].)/s;

/** Whether a spreadsheet would run the cell as a formula. Numbers such as `-4.50` are safe. */
export const wouldRun = (cell: Entry): boolean =>
  typeof cell === 'string' && FORMULA_START.test(cell) && cellKind(cell) !== 'number';

const neutralised = (cell: Entry): Entry => (wouldRun(cell) ? `'${cell}` : cell);

function csvLine(cells: Entry[], separator: string, needsQuotes: RegExp): string {
  let line = '';
  for (let at = 0; at < cells.length; at++) {
    const cell = cells[at] ?? '';
    const text =
      typeof cell === 'string' && (needsQuotes.test(cell) || cell.includes(separator))
        ? `"${cell.replaceAll('"', '""')}"`
        : cell;
    line += at ? separator + text : text;
  }
  // An empty line is not a row to most readers.
  return line || '""';
}

/** A quick test on a whole line. It matches every line with a cell that `wouldRun`, and few others. */
export const lineThatMayRun = (separator: string): RegExp =>
  new RegExp(`(?:^|${separator.replace(/\W/g, '\\$&')})(?:[\\t\\r]|\\s*[=+\\-@＝＋－＠])`);

/** Like `sheetBatches`, but rows that need no quotes may come as lines. */
export const sheetLines = (sheet: Sheet, separator: string, job: Job): AsyncGenerator<(string | Entry[])[]> =>
  sheetBatches({ ...sheet, read: (from, to) => sheet.readLines?.(from, to, separator) ?? sheet.read(from, to) }, job);

/** Data for the next system: every cell unchanged, and quoted only where it must be. */
export async function* csvExport(sheet: Sheet, separator: string, job: Job): AsyncGenerator<string> {
  const lines = (rows: (string | Entry[])[]) =>
    `${rows.map((row) => (typeof row === 'string' ? row : csvLine(row, separator, /["\r\n]/))).join('\n')}\n`;
  yield lines([headings(sheet)]);
  for await (const rows of sheetLines(sheet, separator, job)) yield lines(rows);
}

/** One header and one line per anomaly, made to be opened in the spreadsheet that saved the input. */
export async function* csvReport({ sections, separator, undone }: Report, job: Job): AsyncGenerator<string> {
  // A spreadsheet may split on another separator. So a cell is also quoted if it has one before a formula's sign.
  const lines = (rows: Entry[][]) =>
    rows.map((row) => `${csvLine(row.map(neutralised), separator, /["\r\n]|[,;\t]\s*[=+\-@]/)}\r\n`).join('');
  const about = [...new Set(['Operation', 'Dataset', ...sections.flatMap(({ rows }) => rows.about)])];
  const fields = [...new Set(sections.flatMap(({ rows }) => rows.fields))];
  yield `\ufeff${lines([headings({ about, fields })])}`;
  for (const { title, found, rows } of sections) {
    const own = [
      ...about.slice(2).map((name) => rows.about.indexOf(name)),
      ...fields.map((name) => (rows.fields.includes(name) ? rows.about.length + rows.fields.indexOf(name) : -1)),
    ];
    for await (const batch of sheetBatches(rows, job))
      yield lines(
        batch.map((row) => [
          undone ? `${title} (run undone)` : title,
          found.dataset,
          ...own.map((at) => row[at] ?? null),
        ]),
      );
  }
}

export const clipboardText = (rows: Entry[][]): string =>
  rows.map((row) => csvLine(row.map(neutralised), '\t', /["\r\n]/)).join('\n');
