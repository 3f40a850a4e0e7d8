// SQL for the parts and the value of a cell that fits the grammar of numbers.
import { MOST_DIGITS } from '../sql/exact-numbers';
import { allOf, literal, named } from '../sql/quoting';
import {
  CODE,
  decimalMark,
  EXPONENT,
  MAGNITUDE,
  MARK,
  NEGATIVE,
  type NumberReading,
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

/** NULL where the cell has none. Only the euro's sign stands for just one code. */
export function unitSql(cell: string, { style }: NumberSpelling): string {
  const word = style === 'measured' ? [`if(${markSql(cell)} IS NULL, ${extract(cell, UNIT_WORD, 1)}, NULL)`] : [];
  return `coalesce(${[extract(cell, CODE), `replace(${extract(cell, SIGN)}, '€', 'EUR')`, ...word].join(', ')})`;
}

function withPointMoved(digits: string, shift: string): string {
  const parts = `{digits: replace(${digits}, '.', ''), point: strpos(${digits} || '.', '.') - 1 + ${shift}}`;
  return named(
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
  // A dash for zero has no digits.
  const digits = withPoint(`regexp_replace(coalesce(${extract(cell, MAGNITUDE)}, '0'), '[^0-9${mark}]', '', 'g')`);
  const shift = `if(contains(${cell}, '%'), -2, coalesce(${extract(cell, EXPONENT, 1)}::INTEGER, 0))`;
  return `(if(regexp_matches(${cell}, ${literal(NEGATIVE)}), '-', '') || ${scaled ? withPointMoved(digits, shift) : digits})`;
}

/** Whether the engine's decimals are too narrow for the field, as for 1234567 beside 0.00000000000000005551115123125783. */
export const isLongNumber = ({ wholeDigits, places }: NumberReading): boolean => wholeDigits + places > MOST_DIGITS;

/** The places that `numberSql` gives. A long number's further places are in `numberRestSql`. */
export const heldPlaces = (reading: NumberReading): number =>
  isLongNumber(reading) ? Math.min(18, MOST_DIGITS - reading.wholeDigits) : reading.places;

/** The value in the narrowest type. Text becomes DECIMAL(18) fifty times faster than anything wider. */
export function numberSql(cell: string, reading: NumberReading): string {
  const [plain, places] = [plainSql(cell, reading), heldPlaces(reading)];
  if (isLongNumber(reading))
    return `regexp_extract(${plain}, '^[^.]*(?:\\.\\d{0,${places}})?')::DECIMAL(38, ${places})`;
  if (reading.wholeDigits + places > 18) return `${plain}::DECIMAL(38, ${places})`;
  return `${plain}::${places === 0 ? 'BIGINT' : `DECIMAL(18, ${places})`}`;
}

/** The digits past `heldPlaces`, with a minus before them if the number is negative. Empty where they are all zeros. */
export const numberRestSql = (cell: string, reading: NumberReading): string =>
  `rtrim(regexp_replace(${plainSql(cell, reading)}, '\\d*(?:\\.\\d{0,${heldPlaces(reading)}})?(\\d*)$', '\\1'), '0-')`;

/** One text for each number, however long. */
export const numberTextSql = (cell: string, reading: NumberReading): string =>
  [
    ['^(-?)0*(\\d*)', '\\10\\2'],
    ['^(-?)0(\\d)', '\\1\\2'],
    ['(\\.\\d*[1-9])0+$|\\.0*$', '\\1'],
    ['^-0$', '0'],
  ].reduce((sql, [pattern, by]) => `regexp_replace(${sql}, '${pattern}', '${by}')`, plainSql(cell, reading));
