// One sheet of a workbook as records.
import { checkpoint, type Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { plural, quoted } from '../base/words';
import { SYSTEM_COLUMNS } from '../tables/written-body';
import type { Input } from './delimited';
import { type Book, type BookSheet, filledCount, type SheetCells } from './excel/book';
import { locateTable, type Start } from './header';
import { type FileRecord, isEmpty } from './lines/records';
import { detectSeparator } from './separator';
import type { ReadOptions } from './settings';
import { type Read, tabulate } from './tabulate';
import { headRecords } from './text-records';

const HEAD_ROWS = 300;
const BATCH_ROWS = 5000;

/** Gives every row of a merged range its value. Across columns the value stays in the first, where it was typed. */
function fillMerges({ rows, merges }: SheetCells): { line: number }[] {
  const tall = merges.filter(({ s, e }) => e.r > s.r && rows[s.r]?.[s.c] !== undefined);
  for (const { s, e } of tall) {
    for (let r = s.r + 1; r <= Math.min(e.r, rows.length - 1); r++) {
      const row = rows[r];
      if (row && filledCount(row) > 0) row[s.c] = rows[s.r]?.[s.c];
    }
  }
  return tall.map(({ e }) => ({ line: e.r + 1 }));
}

/** The first row with a formula that has no result. Programs that write workbooks give none, or zero and a request to work them out. */
const uncalculatedRow = ({ asksToCalculate }: Book, { formulas }: SheetCells): number | undefined =>
  formulas.firstWithoutResult ?? (asksToCalculate && !formulas.hasResult ? formulas.first : undefined);

export class Sheet {
  readonly name: string;
  private readonly cells: SheetCells;
  private readonly merges: { line: number }[];
  /** Set where a CSV file was opened as one column, and saved as a workbook. */
  private separator?: string;

  constructor(
    private readonly input: Input,
    private readonly book: Book,
    { name, cells }: BookSheet,
  ) {
    this.name = name;
    if (!cells) throw this.refusal('is damaged. Open it in Excel and save it again');
    this.cells = cells;
    this.merges = fillMerges(cells);
  }

  start(settings: ReadOptions): Start {
    const from = Math.max(
      0,
      this.cells.rows.findIndex((cells) => filledCount(cells) > 0),
    );
    const head = () => this.between(from, Math.max(from, settings.headerLine ?? 0) + HEAD_ROWS);
    if (head().every(isEmpty)) throw this.refusal('is empty: it has no header and no rows');
    if (this.cells.width === 1 && !this.separator) {
      const lines = head().map(({ cells }) => cells[0]);
      const separator = detectSeparator(lines.join('\n'), '"');
      if (separator && new RegExp(`\\p{L}"?[${separator[0]?.replace('^', '\\^')}]"?\\p{L}`, 'u').test(lines[0] ?? ''))
        this.separator = separator;
    }
    return locateTable(this.input.name, head(), settings);
  }

  async read(files: Files, settings: ReadOptions, job: Job): Promise<Read> {
    const { name, everyLine } = this.input;
    const line = (uncalculatedRow(this.book, this.cells) ?? -1) + 1;
    if (line)
      throw this.refusal(
        `has formulas that were never calculated, from row ${line}. Open the workbook in Excel and save it again`,
        line,
      );
    const start = this.start(settings);
    const merged = this.merges.filter((merge) => merge.line > (start.header.at(-1)?.line ?? 0)).length;
    const covers = plural(merged, 'merged cell covers', 'merged cells cover');
    const notes = merged ? [`${covers} several rows; each of those rows was given the value.`] : [];
    const about = {
      kind: 'workbook',
      sheet: this.name,
      sheets: this.book.sheets.map((sheet) => sheet.name),
      notes,
    } as const;
    const result = await tabulate(
      files,
      { name, start, everyLine, records: () => this.records(start, job) },
      settings,
      about,
      job,
    );
    for (const field of result.fields)
      if ((this.cells.lastFraction[field.column - SYSTEM_COLUMNS] ?? -1) >= start.first.line - 1)
        field.storedNumbers = true;
    return result;
  }

  private async *records({ first }: Start, job: Job): AsyncGenerator<FileRecord[]> {
    const { length } = this.cells.rows;
    for (let r = first.line - 1; r < length; r += BATCH_ROWS) {
      await checkpoint(job, `Reading ${this.input.name}`, r / length);
      yield this.between(r, r + BATCH_ROWS);
    }
  }

  private between(from: number, to: number): FileRecord[] {
    return Array.from({ length: Math.max(0, Math.min(to, this.cells.rows.length) - from) }, (_, at) =>
      this.record(from + at),
    );
  }

  private record(r: number): FileRecord {
    const [{ rows, width }, { separator }] = [this.cells, this];
    const cells = new Array<string>(width);
    for (let c = 0; c < width; c++) cells[c] = rows[r]?.[c] ?? '';
    const inner = separator && headRecords(cells[0] as string, { separator, quote: '"' }, 1, 1)[0]?.cells;
    return { line: r + 1, lineCount: 1, cells: inner || cells };
  }

  private refusal(cause: string, line?: number): Refusal {
    const file = this.input.name;
    return new Refusal('file', `Sheet ${quoted(this.name)} of ${file} ${cause}.`, { place: { file, line } });
  }
}
