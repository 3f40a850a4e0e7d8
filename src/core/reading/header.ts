import { Refusal } from '../problem';
import { freeName } from '../words';
import {
  againstTypes,
  commonest,
  type FileRecord,
  filledCells,
  isEmpty,
  isFilled,
  kindOf,
  span,
  typedColumns,
} from './records';
import type { Reading } from './settings';

/** Where a table starts in its file. */
export interface Start {
  first: FileRecord;
  header: boolean;
  /** Non-empty records above it. */
  titles: FileRecord[];
  /** Rows near the top, to judge others by. */
  sample: FileRecord[];
}

const MOST_TITLES = 40;
const TYPING_ROWS = 40;

const isAllText = (record: FileRecord) => filledCells(record).every((cell) => kindOf(cell) === 'text');
/** Such as `Period:` beside its value. */
const isLabelled = (record: FileRecord) =>
  filledCells(record).length <= 2 && /:\s*$/.test(filledCells(record)[0] ?? '');
const distinctCells = (record: FileRecord) => new Set(filledCells(record)).size;
const follows = (above: FileRecord, below: FileRecord) => above.line + above.lineCount === below.line;

/** With one column there is no width to go by: a title is followed by a gap, then a word above values. */
function singleColumnStart(records: FileRecord[]): number {
  const at = records.findIndex((record, i) => i > 0 && !follows(records[i - 1] as FileRecord, record));
  const hasDigit = (record: FileRecord) => /\d/.test(filledCells(record)[0] ?? '');
  const below = records.slice(at + 1);
  const titled =
    at > 0 && at <= 4 && records.slice(0, at).every((record) => /\S\s+\S/.test(filledCells(record)[0] ?? ''));
  return titled && !hasDigit(records[at] as FileRecord) && below.length > 0 && below.every(hasDigit) ? at : 0;
}

/** Position of the table's first record. When in doubt it is the earlier one, since a title is never checked. */
function findStart(records: FileRecord[]): number {
  const several = records.filter((record) => !record.broken && record.cells.length > 1);
  const width = commonest(several.map(({ cells }) => cells.length)) ?? 1;
  const regular = several.filter(({ cells }) => cells.length === width);
  const used = Array.from({ length: width }, (_, c) => regular.some(({ cells }) => isFilled(cells[c]))).filter(
    Boolean,
  ).length;
  if (used <= 1) return singleColumnStart(records);

  const usualSpan = commonest(regular.map(span));
  const couldStart = (record: FileRecord) => {
    if (record.broken || isLabelled(record)) return false;
    const shaped =
      record.cells.length === width || span(record) === usualSpan || (span(record) > width && isAllText(record));
    const unnamedFirst = isFilled(record.cells[0]) || used > 2 ? 0 : 1;
    return shaped && (filledCells(record).length + unnamedFirst) * 2 > used;
  };
  const typedBelow = (at: number) => typedColumns(records.slice(at + 1, at + 1 + TYPING_ROWS));
  const looksLikeData = (at: number) => {
    const { fits, misfits } = againstTypes(records[at] as FileRecord, typedBelow(at));
    return fits > 0 && misfits === 0;
  };

  let at = records.slice(0, MOST_TITLES).findIndex(couldStart);
  if (at < 0) return 0;

  // A header may be shorter or longer than its rows, or leave most of them unnamed.
  const [above, found] = [records[at - 1], records[at] as FileRecord];
  if (above && follows(above, found) && !above.broken && !isLabelled(above) && isAllText(above) && !isAllText(found)) {
    const opensWithValue = kindOf(found.cells[0]) !== 'text' && above.cells.length === width;
    if (
      filledCells(above).length > 1
        ? looksLikeData(at) || at === records.length - 1
        : opensWithValue && looksLikeData(at)
    )
      return at - 1;
  }

  // Among text alone nothing shows that the wider line is a header, so it is kept as a row.
  if (
    above &&
    follows(above, found) &&
    isAllText(above) &&
    !isLabelled(above) &&
    filledCells(above).length > 1 &&
    above.cells.length < width &&
    typedBelow(at).size === 0
  )
    return at - 1;

  // Notes and group names can be nearly as full as the header that follows them.
  for (let next = at + 1; next < Math.min(records.length - 1, at + 12); next++) {
    const [current, record] = [records[at] as FileRecord, records[next] as FileRecord];
    if (!couldStart(record)) continue;
    const typed = typedBelow(next);
    const apart = !follows(records[next - 1] as FileRecord, record);
    if (!isAllText(record)) {
      if (looksLikeData(next) && filledCells(record).length === used) break;
      continue;
    }
    const labelsValues = typed.size > 0 && againstTypes(record, typed).misfits === typed.size;
    const fuller = distinctCells(record) > distinctCells(current) || (labelsValues && current.cells.length > width);
    const details =
      apart &&
      labelsValues &&
      next === at + 1 &&
      (!isAllText(current) || filledCells(current).some((cell) => /: /.test(cell)));
    if (details) at = next;
    else if (fuller && (labelsValues || apart) && (apart || !looksLikeData(next - 1))) at = next;
  }
  return at;
}

/** The first record is data only if it fits every typed column and one of its text cells recurs below. */
function isData(first: FileRecord, below: FileRecord[]): boolean {
  const typed = typedColumns(below.slice(0, TYPING_ROWS));
  const { fits, misfits } = againstTypes(first, typed);
  if (misfits > 0) return false;
  // Among text alone, a whole repeat is a header printed again.
  const others = fits > 0 ? below : below.filter(({ cells }) => cells.some((cell, c) => cell !== first.cells[c]));
  return first.cells.some((cell, c) => kindOf(cell) === 'text' && others.some(({ cells }) => cells[c] === cell));
}

export function locateTable(file: string, head: FileRecord[], { headerLine, header }: Reading): Start {
  const records = head.filter((record) => !isEmpty(record));
  if (records.length === 0)
    throw new Refusal('file', `${file} is empty: it has no header and no rows.`, { place: { file } });
  const at = headerLine === undefined ? findStart(records) : records.findIndex(({ line }) => line >= headerLine);
  const first = records[at];
  if (!first) {
    throw new Refusal('settings', `${file} has nothing on or after line ${headerLine}, where its table should start.`, {
      place: { file, line: headerLine },
    });
  }
  const below = records.slice(at + 1).filter(({ broken }) => !broken);
  return {
    first,
    header: header ?? !isData(first, below),
    titles: records.slice(0, at),
    sample: below.slice(0, TYPING_ROWS),
  };
}

/** A distinct name for each column. A header that is there keeps its name, whatever comes before it. */
export function nameColumns(headers: readonly (string | undefined)[]): string[] {
  const given = headers.map((header) => header?.replace(/[\0\ufeff]/g, '').trim() ?? '');
  const taken = new Set(given);
  const seen = new Set<string>();
  return given.map((header, column) => {
    const name =
      header && !seen.has(header) ? header : freeName(header || `Column ${column + 1}`, (n) => taken.has(n), '_');
    seen.add(header);
    taken.add(name);
    return name;
  });
}
