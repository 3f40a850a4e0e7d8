// SQL for the parts and the value of a cell that fits the grammar of numbers.
import { MOST_DIGITS } from '../sql/exact-numbers';
import { allOf, evaluatedOnce, literal } from '../sql/quoting';
import {
  CODE,
  decimalMark,
  EXPONENT,
  MAGNITUDE,
  MARK,
  NEGATIVE,
  type NumberNotation,
  type NumberSpelling,
  numberPatterns,
  SIGN,
  UNIT_WORD,
} from './numbers';

const extract = (cell: string, pattern: string, group = 0) =>
  `nullif(regexp_extract(${cell}, ${literal(pattern)}, ${group}), '')`;

export const fitsNumberSql = (cell: string, spelling: NumberSpelling): string =>
  `(${allOf(numberPatterns(spelling).map((pattern) => `regexp_full_match(${cell}, ${literal(pattern)})`))})`;

export const markSql = (cell: string): string => `upper(${extract(cell, MARK, 1)})`;
export const isScaledSql = (cell: string): string => `regexp_matches(${cell}, ${literal(`%|${EXPONENT}`)})`;

/**
 * SQL for a cell's currency or unit, or NULL if it has none. `€` becomes `EUR`. Other signs are kept as they are, since
 * several currencies may share one.
 */
export function unitSql(cell: string, { style }: NumberSpelling): string {
  const word = style === 'measured' ? [`if(${markSql(cell)} IS NULL, ${extract(cell, UNIT_WORD, 1)}, NULL)`] : [];
  return `coalesce(${[extract(cell, CODE), `replace(${extract(cell, SIGN)}, '€', 'EUR')`, ...word].join(', ')})`;
}

function withPointMoved(digits: string, shift: string): string {
  const parts = `{digits: replace(${digits}, '.', ''), point: strpos(${digits} || '.', '.') - 1 + ${shift}}`;
  return evaluatedOnce(
    parts,
    (n) => `CASE WHEN ${n}.point <= 0 THEN '0.' || repeat('0', -${n}.point) || ${n}.digits
      WHEN ${n}.point >= strlen(${n}.digits) THEN rpad(${n}.digits, ${n}.point::INTEGER, '0')
      ELSE left(${n}.digits, ${n}.point) || '.' || substr(${n}.digits, ${n}.point + 1) END`,
  );
}

/** The number as SQL writes one, such as `-1234.50`, with every digit of the cell. */
export function plainSql(cell: string, { format, style, scaled }: NumberSpelling & { scaled?: boolean }): string {
  const mark = decimalMark(format);
  const withPoint = (text: string) => (mark === '.' ? text : `replace(${text}, ',', '.')`);
  if (style === 'plain') return withPoint(cell);
  // A cell that writes zero as a dash has no digits, so it gets a `0`.
  const digits = withPoint(`regexp_replace(coalesce(${extract(cell, MAGNITUDE)}, '0'), '[^0-9${mark}]', '', 'g')`);
  const shift = `if(contains(${cell}, '%'), -2, coalesce(${extract(cell, EXPONENT, 1)}::INTEGER, 0))`;
  return `(if(regexp_matches(${cell}, ${literal(NEGATIVE)}), '-', '') || ${scaled ? withPointMoved(digits, shift) : digits})`;
}

/**
 * Whether the engine's decimals are too narrow for the field, as for 1234567 beside 0.00000000000000005551115123125783.
 */
export const isLongNumber = ({ wholeDigits, places }: NumberNotation): boolean => wholeDigits + places > MOST_DIGITS;

/** The places that `numberSql` gives. A long number's further places are in `numberRestSql`. */
export const heldPlaces = (notation: NumberNotation): number =>
  isLongNumber(notation) ? Math.min(18, MOST_DIGITS - notation.wholeDigits) : notation.places;

/**
 * SQL for the value, in the narrowest type that holds it. Casting text to DECIMAL(18) is fifty times faster than
 * casting it to anything wider.
 */
export function numberSql(cell: string, notation: NumberNotation): string {
  const [plain, places] = [plainSql(cell, notation), heldPlaces(notation)];
  if (isLongNumber(notation))
    return `regexp_extract(${plain}, '^[^.]*(?:\\.\\d{0,${places}})?')::DECIMAL(38, ${places})`;
  if (notation.wholeDigits + places > 18) return `${plain}::DECIMAL(38, ${places})`;
  return `${plain}::${places === 0 ? 'BIGINT' : `DECIMAL(18, ${places})`}`;
}

/** The digits past `heldPlaces`, with a minus before them if the number is negative. Empty where they are all zeros. */
export const numberRestSql = (cell: string, notation: NumberNotation): string =>
  `rtrim(regexp_replace(${plainSql(cell, notation)}, '\\d*(?:\\.\\d{0,${heldPlaces(notation)}})?(\\d*)$', '\\1'), '0-')`;

/**
 * SQL for a number as canonical text, without leading or trailing zeros. Equal numbers of any length get equal text.
 */
export const numberTextSql = (cell: string, notation: NumberNotation): string =>
  [
    ['^(-?)0*(\\d*)', '\\10\\2'],
    ['^(-?)0(\\d)', '\\1\\2'],
    ['(\\.\\d*[1-9])0+$|\\.0*$', '\\1'],
    ['^-0$', '0'],
  ].reduce((sql, [pattern, by]) => `regexp_replace(${sql}, '${pattern}', '${by}')`, plainSql(cell, notation));
