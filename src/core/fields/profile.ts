import { literal } from '../sql/quoting';
import { type DateReading, dateRestSql, dateSql } from './dates';
import type { FieldType } from './formats';
import { fitsNumberSql, isLongNumber, numberRestSql, numberSql } from './number-sql';
import type { NumberReading } from './numbers';

/** How values are derived from a field's cells, and how many of its cells give one. */
export type ValueReading = (NumberReading | DateReading) & { fits: number };

/** What all of a field's rows say about it. */
export interface Profile {
  type: FieldType;
  /** Cells that are not empty. */
  filled: number;
  /** Texts among the cells that mean NULL. */
  nulls: string[];
  /** Present for numbers and dates, and for text that is mostly numbers or dates. */
  reading?: ValueReading;
  /** A second reading that fits as well, or better than one that was set, and gives other values. */
  rival?: ValueReading;
  /** Whether `reading` was chosen by something other than the field's own cells, which fit a rival too. */
  inferred?: boolean;
  /** Cells that are neither NULL nor read by `reading`. */
  odd?: { count: number; cells: SampleCell[] };
  /** Cells that the two readings disagree on, or that show why the field holds codes. */
  examples?: SampleCell[];
  /** Why number-like cells are codes, which compare as text. */
  codes?: 'leading-zeros' | 'mixed-units' | 'too-long' | 'decimal-places';
  /** Whether it has cells with an exponent or a debit or credit mark, which as keys are text, since no type was set. */
  textAsKeys?: boolean;
}

export interface SampleCell {
  row: number;
  text: string;
}

export const readingType = (reading: ValueReading): FieldType =>
  reading.kind === 'number' ? 'number' : reading.timestamp ? 'timestamp' : 'date';

/** Text that is mostly numbers or dates, where sorting as text could put 9 above 10. Padded amounts count; codes do not. */
export const isMixed = (profile: Profile): boolean =>
  profile.type === 'text' &&
  profile.reading !== undefined &&
  (profile.codes !== 'leading-zeros' || !!profile.examples?.some(({ text }) => /[.,]\d\d-? *$/.test(text)));

/** SQL for a cell's text, or NULL where the text means NULL. */
export const textSql = (cell: string, { nulls }: Pick<Profile, 'nulls'>): string =>
  nulls.length === 0 ? cell : `if(${cell} IN (${nulls.map(literal).join(', ')}), NULL, ${cell})`;

type Cells = Pick<Profile, 'filled' | 'nulls'>;

/** `sql` for the cells that are numbers under `reading`, and NULL for the others. */
export const ifNumberSql = (cell: string, profile: Cells, reading: ValueReading & NumberReading, sql: string): string =>
  `CASE WHEN ${
    reading.fits === profile.filled ? `${cell} IS NOT NULL` : fitsNumberSql(textSql(cell, profile), reading)
  } THEN ${sql} END`;

/** SQL for a cell's value under `reading`, or NULL where it has none. A long value lacks what `restSql` gives. */
export function valueSql(cell: string, profile: Cells, reading: ValueReading): string {
  const allFit = reading.fits === profile.filled;
  if (reading.kind === 'date')
    return dateSql(textSql(cell, profile), reading, reading.timestamp ? 'TIMESTAMP' : 'DATE', allFit);
  const value = numberSql(cell, reading);
  return allFit && reading.style === 'plain' ? value : ifNumberSql(cell, profile, reading, value);
}

/**
 * Where a field's values have more digits than the engine's types hold: SQL for those further digits, with a minus
 * before them in a negative number. It is empty text for a cell that has none.
 */
export function restSql(cell: string, profile: Cells, reading: ValueReading): string | undefined {
  if (reading.kind === 'date') return reading.fine ? dateRestSql(cell) : undefined;
  return isLongNumber(reading) ? ifNumberSql(cell, profile, reading, numberRestSql(cell, reading)) : undefined;
}

/** SQL for a text by which values that are equal but for their `restSql` sort rightly. */
export const restOrderSql = (rest: string): string =>
  `CASE WHEN starts_with(${rest}, '-') THEN translate(${rest}, '0123456789', '9876543210') || ':' ELSE '0' || ${rest} END`;
