import { Refusal } from '../base/problem';
import { type FileDoubt, linesDoubt, lineWords } from './doubts';
import { isTwoRowHeader, joinHeaders } from './field-names';
import { judgeFirstLine } from './first-line';
import { lineChooser, loosePattern } from './lines/line-choices';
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
} from './lines/records';
import type { ReadOptions } from './settings';

/** Where a table starts in its file. */
export interface Start {
  first: FileRecord;
  /** The header's records: none, one or two. */
  header: FileRecord[];
  /** What the header calls each column. */
  names: string[];
  /** Non-empty records above it. */
  titles: FileRecord[];
  /** Rows near the top, to judge others by. */
  sample: FileRecord[];
  doubts: FileDoubt[];
}

const MOST_TITLES = 40;
const TYPING_ROWS = 40;

const isAllText = (record: FileRecord) => filledCells(record).every((cell) => kindOf(cell) === 'text');
/** Such as `Period:` beside its value. */
const isLabelled = (record: FileRecord) =>
  filledCells(record).length <= 2 && /:\s*$/.test(filledCells(record)[0] ?? '');
const distinctCells = (record: FileRecord) => new Set(filledCells(record)).size;
const follows = (above: FileRecord, below: FileRecord) => above.line + above.lineCount === below.line;

/**
 * Where a table of one column starts. Widths cannot tell titles from rows here, so lines count as titles only if a gap
 * follows them, and then a header with no digits above values that have digits.
 */
function singleColumnStart(records: FileRecord[]): number {
  const at = records.findIndex((record, i) => i > 0 && !follows(records[i - 1] as FileRecord, record));
  const hasDigit = (record: FileRecord) => /\d/.test(filledCells(record)[0] ?? '');
  const below = records.slice(at + 1);
  const titled =
    at > 0 && at <= 4 && records.slice(0, at).every((record) => /\S\s+\S/.test(filledCells(record)[0] ?? ''));
  return titled && !hasDigit(records[at] as FileRecord) && below.length > 0 && below.every(hasDigit) ? at : 0;
}

/**
 * The position of the table's first record. In doubt it picks the earlier one, since a row that was mistaken for a
 * title would never be checked.
 */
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

  const mayName = above && follows(above, found) && isAllText(above) && filledCells(above).length > 1;
  if (mayName && !isLabelled(above) && judgeFirstLine(found, records.slice(at + 1, at + 1 + TYPING_ROWS)) === 'row')
    return at - 1;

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

/**
 * Moves the start past lines of details above the header, such as `Period;03/2026`. They can be as wide as the table,
 * but do not fit the types of its columns.
 */
function belowDetails(records: FileRecord[], from: number): number {
  for (let at = from + 1; at < Math.min(records.length - 1, from + 12); at++) {
    const record = records[at] as FileRecord;
    const typed = typedColumns(records.slice(at + 1, at + 1 + TYPING_ROWS));
    const isFull = filledCells(record).length >= span(records[at + 1] as FileRecord);
    if (isAllText(record) && isFull && typed.size > 0 && againstTypes(record, typed).misfits === typed.size) {
      const details = records.slice(from, at);
      const isDetail = (line: FileRecord) => !isAllText(line) || filledCells(line).some((cell) => /\d{4}/.test(cell));
      const areTitles = details.every((line) => againstTypes(line, typed).misfits > 0) && details.some(isDetail);
      const repeats = String(record.cells) === String(details[0]?.cells);
      return areTitles && !repeats && !isTwoRowHeader(records[at - 1] as FileRecord, record, typed) ? at : from;
    }
  }
  return from;
}

/** The position of the table's first record, by the user's choices or else by detection. */
function startAt(records: FileRecord[], { headerLine, lines }: ReadOptions): number {
  if (headerLine !== undefined) return records.findIndex(({ line }) => line >= headerLine);
  const chosen = records.map(({ cells }) => cells).map(lineChooser(lines));
  if (chosen.includes('header')) return chosen.indexOf('header');
  const kept = records.filter((_, at) => chosen[at] !== 'skip');
  const found = kept.length ? records.indexOf(kept[belowDetails(kept, findStart(kept))] as FileRecord) : 0;
  return Math.min(found, chosen.includes('row') ? chosen.indexOf('row') : found);
}

