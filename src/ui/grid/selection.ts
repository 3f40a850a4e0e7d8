import type { View } from '../../core/api/views';
import { Refusal } from '../../core/base/problem';
import { count } from '../../core/base/words';
import { call } from '../backend/client';
import type { Column } from './CellText';

export interface Spot {
  row: number;
  column: number;
}

export interface Selection {
  anchor: Spot;
  active: Spot;
}

const MOST_COPIED_ROWS = 100_000;

const range = ({ anchor, active }: Selection, axis: keyof Spot) =>
  [Math.min(anchor[axis], active[axis]), Math.max(anchor[axis], active[axis])] as const;

export const isSelected = (selection: Selection, spot: Spot): boolean =>
  (['row', 'column'] as const).every(
    (axis) => spot[axis] >= range(selection, axis)[0] && spot[axis] <= range(selection, axis)[1],
  );

/** Where a key moves to, as in a spreadsheet. Nothing for other keys. */
export function moved(
  { row, column }: Spot,
  key: string,
  far: boolean,
  last: Spot,
  pageRows: number,
): Spot | undefined {
  const step = far ? Number.POSITIVE_INFINITY : 1;
  const to = {
    ArrowUp: [row - step, column],
    ArrowDown: [row + step, column],
    ArrowLeft: [row, column - step],
    ArrowRight: [row, column + step],
    PageUp: [row - pageRows, column],
    PageDown: [row + pageRows, column],
    Home: [far ? 0 : row, 0],
    End: [far ? last.row : row, last.column],
  }[key] as [number, number] | undefined;
  return to && { row: Math.max(0, Math.min(last.row, to[0])), column: Math.max(0, Math.min(last.column, to[1])) };
}

/** Puts the selected cells on the clipboard for a spreadsheet, where none of them may run as a formula. */
export async function copy(view: View, columns: Column[], selection: Selection): Promise<void> {
  const [[top, bottom], [left, right]] = [range(selection, 'row'), range(selection, 'column')];
  if (bottom - top >= MOST_COPIED_ROWS)
    throw new Refusal('limit', `Up to ${count(MOST_COPIED_ROWS)} rows can be copied. Download the rest.`);
  const [{ rows }, { clipboardText }] = await Promise.all([
    call('page', { view, from: top, to: bottom + 1 }),
    import('../../core/reports/csv'),
  ]);
  await navigator.clipboard.writeText(
    clipboardText(rows.map((row) => columns.slice(left, right + 1).map(({ at }) => row[at] ?? null))),
  );
}
