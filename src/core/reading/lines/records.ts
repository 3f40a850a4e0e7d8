import { NULL_MARKER } from '../../values/formats';
import { cellKind, fullMatch, isAmount } from '../../values/spellings';

/** One line of a text file or row of a sheet, before we know whether it is a title, the header or a row. */
export interface FileRecord {
  line: number;
  /** More than 1 where a cell holds line breaks. */
  lineCount: number;
  cells: string[];
  /** Its quotes do not pair up, so it can only be a title. */
  broken?: boolean;
}

export function isFilled(cell: string | undefined): cell is string {
  if (!cell) return false;
  const first = cell.charCodeAt(0);
  return (first > 32 && first < 127) || cell.trim() !== '';
}
export const filledCells = ({ cells }: FileRecord): string[] => cells.filter(isFilled);
/** A line of dashes or the like, as printed lists draw. It counts as an empty line. */
const RULER = /^[\s|+:]*(?:-{3}|={3}|_{3})[-=_\s|+:]*$/;
export function isEmpty({ cells }: FileRecord): boolean {
  for (const cell of cells) {
    const first = cell.charCodeAt(0);
    if ((first > 47 && first < 58) || (first > 64 && first < 91) || (isFilled(cell) && !RULER.test(cell))) return false;
  }
  return true;
}
/** The number of cells up to and including the last filled one. */
export const span = ({ cells }: FileRecord): number => cells.findLastIndex(isFilled) + 1;

export type Kind = ReturnType<typeof cellKind>;

/** A cache for `kindOf`. The first lines of a file are judged many times over, and matching dates is slow. */
const knownKinds = new Map<string, Kind | undefined>();

/** A cell's kind, unless it is empty or may mean NULL. */
export function kindOf(cell: string | undefined): Kind | undefined {
  if (!isFilled(cell)) return undefined;
  if (knownKinds.has(cell)) return knownKinds.get(cell);
  if (knownKinds.size > 5000) knownKinds.clear();
  const kind = fullMatch(NULL_MARKER).test(cell) ? undefined : cellKind(cell);
  knownKinds.set(cell, kind);
  return kind;
}

const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:[.,]\d+)?$/;
export const isNumber = (cell: string): boolean =>
  PLAIN_NUMBER.test(cell) || (/\d|[-–]/.test(cell) && !/[a-z]{4}/i.test(cell) && isAmount(cell));
export const hasDecimals = (cell: string): boolean => /\d[.,]\d/.test(cell) && isNumber(cell);

/** Such as `AAA-9` for `INV-1001`. */
export const patternOf = (cell: string): string => cell.trim().replace(/\d+/g, '9').replace(/\p{L}/gu, 'A');
/** Like `patternOf`, but undefined unless the cell is a code with a digit in it. */
export const codePattern = (cell: string): string | undefined =>
  /^-?(?=.*\d)[\p{L}\d#][-\p{L}\d_.,:/#]*$/u.test(cell.trim()) ? patternOf(cell) : undefined;

/** The columns in which most cells of these records are numbers, or most are dates. */
export function typedColumns(records: FileRecord[]): Map<number, Kind> {
  const typed = new Map<number, Kind>();
  const width = Math.max(0, ...records.map(({ cells }) => cells.length));
  for (let column = 0; column < width; column++) {
    const kinds = records.flatMap(({ cells }) => kindOf(cells[column]) ?? []);
    for (const kind of ['number', 'date'] as const) {
      if (kinds.filter((found) => found === kind).length * 2 > kinds.length) typed.set(column, kind);
    }
  }
  return typed;
}

/** How many of a record's cells are, and how many are not, what their typed column holds. */
export function againstTypes({ cells }: FileRecord, typed: Map<number, Kind>): { fits: number; misfits: number } {
  const verdicts = [...typed].flatMap(([column, kind]) =>
    kindOf(cells[column]) ? [kindOf(cells[column]) === kind] : [],
  );
  const fits = verdicts.filter(Boolean).length;
  return { fits, misfits: verdicts.length - fits };
}

/** The commonest value; the earliest where several tie. */
export function commonest(values: number[]): number | undefined {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
