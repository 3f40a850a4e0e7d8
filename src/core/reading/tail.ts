// Notes under a table.
import type { Start } from './header';
import { againstTypes, type FileRecord, filledCells, isFilled, isNumber, typedColumns } from './lines/records';
import { IS_END, IS_PAGE_NUMBER, statedRows, wordingOf } from './printed/labels';
import type { ReadOptions } from './settings';

/** How many of a table's last rows are looked at. */
export const TAIL_ROWS = 20;

export interface Tail {
  notes: FileRecord[];
  /** Rows that may be notes. */
  doubtful: FileRecord[];
  /** A note that gives the number of rows. */
  count?: { line: number; rows: number };
}

const textOf = (record: FileRecord) =>
  filledCells(record)
    .map((cell) => cell.trim())
    .join(' ');
const PROSE = /\S\s+\S+\s+\S|:/;

/** Finds the notes among a table's last `records`, which all lie below any total. `above` describes the line before. */
export function judgeTail(
  records: FileRecord[],
  { names, sample }: Start,
  above: { end: number; isTotal: boolean },
  { footer }: Pick<ReadOptions, 'footer'>,
): Tail {
  const width = names.filter(isFilled).length;
  const isSparse = (record: FileRecord) => filledCells(record).length * 2 <= width;
  const saysSo = (record: FileRecord) => {
    const text = textOf(record);
    const isBareTotal = wordingOf(text) === 'total' && !/\d/.test(text);
    return IS_END.test(text) || IS_PAGE_NUMBER.test(text) || statedRows(text) !== undefined || isBareTotal;
  };
  const followsTotal = above.isTotal && records.every((record) => filledCells(record).length < width || saysSo(record));
  const from = followsTotal ? 0 : records.findLastIndex((record) => !isSparse(record) && !saysSo(record)) + 1;
  const rows = sample.filter(({ line }) => line < (records[from]?.line ?? 0));
  if (footer === 'keep' || from === records.length) return { notes: [], doubtful: [] };

  const typed = typedColumns(rows);
  const hasValue = (record: FileRecord) =>
    !saysSo(record) &&
    (followsTotal
      ? record.cells.some((cell, column) => typed.get(column) === 'number' && isNumber(cell))
      : againstTypes(record, typed).fits > 0);
  const start = Math.max(from, records.findLastIndex(hasValue) + 1);
  const run = records.slice(start);
  const isProse = (cell: string, column: number) =>
    PROSE.test(cell) && rows.length > 1 && !rows.some(({ cells }) => PROSE.test(cells[column] ?? ''));
  const isWords = (record: FileRecord) => againstTypes(record, typed).misfits > 0 && !/\d/.test(textOf(record));
  const isUnlike = (record: FileRecord) => record.cells.some(isProse) || isWords(record);
  const isApart = (at: number) => {
    const before = records[start + at - 1];
    return (run[at] as FileRecord).line > (before ? before.line + before.lineCount : above.end);
  };
  const areRowsFull = rows.length > 0 && !rows.some(isSparse);
  const isProven = (record: FileRecord, at: number) =>
    saysSo(record) ||
    followsTotal ||
    (areRowsFull && isApart(at) && run.slice(at).some(isUnlike)) ||
    (areRowsFull && run.length > 2 && run.some(isWords) && !run.some((each) => /\d/.test(textOf(each))));

  const first = run.findIndex(isProven);
  const notes = first < 0 ? [] : run.slice(first);
  const doubtful = run
    .slice(0, run.length - notes.length)
    .filter((record, at) => isUnlike(record) && (areRowsFull || isApart(at)));
  const [count] = notes.flatMap((record) => {
    const stated = statedRows(textOf(record));
    return stated === undefined ? [] : { line: record.line, rows: stated };
  });
  return footer === 'skip' ? { notes: [...doubtful, ...notes], doubtful: [], count } : { notes, doubtful, count };
}
