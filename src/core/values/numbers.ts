// The grammar of numbers. A cell is a number only if each of its spelling's patterns matches all of it.
// Patterns keep to what JavaScript and DuckDB's RE2 read alike.
import { CURRENCY_CODES, CURRENCY_SIGNS, LETTER_SIGNS } from './currencies';

export type NumberFormat = 'number-point' | 'number-comma';

/**
 * How freely a field spells its numbers. Each style reads all that the one before does.
 * - `plain`: what SQL itself reads.
 * - `dressed`: also grouping, accounting signs and zeros, currencies, percent, debit and credit marks, and `1.5E-05`.
 * - `chosen`: also `0071`, `12E3` and a lone dash, which could as well be codes. Only for a type that was set.
 * - `measured`: also a unit word, as in `12 kg`. Only for a type that was set, and where most cells have one.
 */
export type NumberStyle = 'plain' | 'dressed' | 'chosen' | 'measured';

export interface NumberSpelling {
  format: NumberFormat;
  style: NumberStyle;
}

export interface NumberNotation extends NumberSpelling {
  kind: 'number';
  places: number;
  wholeDigits: number;
  /** The currency, unit word or percent sign, where the cells that have one agree. */
  unit?: string;
  mixedUnits?: boolean;
  /** Whether any cell has the format's decimal mark. */
  hasDecimalMark?: boolean;
  /** Whether any cell has an exponent or a percent sign, which move the decimal point. */
  scaled?: boolean;
  /** The debit and credit marks that occur, in capitals. */
  marks?: string[];
}

/** Debit, then credit. */
export const MARK_PAIRS = [
  ['DR', 'CR'],
  ['DB', 'CR'],
  ['D', 'C'],
  ['S', 'H'],
];

const GAP = '[ \u00a0\u202f]';
const MINUS = '[-\u2013\u2212]';
export const DASH = '[-\u2013\u2014]';
export const CODE = `(?:${CURRENCY_CODES.join('|')})`;
const LETTER_SIGN = `(?:${LETTER_SIGNS.map((sign) => sign.replace(/[$.]/, '\\$&')).join('|')})`;
const DOLLAR = `(?:${LETTER_SIGNS.flatMap((sign) => (sign.endsWith('$') ? sign.slice(0, -1) : [])).join('|')})\\$`;
export const SIGN = `(?:${LETTER_SIGN}|[${CURRENCY_SIGNS}%])`;

// These find one part of a cell that is already known to fit.
export const MAGNITUDE = "[.,]?\\d(?:[\\d.,'’ \u00a0\u202f]*\\d)?";
export const EXPONENT = '\\d[eE]([-+]?\\d+)';
export const MARK = `[^A-Za-z]([DC][Rr]|D[Bb]|[dc]r|[DCSH])\\.?${GAP}*$`;
export const NEGATIVE = `(?:^|[^eE])[-\u2013\u2212(]|[^A-Za-z](?:C[Rr]|cr|[CH])\\.?${GAP}*$`;
export const UNIT_WORD = `\\d${GAP}([A-Za-z]{1,3})${GAP}*$`;

export const decimalMark = (format: NumberFormat): string => (format === 'number-point' ? '.' : ',');

/** The digits of a number, their grouping and their decimal mark, whatever stands around them. */
function digitsPattern({ format, style }: NumberSpelling): string {
  const [decimal, group] = format === 'number-point' ? ['\\.', ','] : [',', '\\.'];
  const groupings = [group, "['’]", GAP].map((mark) => `[1-9]\\d{0,2}(?:${mark}\\d{3})+`);
  if (format === 'number-point') groupings.push('[1-9]\\d?(?:,\\d\\d)+,\\d{3}');
  const whole = `(?:${[style === 'dressed' ? '0|[1-9]\\d*' : '\\d+', ...groupings].join('|')})`;
  return `\\D*|(?:\\D*[^\\d.,])?(?:${whole}(?:${decimal}\\d+)?|${decimal}\\d+)(?:[eE][-+]?\\d+)?\\D*`;
}

/** What may stand around the digits. Any three capitals count as a currency here. */
function dressPattern(style: NumberStyle): string {
  const chosen = style !== 'dressed';
  const [digits, code] = [MAGNITUDE, '[A-Z]{3}'];
  const fractional = `(?:${digits})?[.,]\\d+`;
  const sign = `(?:(?:${MINUS}|\\+)${GAP}*)`;
  const before = `(?:[${CURRENCY_SIGNS}%]|${DOLLAR}|(?:${code}|${LETTER_SIGN})${GAP})${GAP}*`;
  const after = `${GAP}?(?:${SIGN}|${code})`;
  // `CHF10.00` is an amount, but `TOP10` may be a code.
  const amount = `(?:${before}${digits}|${digits}(?:${after})?|\\$${digits}${GAP}${code}|${code}${fractional})`;
  const forms = [
    `${sign}?${amount}`,
    // `4000C` may be a code, so a mark of one letter needs a gap or decimals before it.
    `${amount}(?:${GAP}?${MINUS}|${GAP}*(?:[DC][Rr]|D[Bb]|[dc]r)\\.?|${GAP}+[DCSH])`,
    `${fractional}[DCSH]`,
    `\\(${GAP}*${amount}${GAP}*\\)`,
    `${before}(?:${sign}${digits}|\\(${digits}\\))`,
    `${code}${MINUS}${fractional}`,
    `(?:${digits}${GAP}?${MINUS}|\\(${digits}\\))${after}`,
    `${sign}?(?:${digits}[eE][-+]\\d{1,3}|${chosen ? digits : fractional}[eE]\\d{1,3})`,
    // Excel's accounting format writes zero as a dash, with padding or a currency.
    `${before}${DASH}|${DASH}${GAP}*${after}|${GAP}${DASH}|${DASH}${GAP}`,
    ...(chosen ? [DASH] : []),
    ...(style === 'measured' ? [`${sign}?${digits}${GAP}[A-Za-z]{1,3}`] : []),
  ];
  return `${GAP}*(?:${forms.join('|')})${GAP}*`;
}

/** Three capitals in a row are a currency's code, unless they end the cell as its unit word. */
const codesPattern = (style: NumberStyle) =>
  `[^A-Z]*(?:(?:${CODE}|[A-Z]{1,2})(?:[^A-Z]+|$))*${style === 'measured' ? `|[^A-Z]*\\d${GAP}[A-Z]{3}${GAP}*` : ''}`;

/** The patterns that a number must all match. Joined into one, they would take a second to compile. */
export const numberPatterns = (spelling: NumberSpelling): string[] =>
  spelling.style === 'plain'
    ? [`-?(?:0|[1-9]\\d*)(?:[${decimalMark(spelling.format)}]\\d+)?`]
    : [digitsPattern(spelling), dressPattern(spelling.style), codesPattern(spelling.style)];

const regExps = new Map<string, RegExp>();

export function numberRegExp(spelling: NumberSpelling): RegExp {
  const key = `${spelling.format} ${spelling.style}`;
  if (!regExps.has(key))
    regExps.set(
      key,
      new RegExp(
        `^${numberPatterns(spelling)
          .map((pattern) => `(?=(?:${pattern})$)`)
          .join('')}`,
      ),
    );
  return regExps.get(key) as RegExp;
}

/** Matches a code such as `0071`, which counts as a number only if the field's type was set. */
export const LEADING_ZERO = `${GAP}*[-+]?0\\d[\\d.,]*-?${GAP}*`;
