// Goes through a table's lines once. It adds up those that can only be rows, and lists the few that could be totals or
// headings.
import type { LineChoice } from '../lines/line-choices';
import { type FileRecord, hasDecimals, isFilled, isNumber, kindOf, patternOf } from '../lines/records';
import type { SimpleLines } from '../lines/simple-lines';
import type { Columns } from './columns';
import { MAY_BE_WORDED, wordingOf } from './labels';
import { type Amount, cellAmount, Sums } from './sums';

/** A number on an odd line. */
export interface Figure {
  column: number;
  /** Its column's place among the amounts, or -1. */
  place: number;
  text: string;
  amount: Amount;
  isWhole: boolean;
  /** Whether the row above has it too, as it would a running balance. */
  repeats: boolean;
}

/** A line that is too empty for a row, or is worded like a total. */
export interface OddLine extends FileRecord {
  /** Its position among the lines that were written. */
  row: number;
  label: string;
  /** See `wordingOf`. `code` is a label that looks like the other cells of its column. */
  wording: ReturnType<typeof wordingOf> | 'code' | 'none';
  figures: Figure[];
  currency?: number;
  /** How many of the columns that rows always fill it leaves empty. */
  gaps: number;
  /** Its wording, and which columns it fills. Lines with the same shape are judged together. */
  shape: string;
  /** Whether it could head a group: it has a label and no money. */
  mayHead: boolean;
  /** The rows between the odd line before and this one. */
  above?: Sums;
  /** Whether an empty line or a ruler is above it. */
  isApart: boolean;
  /** Set where it stands just above or below a repeated header. */
  atHeader?: 'above' | 'below';
}

const MOST_LABELS = 3;
const MOST_CURRENCIES = 50;

/** A label may be spread over several cells, or stand beside other texts. */
function wordingOfAll(texts: string[]): ReturnType<typeof wordingOf> {
  const own = texts.map(wordingOf).find((wording) => wording !== 'other') ?? 'other';
  return own === 'worded' && texts.length > 1 && wordingOf(texts.join(' ')) === 'total' ? 'total' : own;
}

export class LineSurvey {
  readonly odd: OddLine[] = [];
  /** The rows since the last odd line. */
  rest: Sums;
  private readonly currencies = new Map<string, number>();
  private lastRow: readonly string[] = [];
  private lastCurrency: { cell?: string; number: number } = { number: 0 };
  private nextLine = 0;
  private isBelowHeader = false;

  constructor(readonly columns: Columns) {
    this.rest = new Sums(columns.amounts.length);
  }

  /** Returns whether the line is odd. */
  add(record: FileRecord, row: number, chosen?: LineChoice['as']): boolean {
    const odd = chosen === 'row' ? undefined : this.oddLine(record, row, chosen === 'total');
    this.nextLine = record.line + record.lineCount;
    if (!odd) {
      this.sum(record.cells, false);
      this.rowsEndWith(record);
      return false;
    }
    if (this.rest.rows + this.rest.rowsAside > 0) {
      odd.above = this.rest;
      this.rest = new Sums(this.rest.columns);
    }
    this.odd.push(odd);
    return true;
  }

  /**
   * Whether rows fill so few text columns that a line which fills them all could still be a total, going by its words.
   */
  get isNarrow(): boolean {
    const { texts, steady } = this.columns;
    return texts.filter((column) => steady.includes(column)).length <= MOST_LABELS;
  }

  /** Whether the current line leaves no column empty that rows fill. */
  isFull(lines: SimpleLines): boolean {
    for (const column of this.columns.steady) if (!lines.isFilled(column)) return false;
    return true;
  }

  /** Adds the current line as a row. It must be full and, if the table `isNarrow`, not worded like a total. */
  addRow(lines: SimpleLines): void {
    const { rest, columns } = this;
    const { text, cuts } = lines;
    const currency = this.currencyOf(columns.currency === undefined ? '' : lines.cell(columns.currency));
    for (let place = 0; place < columns.amounts.length; place++) {
      const at = (columns.amounts[place] as number) * 2;
      rest.add(currency, place, text, false, cuts[at], cuts[at + 1]);
    }
    rest.rows++;
  }

  /** Records the last row that was added, since the next line is compared with it. */
  rowsEndWith({ cells, line, lineCount }: FileRecord): void {
    this.lastRow = cells;
    this.nextLine = line + lineCount;
    this.isBelowHeader = false;
  }

  /** Sets aside a row that the user leaves out, since the file's own total may still include it. */
  setAside(record: FileRecord): void {
    const wording = this.oddLine(record, -1, false)?.wording;
    if (wording !== 'total' && wording !== 'worded' && wording !== 'none') this.sum(record.cells, true);
  }

  headerRepeats(): void {
    this.isBelowHeader = true;
    for (let at = this.odd.length - 1; this.rest.rows === 0 && this.odd[at]?.mayHead; at--) {
      const line = this.odd[at] as OddLine;
      line.atHeader = 'above';
      if (line.above) break;
    }
  }

