import { CURRENCY_CODES } from '../../values/currencies';
import { codePattern, type FileRecord, filledCells, hasDecimals, isFilled, kindOf, patternOf } from '../lines/records';
import { cellAmount } from './sums';

/** What a table's first records show of its columns. */
export interface Columns {
  /** The columns that a total could add up: those that hold numbers, or are empty so far. */
  amounts: number[];
  /** The columns that have numbers with decimals. */
  money: Set<number>;
  /** The columns in `money` that are a running balance, which no total adds up. */
  running: number[];
  /** The columns that are neither in `amounts` nor the `currency`. */
  texts: number[];
  currency?: number;
  /** The columns that every row fills. A total or a heading leaves some of them empty. */
  steady: number[];
  /** For each column, the patterns of its codes and dates. */
  patterns: Set<string>[];
}

const CURRENCIES = new Set(CURRENCY_CODES);

const isCodeOrDate = (cell: string) => !!codePattern(cell) || kindOf(cell) === 'date';

/** Whether a column is a running balance: from row to row, it mostly changes by another amount of the row. */
function isRunning(rows: FileRecord[], column: number, others: number[]): boolean {
  const valueIn = ({ cells }: FileRecord, at: number) => cellAmount(cells[at] ?? '')[0];
  const steps = rows.slice(1).filter((row, at) => {
    const step = Math.abs(valueIn(row, column) - valueIn(rows[at] as FileRecord, column));
    return step > 0 && others.some((other) => Math.abs(Math.abs(valueIn(row, other)) - step) < 0.5);
  });
  return steps.length > 1 && steps.length * 2 >= rows.length - 1;
}

export function columnsOf(sample: FileRecord[], width: number): Columns {
  const all = Array.from({ length: width }, (_, column) => column);
  const withValues = sample.filter(({ cells }) => cells.some((cell) => (kindOf(cell) ?? 'text') !== 'text'));
  const records = withValues.length ? withValues : sample;
  const most = Math.max(0, ...records.map((record) => filledCells(record).length));
  const fullest = records.filter((record) => filledCells(record).length === most);
  const cellsIn = (of: FileRecord[], column: number) => of.map(({ cells }) => cells[column]).filter(isFilled);

  const first = all.find((column) => cellsIn(fullest, column).length > 0) ?? 0;
  const money = new Set(all.filter((column) => cellsIn(records, column).some(hasDecimals)));
  const amounts = all.filter((column) => {
    const own = cellsIn(fullest, column);
    const kinds = (own.length ? own : cellsIn(records, column)).flatMap((cell) => kindOf(cell) ?? []);
    // Whole numbers in the first column are keys, and the columns before it are for labels.
    if (column <= first && !money.has(column)) return false;
    return kinds.filter((kind) => kind === 'number').length * 2 >= kinds.length;
  });
  const currency = all.find((column) => {
    const cells = cellsIn(fullest, column);
    return column > first && cells.length > 0 && cells.every((cell) => CURRENCIES.has(cell.trim()));
  });
  const texts = all.filter((column) => column !== currency && !amounts.includes(column));

  const isAlwaysIn = (of: FileRecord[]) => (column: number) => of.every(({ cells }) => isFilled(cells[column]));
  const steadyTexts = texts.filter(isAlwaysIn(fullest));
  const rows = records.filter(({ cells }) => steadyTexts.every((column) => isFilled(cells[column])));
  return {
    amounts,
    money,
    running: [...money].filter((column) =>
      isRunning(rows, column, amounts.filter((other) => other < column).slice(-3)),
    ),
    texts,
    currency,
    steady: sample.length ? [...steadyTexts, ...amounts.filter(isAlwaysIn(rows))] : [],
    patterns: all.map((column) => new Set(cellsIn(fullest, column).filter(isCodeOrDate).map(patternOf))),
  };
}
