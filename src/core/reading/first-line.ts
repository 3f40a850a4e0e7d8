// Whether a table's first line is its header.
import { codePattern, type FileRecord, hasDecimals, isFilled, kindOf, typedColumns } from './lines/records';

const PERIOD =
  /^(?:(?:19|20)\d\d(?:[-/.]?(?:0[1-9]|1[0-2]))?|\d\d?[-/.](?:19|20)\d\d|(?:[QHPM]|FY|KW)[- ]?\d+(?:[-/]\d+)?)$/i;

/** Columns headed 1, 2, 3 are periods too. */
const countsUp = (cells: string[], column: number) =>
  [-1, 1].some(
    (step) => /^\d+$/.test(cells[column + step] ?? '') && Number(cells[column + step]) === Number(cells[column]) + step,
  );

/** Whether a file's only line is a row rather than a header: it has a date, an amount, or nothing but long codes. */
function isLoneRow(cells: string[]): boolean {
  const isCode = (cell: string) => !!codePattern(cell) && /\d{3}/.test(cell) && !PERIOD.test(cell);
  const isValue = (cell: string) => kindOf(cell) === 'date' || (hasDecimals(cell) && !PERIOD.test(cell));
  return cells.some(isValue) || cells.filter(isFilled).every(isCode);
}

/** Judges the first line by those below it. It is a row only if it has their dates, decimals or patterns of codes. */
export function judgeFirstLine(first: FileRecord, below: FileRecord[]): 'row' | 'header' | 'unsure' {
  const cells = first.cells.map((cell) => cell.trim());
  if (below.length === 0) return isLoneRow(cells) ? 'row' : 'header';
  const typed = typedColumns(below);
  const found = { values: 0, codes: 0, overValues: 0, overCodes: 0 };
  for (const [column, cell] of cells.entries()) {
    const [kind, pattern] = [kindOf(cell), codePattern(cell)];
    const others = below.map((record) => record.cells[column]?.trim()).filter(isFilled);
    const mostly = (passes: (other: string) => boolean) => others.filter(passes).length * 2 > others.length;
    if (!kind || (PERIOD.test(cell) && !mostly((other) => PERIOD.test(other)))) continue;
    if (typed.has(column) && kind !== typed.get(column) && !(pattern && /^\d+$/.test(cell))) found.overValues++;
    else if (typed.has(column) && (kind === 'date' || hasDecimals(cell))) found.values++;
    else if (!pattern) found.overCodes += Number(mostly((other) => !!codePattern(other)));
    else if (kind === 'number' && countsUp(cells, column)) continue;
    else if (typed.has(column) || others.filter((other) => codePattern(other) === pattern).length * 4 > others.length)
      found.codes++;
  }
  if (found.values > found.overValues) return 'row';
  if (found.overValues + found.overCodes > 0) return found.values > 0 ? 'unsure' : 'header';
  if (found.codes > 0) return 'row';
  // A line that repeats the first entirely is the header printed again, so it is no sign that the first is a row.
  const others = below.filter((record) => record.cells.some((cell, column) => cell.trim() !== cells[column]));
  const recurs = (cell: string, column: number) =>
    kindOf(cell) === 'text' && others.some((record) => record.cells[column]?.trim() === cell);
  return cells.some(recurs) ? 'unsure' : 'header';
}
