// Adds a file's amounts up while it is read, before any field has a type. Sums are in hundredths, which doubles hold
// exactly up to 90 trillion. `1.200` may be 1200 or 1.2, so such cells are summed apart, and a total may agree either
// way.
import { NEGATIVE } from '../../values/numbers';

const [ZERO, NINE, POINT, COMMA, MINUS, BRACKET] = [48, 57, 46, 44, 45, 40];
const IS_NEGATIVE = new RegExp(NEGATIVE);
const HUNDREDTHS = [100, 10, 1];

/**
 * Adds the cell between `from` and `to` in `text` to `values[at]`, in hundredths. If its mark could be decimal or
 * grouping, as in `1.200`, its digits are added to `values[at + 1]` instead.
 */
function addCell(values: number[], at: number, text: string, from: number, to: number): void {
  let digits = 0;
  let places = 0;
  let mark = 0;
  let marks = 0;
  let isNegative = false;
  let isDressed = false;
  for (let i = from; i < to; i++) {
    const code = text.charCodeAt(i);
    if (code >= ZERO && code <= NINE) {
      digits = digits * 10 + (code - ZERO);
      places++;
    } else if (code === POINT || code === COMMA) {
      // A dot that no digit follows ends a word, as in `Cr.`.
      if (i + 1 === to || text.charCodeAt(i + 1) > NINE || text.charCodeAt(i + 1) < ZERO) continue;
      marks = code === mark || marks === 0 ? marks + 1 : -1;
      // Only a decimal mark can come after a zero, or after four digits.
      if (marks === 1 && (digits === 0 || digits > 999)) marks = -1;
      mark = code;
      places = 0;
    } else if (code === MINUS || code === BRACKET) isNegative = true;
    else if (code > NINE) isDressed = true;
  }
  const cell = isDressed ? text.slice(from, to) : '';
  if (isDressed && /\d[eE][-+]?\d/.test(cell)) {
    values[at] = (values[at] as number) + (Number(cell.replace(',', '.')) * 100 || 0);
    return;
  }
  if (isDressed ? IS_NEGATIVE.test(cell) : isNegative) digits = -digits;
  if (marks === 0 || marks > 1) places = 0;
  if (marks === 1 && places === 3) values[at + 1] = (values[at + 1] as number) + digits;
  else
    values[at] =
      (values[at] as number) + (places > 2 ? digits / 10 ** (places - 2) : digits * (HUNDREDTHS[places] as number));
}

/**
 * A cell's value, or a sum, in hundredths, under both notations of `1.200`: with the mark as grouping, and as decimal.
 */
export type Amount = readonly [grouping: number, decimal: number];

const amountOf = (sure: number, open: number): Amount => [sure + open * 100, sure + open / 10];

export function cellAmount(cell: string): Amount {
  const values = [0, 0];
  addCell(values, 0, cell, 0, cell.length);
  return amountOf(values[0] as number, values[1] as number);
}

/** Which of an `Amount`'s two notations brings two amounts closest. */
export const closestNotation = (a: Amount, b: Amount): 0 | 1 =>
  Math.abs(a[0] - b[0]) <= Math.abs(a[1] - b[1]) ? 0 : 1;

/**
 * Whether two amounts agree in either notation. A total may be rounded to hundredths, or to a spreadsheet's 15 digits.
 */
export const isSame = (a: Amount, b: Amount): boolean =>
  Math.min(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1])) <= 0.500001 + Math.abs(a[0]) * 5e-15;

/** For each currency and column there are two values for rows, and two for lines that are set aside. */
const VALUES = 4;

/**
 * The sums of some lines. A line that is set aside, such as an opening balance, may or may not be in a file's total.
 */
export class Sums {
  rows = 0;
  rowsAside = 0;
  private readonly values: number[] = [];

  constructor(readonly columns: number) {}

  add(currency: number, column: number, text: string, isAside: boolean, from = 0, to = text.length): void {
    this.reach((currency + 1) * this.columns * VALUES);
    addCell(this.values, (currency * this.columns + column) * VALUES + (isAside ? 2 : 0), text, from, to);
  }

  setAside(currency: number, column: number, hundredths: number): void {
    this.reach((currency + 1) * this.columns * VALUES);
    const at = (currency * this.columns + column) * VALUES + 2;
    this.values[at] = (this.values[at] as number) + hundredths;
  }

  addAll(other: Sums): this {
    this.rows += other.rows;
    this.rowsAside += other.rowsAside;
    this.reach(other.values.length);
    for (let at = 0; at < other.values.length; at++)
      this.values[at] = (this.values[at] as number) + (other.values[at] as number);
    return this;
  }

  /** A column's sum in one currency, or in all currencies together if none is given. */
  of(column: number, currency: number | undefined, withAside: boolean): Amount {
    const { values, columns } = this;
    let [sure, open] = [0, 0];
    for (let at = ((currency ?? 0) * columns + column) * VALUES; at < values.length; at += columns * VALUES) {
      sure += (values[at] as number) + (withAside ? (values[at + 2] as number) : 0);
      open += (values[at + 1] as number) + (withAside ? (values[at + 3] as number) : 0);
      if (currency !== undefined) break;
    }
    return amountOf(sure, open);
  }

  private reach(length: number): void {
    while (this.values.length < length) this.values.push(0);
  }
}
