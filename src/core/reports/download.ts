import type { Job } from '../base/job';
import type { FileId, Files } from '../base/store';
import { freeName, looseName } from '../base/words';
import type { Entry, Sheet } from '../findings/sheets';
import { STATE_HEADING, stateFields, stateOf } from '../operations/references/records';
import { keptRows, readPlainLines, readRows } from '../tables/rows';
import { findField, markField, only, shownFields, type Table } from '../tables/table';
import { csvExport, csvReport, lineThatMayRun, sheetLines, wouldRun } from './csv';
import { htmlReport } from './html';
import { jsonExport, jsonReport } from './json';
import type { Report } from './report';
import { writeText } from './text-file';

export const REPORT_FORMATS = ['csv', 'xlsx', 'html', 'json'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export const EXPORT_FORMATS = ['csv', 'tsv', 'xlsx', 'json'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface Download {
  name: string;
  file: FileId;
}

const NAME_CHARACTERS = 60;

/** A name that every file system takes, and that cannot leave its folder. A long one keeps the number of its run. */
export function safeFileName(title: string, extension: string): string {
  const [, head = '', tail = ''] = /^(.*?)(,? run \d+(?: \(undone\))?(?: by .*)?)?$/s.exec(title) ?? [];
  const cut = (text: string, most: number) => [...text.replace(/[\\/:*?"<>|\p{C}]+/gu, '_')].slice(0, most);
  const end = cut(tail, NAME_CHARACTERS / 2);
  const safe = [...cut(head, NAME_CHARACTERS - end.length), ...end].join('').replace(/^[. ]+|[. ]+$/g, '');
  return `${/^(?:con|prn|aux|nul|com\d|lpt\d)?(?:\.|$)/i.test(safe) ? `_${safe}` : safe}${extension && `.${extension}`}`;
}

/** A safe file name that is not in `taken`, whatever the letter case. The name is added to `taken`. */
export function freeFileName(title: string, extension: string, taken: Set<string>): string {
  const whole = (stem: string) => `${stem}${extension && `.${extension}`}`;
  const name = whole(freeName(safeFileName(title, ''), (stem) => taken.has(looseName(whole(stem)))));
  taken.add(looseName(name));
  return name;
}

export async function writeReport(files: Files, report: Report, format: ReportFormat, job: Job): Promise<Download> {
  const file =
    format === 'xlsx'
      ? await (await import('./xlsx')).xlsxReport(files, report, job)
      : await writeText(files, { csv: csvReport, html: htmlReport, json: jsonReport }[format](report, job));
  return { name: safeFileName(report.title, format), file };
}

/**
 * A table's user fields and surrogate keys, and the state of each record if it holds those. For all its rows or the
 * given ones.
 */
export async function dataSheet(files: Files, table: Table, rows?: Int32Array): Promise<Sheet> {
  const cells = await cellSheet(files, table, rows);
  if (!markField(table)) return cells;
  const states = await cellsOf(files, only(table, stateFields(table)), rows);
  return {
    about: [],
    fields: [...cells.fields, freeName(STATE_HEADING, (name) => !!findField(table, name))],
    length: cells.length,
    async read(from, to) {
      const own = await states(from, to);
      return (await cells.read(from, to)).map((row, at) => [...row, stateOf(own[at] ?? [])]);
    },
  };
}

async function cellsOf(files: Files, table: Table, rows?: Int32Array) {
  const numbers = rows ?? (await keptRows(files, table));
  return async (from: number, to: number) =>
    (await readRows(files, table, numbers.subarray(from, to))).map(({ cells }) => cells);
}

async function cellSheet(files: Files, table: Table, rows?: Int32Array): Promise<Sheet> {
  const shown = only(table, shownFields(table));
  const numbers = rows ?? (await keptRows(files, table));
  return {
    about: [],
    fields: shown.fields.map(({ name }) => name),
    length: numbers.length,
    read: await cellsOf(files, shown, numbers),
    async readLines(from, to, separator) {
      const wanted = numbers.subarray(from, to);
      const lines = await readPlainLines(files, shown, wanted, separator);
      const others = (
        await readRows(
          files,
          shown,
          wanted.filter((_, at) => lines[at] === undefined),
        )
      ).values();
      return Array.from(wanted, (_, at) => lines[at] ?? (others.next().value?.cells as Entry[]));
    },
  };
}

async function holdsFormula(sheet: Sheet, separator: string, job: Job): Promise<boolean> {
  if (sheet.fields.some(wouldRun)) return true;
  const suspects = (row: string | Entry[]) =>
    typeof row !== 'string' ? row : mayRun.test(row) ? row.split(separator) : [];
  const mayRun = lineThatMayRun(separator);
  for await (const rows of sheetLines(sheet, separator, job))
    if (rows.some((row) => suspects(row).some(wouldRun))) return true;
  return false;
}

async function isAscii(sheet: Sheet, separator: string, job: Job): Promise<boolean> {
  const isOther = (text: Entry | Entry[]) => /[^\0-\x7f]/.test(String(text));
  if (isOther(sheet.fields)) return false;
  for await (const rows of sheetLines(sheet, separator, job)) if (rows.some(isOther)) return false;
  return true;
}

/**
 * Text that is not ASCII gets a byte order mark, without which Excel garbles it. The mark is left out if the input was
 * UTF-8 without one (`isUnmarked`), since the system that wrote it may not expect one.
 */
async function* textExport(sheet: Sheet, separator: string, isUnmarked: boolean | undefined, job: Job) {
  if (!isUnmarked && !(await isAscii(sheet, separator, job))) yield '\ufeff';
  yield* csvExport(sheet, separator, job);
}

/**
 * Exports a sheet. The default format is CSV, or XLSX if a spreadsheet would run a cell as a formula. Text takes its
 * separator and its use of a byte order mark from `like`.
 */
export async function writeExport(
  files: Files,
  title: string,
  sheet: Sheet,
  like: Pick<Table, 'separator' | 'plainUtf8'>,
  wanted: ExportFormat | undefined,
  job: Job,
): Promise<Download> {
  const { separator, plainUtf8 } = like;
  const format = wanted ?? ((await holdsFormula(sheet, separator, job)) ? 'xlsx' : 'csv');
  const file =
    format === 'xlsx'
      ? await (await import('./xlsx')).xlsxSheets(files, [[title, sheet]], job)
      : await writeText(
          files,
          format === 'json'
            ? jsonExport(sheet, job)
            : textExport(sheet, format === 'tsv' ? '\t' : separator, plainUtf8, job),
        );
  return { name: safeFileName(title, format), file };
}
