import { freeName } from '../base/words';
import { type FileRecord, filledCells, isFilled, type Kind, kindOf } from './lines/records';

/** A distinct name for each column. The first use of a header keeps it, and generated names avoid every header. */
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

/** Whether two lines form one header, as neither names every column alone. `typed` has the typed columns below them. */
export function isTwoRowHeader(upper: FileRecord, lower: FileRecord, typed: Map<number, Kind>): boolean {
  const cell = (record: FileRecord, column: number) => record.cells[column]?.trim() ?? '';
  const numbers = [...typed].flatMap(([column, kind]) => (kind === 'number' ? column : [])).sort((a, b) => a - b);
  const named = numbers.filter((column) => cell(lower, column));
  const isWords = filledCells(lower).every((text) => kindOf(text) !== 'date' && !/^[-\d\s.,]*[.,]\d+-?$/.test(text));
  const isYearOrWord = (column: number) =>
    kindOf(cell(lower, column)) === 'text' || /^(?:19|20)\d\d$/.test(cell(lower, column));
  if (upper.line + upper.lineCount !== lower.line || !isWords || !named.every(isYearOrWord)) return false;

  const lowerNames = filledCells(lower).map((text) => text.trim());
  const spans = upper.cells.some((text, column) => column > 0 && isFilled(text));
  if (new Set(lowerNames).size < lowerNames.length && lowerNames.length === lower.cells.length)
    return spans && named.length > 1;
  const leavesToUpper = upper.cells.some(
    (text, column) => isFilled(text) && [text.trim(), ''].includes(cell(lower, column)),
  );
  const namesValues =
    named.length > 1 || (named[0] === numbers.at(-1) && kindOf(cell(lower, named[0] ?? -1)) === 'text');
  const startsEmpty = [cell(upper, 0), ''].includes(cell(lower, 0));
  return spans && leavesToUpper && namesValues && startsEmpty;
}

/** `Opening` above `Debit` and `Credit` gives `Opening Debit` and `Opening Credit`. */
export function joinHeaders(upper: FileRecord, lower: FileRecord): string[] {
  let spanning = '';
  return Array.from({ length: Math.max(upper.cells.length, lower.cells.length) }, (_, column) => {
    const [above = '', below = ''] = [upper, lower].map(({ cells }) => cells[column]?.trim());
    if (!below || below === above) spanning = '';
    else spanning = above || spanning;
    return spanning ? `${spanning} ${below}` : below || above;
  });
}
