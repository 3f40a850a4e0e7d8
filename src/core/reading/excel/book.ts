// A workbook of any kind, cut down to its cells' text and the few facts about them that reading needs.
import type { CellObject, Range } from '@e965/xlsx';

/** Stands for a formula that has no result. A sheet with one is refused, but still counts as filled. */
const NO_RESULT = '=';

export class SheetCells {
  /** Rows and cells that the file lacks are holes. */
  readonly rows: ((string | undefined)[] | undefined)[] = [];
  readonly merges: Range[] = [];
  /** For each column, the last row that has a number with a fraction. */
  readonly lastFraction: number[] = [];
  /** The first row with a formula, the first with one that has no result, and whether any result is not zero. */
  readonly formulas: { first?: number; firstWithoutResult?: number; hasResult?: boolean } = {};
  width = 0;

  constructor(private readonly textOf: (cell: CellObject) => string) {}

  /** Rows and columns count from 0. */
  add(row: number, column: number, cell: CellObject): void {
    const isEmpty = cell.t === 'z' || cell.v === undefined;
    if (cell.f !== undefined) {
      this.formulas.first ??= row;
      if (isEmpty) this.formulas.firstWithoutResult ??= row;
      if (cell.v !== 0) this.formulas.hasResult = true;
    } else if (isEmpty) return;
    const cells = this.rows[row] ?? new Array<string>(this.width);
    this.rows[row] = cells;
    cells[column] = isEmpty ? NO_RESULT : this.textOf(cell);
    if (column >= this.width) this.width = column + 1;
    if (cell.t === 'n' && !Number.isInteger(cell.v)) this.lastFraction[column] = row;
  }
}

export interface BookSheet {
  name: string;
  isHidden: boolean;
  /** Absent if the sheet is damaged. */
  cells?: SheetCells;
}

export interface Book {
  sheets: BookSheet[];
  /** Whether Excel is told to work all formulas out when it opens the workbook. */
  asksToCalculate: boolean;
}

export const filledCount = (cells: SheetCells['rows'][0]): number => cells?.filter(Boolean).length ?? 0;
