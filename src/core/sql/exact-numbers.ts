// Pieces of DuckDB's SQL that keep numbers exact where its own rules would not.
import { literal } from './quoting';

/** The most digits that the engine's decimals hold. */
export const MOST_DIGITS = 38;
/** How many significant digits of a double can be trusted. Any further ones are rounding error. */
const GOOD_DIGITS = 15;

export const isApproximate = (type: string): boolean => /^(?:DOUBLE|FLOAT)/.test(type);

/** The decimal places of an exact number's type, or of a list of such numbers. Undefined for any other type. */
export function placesOfType(type: string): number | undefined {
  const found = /^(?:\w*INT|U?INTEGER|DECIMAL\(\d+, ?(\d+)\))(?:\[\])?$/.exec(type);
  return found ? Number(found[1] ?? 0) : undefined;
}

export const decimal = (sql: string, places: number, type = ''): string =>
  `CAST(${sql} AS DECIMAL(38, ${places})${type.endsWith('[]') ? '[]' : ''})`;

/** Rounds a double to `GOOD_DIGITS`, so that 0.3 / 3, which comes out just under 0.1, equals 0.1. */
export const withGoodDigits = (sql: string): string => `printf('%.${GOOD_DIGITS}g', CAST(${sql} AS DOUBLE))::DOUBLE`;

/**
 * Turns a double into a decimal of `GOOD_DIGITS` digits. 1.15 / 2 comes out just under 0.575 as a double, and would
 * round down. As a decimal it rounds up, as it does on paper.
 */
export const quotientAsDecimal = (sql: string): string => decimal(`printf('%.${GOOD_DIGITS}g', ${sql})`, 18);

export const failing = (when: string, message: string, sql: string): string =>
  `CASE WHEN ${when} THEN error(${literal(message)}) ELSE ${sql} END`;

/** Guards an exact number that is about to become a double: the SQL fails if that could lose a digit. */
export const fittingDouble = (sql: string): string =>
  failing(
    `length(trim(replace(CAST(${sql} AS VARCHAR), '.', ''), '-0')) > ${GOOD_DIGITS}`,
    `a number of over ${GOOD_DIGITS} digits would be rounded beside a division or in a format. Round it, or the division, yourself.`,
    sql,
  );

/** Writes a number without an exponent, which would make it a double in SQL. Undefined if no decimal can hold it. */
export function plainLiteral(text: string): string | undefined {
  const [, sign, whole = '', fraction = '', exponent = 0] = /^([-+]?)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(text) ?? [];
  const [digits, places] = [(whole + fraction).replace(/^0+/, ''), fraction.length - Number(exponent)];
  if (Math.max(digits.length - Math.min(places, 0), places + 1) > MOST_DIGITS) return undefined;
  if (places <= 0) return `${sign}${digits ? digits + '0'.repeat(-places) : 0}`;
  const padded = digits.padStart(places + 1, '0');
  return `${sign}${padded.slice(0, -places)}.${padded.slice(-places)}`;
}

/**
 * Rounds exactly, with ties going to the even digit. For a tie, rounding half the value and doubling the result gives
 * the even neighbour.
 */
export const roundedToEven = (sql: string, places: number): string =>
  `CASE WHEN abs(${sql} - round(${sql}, ${places})) = ${plainLiteral(`5e${-places - 1}`)}
    THEN ${decimal(`round(${sql} * 0.5, ${places}) * 2`, Math.max(places, 0))} ELSE ${decimal(`round(${sql}, ${places})`, Math.max(places, 0))} END`;

/**
 * For each placeholder of a `printf` or `format` text, the decimal places that it shows. Undefined unless it is `f`.
 */
export const placesShown = (format: string): (number | undefined)[] =>
  Array.from(format.replaceAll(/%%|\{\{/g, '').matchAll(/%[^a-z]*[a-z]|\{[^}]*\}/gi), ([place]) =>
    /f\}?$/i.test(place) ? Number(/\.(\d+)f/i.exec(place)?.[1] ?? 6) : undefined,
  );