  /** The line as an odd one, unless it can only be a row. */
  oddLine(record: FileRecord, row: number, isTotal: boolean): OddLine | undefined {
    const { cells } = record;
    const { texts, steady } = this.columns;
    let [gaps, filled, fresh, isWorded] = [0, 0, 0, false];
    for (const column of texts) {
      if (!isFilled(cells[column])) continue;
      // A caption such as `Name:` belongs to the cell beside it.
      if (!cells[column]?.endsWith(':') && ++filled > MOST_LABELS && !isTotal) return undefined;
      if (cells[column] !== this.lastRow[column]) fresh++;
    }
    for (const column of steady) if (!isFilled(cells[column])) gaps++;
    if (gaps === 0 && !isTotal) {
      // A full line is odd only by its wording. Two of its texts may be new, since a trailer has a tag and a count.
      for (const column of fresh > 2 ? [] : texts) isWorded ||= MAY_BE_WORDED.test(cells[column] ?? '');
      if (!isWorded) return undefined;
    }
    return this.describe(record, row, gaps, isTotal);
  }

  private describe(record: FileRecord, row: number, gaps: number, isTotal: boolean): OddLine | undefined {
    const { cells, line, lineCount } = record;
    const { amounts, money, patterns, currency: currencyColumn } = this.columns;
    const figures: Figure[] = [];
    /** Columns of the other cells, and of those among them that differ from the row above. */
    const [labels, fresh]: [number[], number[]] = [[], []];
    let filled = '';
    const figure = (column: number, text: string): Figure => ({
      column,
      place: amounts.indexOf(column),
      text: text.trim(),
      amount: cellAmount(text),
      isWhole: !hasDecimals(text),
      repeats: text === this.lastRow[column],
    });
    for (let column = 0; column < cells.length; column++) {
      const cell = cells[column];
      if (!isFilled(cell) || (column === currencyColumn && cell.trim().length === 3)) continue;
      if (!amounts.includes(column) || !(isNumber(cell) || /^\s*[-–]\s*$/.test(cell))) {
        labels.push(column);
        filled += `${column},`;
        if (cell !== this.lastRow[column]) fresh.push(column);
      } else if (!cell.includes('%')) figures.push(figure(column, cell));
    }

    const textIn = (column: number) => (cells[column] as string).trim();
    const words = labels.filter((column) => !isNumber(textIn(column)));
    let wording: OddLine['wording'] = isTotal ? 'total' : wordingOfAll(words.map(textIn));
    // A line that has a code or a date of its own is most likely a row, whatever else it says.
    const hasCode =
      (wording === 'other' || wording === 'worded') &&
      figures.length > 0 &&
      fresh.some((column) => patterns[column]?.has(patternOf(textIn(column))));
    if (wording === 'other' || (wording === 'worded' && hasCode && words.length > 1)) {
      if (gaps === 0 || (figures.some(({ column }) => money.has(column)) && fresh.length > 1)) return undefined;
      // Small whole numbers can add up by chance, so a label that only repeats the row above is treated as a code.
      const isCopy = labels.length > 0 && fresh.length === 0 && money.size === 0;
      wording = hasCode || isCopy ? 'code' : labels.length ? 'other' : 'none';
    } else {
      const numbers = labels.filter((column) => column > 0 && !words.includes(column));
      figures.push(...numbers.map((column) => figure(column, textIn(column))));
      if (gaps === 0 && !isTotal) {
        const isValue = (column: number) =>
          numbers.includes(column) || (wording === 'balance' && kindOf(cells[column]) === 'date');
        if (fresh.filter((column) => !isValue(column)).length > 1) return undefined;
        if (wording === 'total' && labels.length - numbers.length > 1) wording = 'worded';
      } else if (/^\*+$/.test(textIn(words[0] ?? 0))) wording = 'total';
    }
    const hasMoney = figures.some(({ column }) => money.size === 0 || money.has(column));
    const mayHead =
      !hasMoney &&
      labels.length > 0 &&
      gaps > 0 &&
      wording !== 'total' &&
      figures.length < (wording === 'worded' ? 1 : 2);
    if (!hasMoney && !mayHead && (wording === 'none' || wording === 'code' || wording === 'other')) return undefined;
    if (amounts.length === 0 && figures.length === 0 && !isTotal) return undefined;

    const label = (mayHead ? cells.filter(isFilled).map((cell) => cell.trim()) : labels.map(textIn)).join(' ');
    const code =
      cells[currencyColumn ?? -1]?.trim() || (this.currencies.size > 1 ? /\b[A-Z]{3}\b/.exec(label)?.[0] : '');
    return {
      line,
      lineCount,
      cells,
      row,
      label,
      wording,
      figures,
      currency: code ? this.currencies.get(code) : undefined,
      gaps,
      shape: mayHead ? `heading ${labels[0]} ${cells[labels[0] as number]?.search(/\S/)}` : `${wording} ${filled}`,
      mayHead,
      above: undefined,
      isApart: line > this.nextLine && row > 0,
      atHeader: this.isBelowHeader ? 'below' : undefined,
    };
  }

  private currencyOf(cell: string): number {
    const { currencies } = this;
    if (cell === this.lastCurrency.cell) return this.lastCurrency.number;
    const number = currencies.get(cell.trim()) ?? Math.min(currencies.size, MOST_CURRENCIES);
    if (number === currencies.size && number < MOST_CURRENCIES) currencies.set(cell.trim(), number);
    this.lastCurrency = { cell, number };
    return number;
  }

  private sum(cells: readonly string[], isAside: boolean): void {
    const { rest } = this;
    const { amounts, currency: column } = this.columns;
    const currency = this.currencyOf(column === undefined ? '' : (cells[column] ?? ''));
    for (let place = 0; place < amounts.length; place++) {
      const cell = cells[amounts[place] as number];
      if (cell) rest.add(currency, place, cell, isAside);
    }
    if (isAside) rest.rowsAside++;
    else rest.rows++;
  }
}