/**
 * Whether the last title may be the real header. One that leaves columns unnamed is mistaken for a title if the row
 * under it is all words.
 */
function mayBeHeader(title: FileRecord, header: FileRecord, below: FileRecord[]): boolean {
  const [names, typed] = [filledCells(title), typedColumns(below.slice(0, TYPING_ROWS))];
  const isName = (cell: string) => !/[:\d]|(?:\S+\s+){2}\S/.test(cell);
  const isFull = names.length > 1 && names.length * 2 >= span(header) && isFilled(title.cells[0]);
  return follows(title, header) && isFull && names.every(isName) && againstTypes(title, typed).misfits === typed.size;
}

export function locateTable(file: string, head: FileRecord[], settings: ReadOptions): Start {
  const { headerLine } = settings;
  const records = head.filter((record) => !isEmpty(record));
  if (records.length === 0)
    throw new Refusal('file', `${file} is empty: it has no header and no rows.`, { place: { file } });
  const at = startAt(records, settings);
  const found = records[at];
  if (!found) {
    throw new Refusal('settings', `${file} has nothing on or after line ${headerLine}, where its table should start.`, {
      place: { file, line: headerLine },
    });
  }
  const chosen = (record: FileRecord | undefined) => record && lineChooser(settings.lines)(record.cells);
  const from = (place: number) => records.slice(place).filter(({ broken }) => !broken);
  const typedFrom = (place: number) => typedColumns(from(place).slice(0, TYPING_ROWS));
  const isPair = (place: number) => {
    const [upper, lower] = [records[place], records[place + 1]];
    if (!upper || !lower || settings.header === false || upper.line < (headerLine ?? 0)) return false;
    if (chosen(upper) === 'header' && chosen(lower) === 'header') return String(upper.cells) !== String(lower.cells);
    const isFree = [upper, lower].every((record) => (chosen(record) ?? 'header') === 'header');
    return isFree && isTwoRowHeader(upper, lower, typedFrom(place + 2));
  };
  const verdict = chosen(found) === 'row' ? 'row' : judgeFirstLine(found, from(at + 1).slice(0, TYPING_ROWS));
  const isHeader = settings.header ?? (chosen(found) === 'header' || verdict !== 'row');
  const top = isHeader ? [at, at - 1].find(isPair) : undefined;
  const header = top === undefined ? (isHeader ? [found] : []) : records.slice(top, top + 2);
  const [first = found, second] = header;
  const below = from((top ?? at) + Math.max(1, header.length));

  const doubts: FileDoubt[] = [];
  if (verdict === 'unsure' && settings.header === undefined && !chosen(found) && !second) {
    const choices = [true, false].map((is) => ({
      label: is ? 'Take as the header' : 'Keep as a row',
      read: { header: is },
    }));
    doubts.push({ text: `${lineWords([found])} may be a row, not the header.`, choices });
  }
  const title = records[at - 1];
  if (
    title &&
    isHeader &&
    !second &&
    headerLine === undefined &&
    !chosen(title) &&
    !chosen(found) &&
    mayBeHeader(title, found, below)
  ) {
    const like = loosePattern(title.cells, false);
    doubts.push({
      text: `${lineWords([title])} may be the header, not a title.`,
      choices: [
        { label: 'Leave out as a title', read: { lines: [{ like, as: 'skip' }] } },
        { label: 'Take as the header', read: { lines: [{ like, as: 'header' }] } },
      ],
    });
  }
  const [next] = below;
  const typed = typedColumns(below.slice(1, 1 + TYPING_ROWS));
  const isSecondHeader = next && typed.size > 1 && againstTypes(next, typed).misfits === typed.size && isAllText(next);
  if (isHeader && isSecondHeader && !chosen(next) && String(next.cells) !== String(first.cells))
    doubts.push(...linesDoubt([next], ['a header', 'headers'], ['skip', 'header']));
  return {
    first,
    header,
    names: second ? joinHeaders(first, second) : isHeader ? first.cells : first.cells.map((_, c) => `Column ${c + 1}`),
    titles: records.slice(0, top ?? at),
    sample: [...(isHeader ? [] : [found]), ...below].slice(0, TYPING_ROWS),
    doubts,
  };
}
