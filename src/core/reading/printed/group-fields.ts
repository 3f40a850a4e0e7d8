// Group headings as fields of the rows under them.
import type { Cell } from '../../tables/body';
import { isFilled } from '../lines/records';
import type { Total } from './groups';
import type { OddLine } from './survey';

/** A field that holds the headings of one depth: one of their cells if it has that `column`, else all their text. */
export interface GroupField {
  depth: number;
  column?: number;
}

/**
 * Returns the fields for the group headings, and `cellsFor`, which must be called in row order. `isFree` says whether a
 * column has a name but is empty in every row. A heading's cell in such a column becomes its rows' value there.
 */
export function groupFields(totals: Total[], isFree: (column: number) => boolean) {
  const groups = totals
    .flatMap(({ heading, line }) => (heading ? { heading, end: line.row } : []))
    .sort((a, b) => a.heading.row - b.heading.row);
  const columns: Set<number>[] = [];
  const ends: number[] = [];
  for (const { heading, end } of groups) {
    while ((ends.at(-1) ?? Number.POSITIVE_INFINITY) < heading.row) ends.pop();
    const own = columns[ends.length] ?? new Set();
    columns[ends.length] = own;
    for (const [column, cell] of heading.cells.entries()) if (isFilled(cell)) own.add(column);
    ends.push(end);
  }
  const fields = columns.flatMap((own, depth): GroupField[] => {
    const isOwn = (column: number) => isFree(column) && !columns.some((other, at) => at !== depth && other.has(column));
    return [...own].every(isOwn) ? [...own].map((column) => ({ depth, column })) : [{ depth }];
  });

  const open: { heading: OddLine; end: number }[] = [];
  let [next, cells]: [number, Cell[]] = [0, []];
  /** The cells stay the same up to this row. */
  let until = -1;
  const cellsFor = (row: number): Cell[] => {
    if (row <= until) return cells;
    const before = open.at(-1);
    for (;;) {
      const [last, coming] = [open.at(-1), groups[next]];
      if (last && last.end < Math.min(row, coming?.heading.row ?? row)) open.pop();
      else if (coming && coming.heading.row < row) open.push(groups[next++] as (typeof open)[number]);
      else break;
    }
    until = Math.min(
      open.at(-1)?.end ?? Number.POSITIVE_INFINITY,
      groups[next]?.heading.row ?? Number.POSITIVE_INFINITY,
    );
    if (open.at(-1) === before) return cells;
    cells = fields.map(({ depth, column }) => {
      const heading = open[depth]?.heading;
      return (column === undefined ? heading?.label : heading?.cells[column]?.trim()) ?? null;
    });
    return cells;
  };
  return { fields, cellsFor };
}
