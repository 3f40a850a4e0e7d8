// One sheet of a workbook as records.
import type { CellObject, WorkBook, WorkSheet } from '@e965/xlsx';
import { checkpoint, type Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { plural, quoted } from '../base/words';
import { SYSTEM_COLUMNS } from '../tables/written-body';
import type { Input } from './delimited';
import { locateTable, type Start } from './header';
import { type FileRecord, isEmpty } from './lines/records';
import { detectSeparator } from './separator';
import type { ReadOptions } from './settings';
import { type Read, tabulate } from './tabulate';
import { headRecords } from './text-records';
import { cellReader } from './workbook-cells';

type Cells = (CellObject | undefined)[];

const HEAD_ROWS = 300;
const BATCH_ROWS = 5000;

export const rowsOf = (sheet: WorkSheet | undefined): (Cells | undefined)[] => sheet?.['!data'] ?? [];
export const filledCount = (cells: Cells | undefined): number =>
  cells?.filter((cell) => (cell?.v ?? cell?.f ?? '') !== '').length ?? 0;
const hasContent = (cell: CellObject | undefined) => cell !== undefined && (cell.f !== undefined || cell.t !== 'z');

/** Gives every row of a merged range its value. Across columns the value stays in the first, where it was typed. */
function fillMerges(sheet: WorkSheet): { line: number }[] {
  const rows = rowsOf(sheet);
  const merges = (sheet['!merges'] ?? []).filter(({ s, e }) => e.r > s.r && rows[s.r]?.[s.c]?.v !== undefined);
  for (const { s, e } of merges) {
    for (let r = s.r + 1; r <= Math.min(e.r, rows.length - 1); r++) {
      const row = rows[r];
      if (row && filledCount(row) > 0) row[s.c] = rows[s.r]?.[s.c];
    }
  }
  return merges.map(({ e }) => ({ line: e.r + 1 }));
}

/** The first row with a formula that has no result. Programs that write workbooks give none, or zero and a request to work them out. */
function uncalculatedRow(book: WorkBook, rows: (Cells | undefined)[]): number | undefined {
  const asksForIt = /^(?:1|true)$/.test(
    String((book.Workbook as { CalcPr?: { fullCalcOnLoad?: unknown } })?.CalcPr?.fullCalcOnLoad),
  );
  const rowWith = (passes: (cell: CellObject) => boolean) =>
    rows.findIndex((cells) => cells?.some((cell) => cell?.f !== undefined && passes(cell))) + 1;
  const empty = rowWith((cell) => cell.t === 'z' || cell.v === undefined);
  return empty || (asksForIt && !rowWith((cell) => cell.v !== 0) && rowWith(() => true)) || undefined;
}

export class Sheet {
  private readonly rows: (Cells | undefined)[];
  private readonly merges: { line: number }[];
  private readonly length: number;
  private readonly width: number;
  private readonly text: ReturnType<typeof cellReader>;
  private readonly numberColumns = new Set<number>();
  /** Set where a CSV file was opened as one column, and saved as a workbook. */
  private separator?: string;

  constructor(
    private readonly input: Input,
    private readonly book: WorkBook,
    readonly name: string,
  ) {
    const sheet = book.Sheets[name];
    if (!sheet) throw this.refusal('is damaged. Open it in Excel and save it again');
    this.merges = fillMerges(sheet);
    this.rows = rowsOf(sheet);
    this.text = cellReader(book.Workbook?.WBProps?.date1904 === true);
    this.length = this.rows.findLastIndex((cells) => cells?.some(hasContent)) + 1;
    this.width = this.rows.reduce((most, cells) => Math.max(most, (cells?.findLastIndex(hasContent) ?? -1) + 1), 0);
  }

  start(settings: ReadOptions): Start {
    const from = Math.max(
      0,
      this.rows.findIndex((cells) => filledCount(cells) > 0),
    );
    const head = () => this.between(from, Math.max(from, settings.headerLine ?? 0) + HEAD_ROWS);
    if (head().every(isEmpty)) throw this.refusal('is empty: it has no header and no rows');
    if (this.width === 1 && !this.separator) {
      const lines = head().map(({ cells }) => cells[0]);
      const separator = detectSeparator(lines.join('\n'), '"');
      if (separator && new RegExp(`\\p{L}"?[${separator[0]?.replace('^', '\\^')}]"?\\p{L}`, 'u').test(lines[0] ?? ''))
        this.separator = separator;
    }
    return locateTable(this.input.name, head(), settings);
  }

  async read(files: Files, settings: ReadOptions, job: Job): Promise<Read> {
    const { name, everyLine } = this.input;
    const line = uncalculatedRow(this.book, this.rows);
    if (line)
      throw this.refusal(
        `has formulas that were never calculated, from row ${line}. Open the workbook in Excel and save it again`,
        line,
      );
    const start = this.start(settings);
    const merged = this.merges.filter((merge) => merge.line > (start.header.at(-1)?.line ?? 0)).length;
    const covers = plural(merged, 'merged cell covers', 'merged cells cover');
    const notes = merged ? [`${covers} several rows; each of those rows was given the value.`] : [];
    const about = { kind: 'workbook', sheet: this.name, sheets: this.book.SheetNames, notes } as const;
    const result = await tabulate(
      files,
      { name, start, everyLine, records: () => this.records(start, job) },
      settings,
      about,
      job,
    );
    for (const field of result.fields)
      if (this.numberColumns.has(field.column - SYSTEM_COLUMNS)) field.storedNumbers = true;
    return result;
  }

  private async *records({ first }: Start, job: Job): AsyncGenerator<FileRecord[]> {
    this.numberColumns.clear();
    for (let r = first.line - 1; r < this.length; r += BATCH_ROWS) {
      await checkpoint(job, `Reading ${this.input.name}`, r / this.length);
      yield this.between(r, r + BATCH_ROWS);
    }
  }

  private between(from: number, to: number): FileRecord[] {
    return Array.from({ length: Math.max(0, Math.min(to, this.length) - from) }, (_, at) => this.record(from + at));
  }

  private record(r: number): FileRecord {
    const { rows, width, separator } = this;
    const cells = new Array<string>(width);
    for (let c = 0; c < width; c++) {
      const cell = rows[r]?.[c];
      cells[c] = cell?.t === 'z' ? '' : this.text(cell);
      if (cell?.t === 'n' && !Number.isInteger(cell.v)) this.numberColumns.add(c);
    }
    const inner = separator && headRecords(cells[0] as string, { separator, quote: '"' }, 1, 1)[0]?.cells;
    return { line: r + 1, lineCount: 1, cells: inner || cells };
  }

  private refusal(cause: string, line?: number): Refusal {
    const file = this.input.name;
    return new Refusal('file', `Sheet ${quoted(this.name)} of ${file} ${cause}.`, { place: { file, line } });
  }
}
