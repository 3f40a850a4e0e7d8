// Text sorts letter by letter. These tell when that is probably not the order that the user means.
import { literal } from '../sql/quoting';
import { calendarNames } from './month-names';
import type { Profile } from './profile';

const YEAR = '(?:19|20)\\d\\d';
const TIME = '(?:\\W+\\d\\d?[:.h]\\d\\d.*)?';
const COMPACT = `[0-3]?\\d[0-3]\\d${YEAR}`;
/** Dates that do not start with their year, whatever their marks and language. */
const DATE_LIKE = [
  `(?:\\pL+\\W+)?\\d\\d?\\D{1,12}\\d\\d?\\D{1,3}(?:\\d\\d|\\d{4})\\D{0,3}${TIME}`,
  `(?:\\pL*\\W*\\d\\d?\\D{1,16}|\\pL{3,}\\.? )${YEAR}\\D{0,3}${TIME}`,
  `\\d\\d?\\W*\\pL{3,}\\W*\\d\\d${TIME}`,
  `0[01]\\d[./]${YEAR}`,
  '\\d\\d?:\\d\\d(?::\\d\\d)? ?[AaPp][Mm]',
  `${COMPACT}(?:\\d{4}|\\d{6})?${TIME}`,
].join('|');

/** Whether a field could hold dates that were not recognised: it is text, or whole numbers such as `15102026`. */
export const orderMayMislead = ({ type, notation }: Profile): boolean =>
  type === 'text' || (notation?.kind === 'number' && notation.places === 0 && notation.wholeDigits === 8);

/** SQL for whether a text looks like a date that does not start with its year. */
export function looksLikeDate(text: string): string {
  const word = `upper(regexp_extract(trim(${text}), '^\\d{0,2}[-./ ]*(\\pL{3,})\\.?(?: \\d\\d?)?$', 1))`;
  const months = [...calendarNames().all.months.keys()].map(literal);
  return `(regexp_full_match(trim(${text}), ${literal(DATE_LIKE)}) OR ${word} IN (${months}))`;
}
export const isDigits = (text: string): string => `regexp_full_match(${text}, '\\d+')`;
/** SQL for whether a text is like `2026-9`, which sorts after `2026-10`, or `9:05`, which sorts after `10:15`. */
export const isUnpaddedDate = (text: string): string =>
  `regexp_matches(${text}, '^${YEAR}\\D{1,2}(?:\\d+\\D)?\\d(?:\\D|$)|^\\d:\\d\\d(?::\\d\\d)?$')`;

/** SQL that sorts texts in reverse. If an operation's result is the same with it, the order did not matter. */
export const reversed = (sql: string): string =>
  `CASE WHEN ${sql} IS NOT NULL THEN list_append(list_transform(string_split(CAST(${sql} AS VARCHAR), ''), lambda "#c": -unicode("#c")), 1) END`;

/** SQL that sorts texts of digits by their value. */
export const byValue = (sql: string): string => `lpad(${sql}, 80, '0')`;
