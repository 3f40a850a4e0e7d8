// The pass over a file's records. Lines that are clearly not rows are only counted. The rest are written to the body,
// and given to the `Survey`, which looks for totals and headings.
import { checkFieldCount, LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { count } from '../base/words';
import { BodyWriter } from '../tables/written-body';
import { type LineCounts, noLines } from './file-info';
import type { Start } from './header';
import { Noted } from './line-notes';
import { lineChooser } from './lines/line-choices';
import { type FileRecord, filledCells, isEmpty, isFilled, kindOf, span, typedColumns } from './lines/records';
import type { SimpleLines } from './lines/simple-lines';
import { columnsOf } from './printed/columns';
import { HAS_PAGE_NUMBER, IS_PAGE_NUMBER, MAY_BE_WORDED } from './printed/labels';
import { LineSurvey } from './printed/survey';
import type { ReadOptions } from './settings';
import { TAIL_ROWS } from './tail';

export interface RecordSource {
  name: string;
  start: Start;
  /** From `start.first` to the end, empty records too. May be asked for twice. */
  records(): AsyncIterable<FileRecord[] | SimpleLines>;
  /** Set to get a table of all the file's lines, with what each was taken for. */
  everyLine?: boolean;
}

export type LineKind = Exclude<keyof LineCounts, 'continued'>;

const titleText = (record: FileRecord): string =>
  filledCells(record)
    .map((cell) => cell.trim())
    .join(' ');
/** Page numbers and dates change from page to page; the rest of a title does not. */
export const titleShape = (record: FileRecord): string => titleText(record).replace(/\d+/g, '0');

const FLUSHED_BYTES = 1 << 20;

export class FirstPass {
  readonly writer: BodyWriter;
  readonly survey: LineSurvey;
  readonly lines = noLines();
  readonly noted = {
    short: new Noted(),
    long: new Noted(),
    multiline: new Noted(),
    repeated: new Noted(),
    leftOut: new Noted(),
  };
  /** The kind of each written line that is not a row, by position. The pass itself adds to it only with `everyLine`. */
  readonly kinds = new Map<number, LineKind>();
  /** The last lines that could be rows, with their positions. */
  readonly last: (FileRecord & { row: number; isChosen: boolean })[] = [];
  readonly shifted: FileRecord[] = [];
  /** Columns that no line has filled, other than an odd one. */
  readonly unused: Set<number>;
  /**
   * The width of the widest row. If it exceeds `width`, the pass stops writing, and must be run again at this width.
   */
  widest: number;
  private readonly chosen: ReturnType<typeof lineChooser>;
  private readonly lastTyped?: [number, string];
  /** The last rows wait here, as they may be the titles of the next page. */
  private readonly waiting: FileRecord[] = [];
  private readonly named: number;
  /** Matches a word of the header, a title or a total, or a ruler. A full line with no match is certain to be a row. */
  private readonly suspect: RegExp;

  constructor(
    files: Files,
    private readonly source: RecordSource,
    private readonly settings: ReadOptions,
    readonly width: number,
  ) {
    const { sample, names } = source.start;
    this.writer = new BodyWriter(files, width);
    this.survey = new LineSurvey(columnsOf(sample, width));
    this.unused = new Set(Array.from({ length: width }, (_, column) => column));
    this.widest = width;
    this.chosen = lineChooser(settings.lines);
    this.named = names.findLastIndex(isFilled) + 1;
    const longestWord = (record: FileRecord) =>
      titleText(record)
        .match(/\p{L}+/gu)
        ?.sort((a, b) => b.length - a.length)[0] ?? '.';
    const words = [...source.start.header, ...source.start.titles].map(longestWord);
    const totals = this.survey.isNarrow ? [MAY_BE_WORDED.source] : [];
    this.suspect = new RegExp([...words, '---|===|___', ...totals].join('|'), this.survey.isNarrow ? 'gi' : 'g');
    const fitting = sample.filter((record) => span(record) <= names.length);
    // Where most rows are longer than the header, it is the header that is short.
    if (fitting.length * 2 >= sample.length)
      this.lastTyped = [...typedColumns(fitting)].sort(([a], [b]) => a - b).at(-1);
  }

  async run(): Promise<this> {
    const { waiting, source } = this;
    const { first, header, titles } = source.start;
    for (let line = 1; line < first.line; ) {
      const title = titles.find((each) => each.line === line);
      this.countNonRow(title ?? { line, lineCount: 1, cells: [] }, title ? 'titles' : 'empty');
      line += title?.lineCount ?? 1;
    }
    const headers = header.map((record) => record.cells.slice(0, span(record)).map((cell) => cell.trim()));
    const isHeader = (record: FileRecord, cells: string[] | undefined) =>
      !!cells &&
      record.cells[0]?.trim() === cells[0] &&
      cells.every((name, column) => record.cells[column]?.trim() === name) &&
      span(record) === cells.length;
    const headerEnd = header.at(-1)?.line ?? 0;
    const sort = (record: FileRecord) => {
      if (record.line <= headerEnd) this.countNonRow(record, isEmpty(record) ? 'empty' : 'header');
      else if (isHeader(record, headers[0])) this.newPage(record);
      else if (waiting.length === 0 && isHeader(record, headers[1])) this.countNonRow(record, 'repeatedHeaders');
      else waiting.push(record);
    };
    for await (const batch of source.records()) {
      if (Array.isArray(batch)) batch.forEach(sort);
      else this.takeSimple(batch, sort);
      this.takeWaiting(first.line + TAIL_ROWS);
      await this.writer.flush(FLUSHED_BYTES);
    }
    this.takeWaiting(0);
    return this;
  }

  private takeWaiting(left: number): void {
    for (const record of this.waiting.splice(0, Math.max(0, this.waiting.length - left))) this.take(record);
  }

  /** Writes consecutive lines that can only be rows in one go. Every other line is passed to `sort`. */
  private takeSimple(lines: SimpleLines, sort: (record: FileRecord) => void): void {
    const { survey, writer, suspect, unused, width } = this;
    const mayRun = !this.settings.lines && width === this.source.start.names.length && survey.columns.steady.length > 0;
    let [runFrom, runLine, runRows, lastFrom, nextSuspect] = [0, 0, 0, 0, -1];
    const endRun = (to: number) => {
      if (runRows === 0) return;
      writer.addLines(lines.text.slice(runFrom, to), lines.separator, runLine);
      this.lines.rows += runRows;
      const last = lines.part(lastFrom, to, runLine + runRows - 1);
      last.next();
      const record = last.record();
      survey.rowsEndWith(record);
      this.last.splice(0, this.last.length, { ...record, row: writer.rowCount - 1, isChosen: false });
      runRows = 0;
    };
    while (lines.next()) {
      if (nextSuspect < lines.from) {
        suspect.lastIndex = lines.from;
        nextSuspect = suspect.exec(lines.text)?.index ?? lines.text.length;
      }
      let isRow =
        mayRun && lines.count === width && nextSuspect >= lines.to && lines.to - lines.from < LIMITS.cellCharacters;
      isRow &&= this.widest === width && survey.isFull(lines);
      if (!isRow) {
        endRun(lines.from);
        sort(lines.record());
        continue;
      }
      if (runRows++ === 0) {
        this.takeWaiting(0);
        [runFrom, runLine] = [lines.from, lines.line];
      }
      survey.addRow(lines);
      lastFrom = lines.from;
      if (unused.size > 0) for (const column of unused) if (lines.isFilled(column)) unused.delete(column);
    }
    endRun(lines.text.length);
  }

  private newPage(repeated: FileRecord): void {
    const { waiting, survey } = this;
    const { titles } = this.source.start;
    const isTitle = (record: FileRecord) => {
      const text = titleText(record);
      const like = titles.filter((title) => titleShape(title) === titleShape(record));
      // A line that differs from a title by a number other than a page's may be the heading of the next ledger account.
      const isSame = HAS_PAGE_NUMBER.test(text) || like.some((title) => titleText(title) === text);
      return IS_PAGE_NUMBER.test(text) || (like.length > 0 && (isSame || !survey.oddLine(record, -1, false)?.mayHead));
    };
    const mayBeFront = (record: FileRecord) =>
      isEmpty(record) || isTitle(record) || survey.oddLine(record, -1, false)?.mayHead;
    const from = waiting.findLastIndex((record) => !mayBeFront(record)) + 1;
    for (const [at, record] of waiting.splice(0).entries()) {
      if (at >= from && !isEmpty(record) && isTitle(record) && !this.chosen(record.cells))
        this.countNonRow(record, 'titles');
      else this.take(record);
    }
    survey.headerRepeats();
    this.noted.repeated.add(repeated.line);
    this.countNonRow(repeated, 'repeatedHeaders');
  }

  /** Counts a line that is no row. */
  private countNonRow(record: FileRecord, kind: LineKind): void {
    this.lines[kind] += record.lineCount;
    if (!this.source.everyLine) return;
    this.kinds.set(this.writer.rowCount, kind);
    this.writer.add(record.line, 0, record.cells);
  }

  private take(record: FileRecord): void {
    if (isEmpty(record)) {
      this.countNonRow(record, 'empty');
      return;
    }
    const { cells, line, lineCount } = record;
    const { noted, survey, writer, last } = this;
    const { name: file, start } = this.source;
    let chosen = this.settings.lines && this.chosen(cells);
    if (cells.length > start.names.length && span(record) > start.names.length) {
      const [column = -1, kind] = this.lastTyped ?? [];
      const isShifted = !chosen && kind && kindOf(cells[column + span(record) - start.names.length]) === kind;
      if (isShifted && this.settings.shifted === 'skip') chosen = 'skip';
      else {
        if (isShifted && !this.settings.shifted && this.shifted.length < 1000) this.shifted.push(record);
        noted.long.add(line);
        this.widest = Math.max(this.widest, span(record));
        checkFieldCount(file, line, this.widest);
      }
    }
    if (chosen === 'skip' || chosen === 'header') {
      if (chosen === 'skip') survey.setAside(record);
      noted[chosen === 'skip' ? 'leftOut' : 'repeated'].add(line);
      this.countNonRow(record, chosen === 'skip' ? 'leftOut' : 'repeatedHeaders');
      return;
    }
    for (const cell of cells) {
      if (cell.length <= LIMITS.cellCharacters) continue;
      const message = `${file}, line ${line}, has a cell of over ${count(LIMITS.cellCharacters)} characters, which is the limit.`;
      throw new Refusal('limit', message, { place: { file, line } });
    }
    if (this.widest > this.width) return;
    const row = writer.rowCount;
    writer.add(line, 0, cells);
    this.lines.rows++;
    this.lines.continued += lineCount - 1;
    if (lineCount > 1) noted.multiline.add(line);
    if (last.push({ line, lineCount, cells, row, isChosen: !!chosen }) > TAIL_ROWS * 10)
      last.splice(0, last.length - TAIL_ROWS - 1);
    if (!survey.add(record, row, chosen)) this.countRow(record);
  }

  /** Notes what a line shows of the table, once it is known to be a row. */
  countRow({ cells, line }: FileRecord): void {
    if (cells.length < this.named) this.noted.short.add(line);
    if (this.unused.size > 0) for (const column of this.unused) if (isFilled(cells[column])) this.unused.delete(column);
  }
}
