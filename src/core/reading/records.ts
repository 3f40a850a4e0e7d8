import { NULL_MARKER } from '../fields/formats';
import { cellKind, whole } from '../fields/spellings';

/** One line of a text file or row of a sheet, before we know whether it is a title, the header or a row. */
export interface FileRecord {
  line: number;
  /** More than 1 where a cell holds line breaks. */
  lineCount: number;
  cells: string[];
  /** Its quotes do not pair up, so it can only be a title. */
  broken?: boolean;
}

export const isFilled = (cell: string | undefined): cell is string =>
  !!cell && ((cell > ' ~' && cell < '\x7f') || cell.trim() !== '');
export const filledCells = ({ cells }: FileRecord): string[] => cells.filter(isFilled);
/** Printed lists draw rulers, which hold no more than an empty line does. */
const RULER = /^[\s|+]*-{3}[-\s|+]*$/;
export const isEmpty = ({ cells }: FileRecord): boolean => !cells.some((cell) => isFilled(cell) && !RULER.test(cell));
/** Cells up to the last filled one. */
export const span = ({ cells }: FileRecord): number => cells.findLastIndex(isFilled) + 1;

export type Kind = ReturnType<typeof cellKind>;

/** A cell's kind, unless it is empty or may mean NULL. */
export const kindOf = (cell: string | undefined): Kind | undefined =>
  isFilled(cell) && !whole(NULL_MARKER).test(cell) ? cellKind(cell) : undefined;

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
