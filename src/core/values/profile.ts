import { literal } from '../sql/quoting';
import { type DateNotation, dateRestSql, dateSql } from './dates';
import type { FieldType } from './formats';
import { fitsNumberSql, isLongNumber, numberRestSql, numberSql } from './number-sql';
import type { NumberNotation } from './numbers';

/** How a field's numbers or dates are written. `fits` is the number of its cells that are written that way. */
export type Notation = (NumberNotation | DateNotation) & { fits: number };

/** A field's type and notation, as found from all its rows. */
export interface Profile {
  type: FieldType;
  /** Cells that are not empty. */
  filled: number;
  /** Texts among the cells that mean NULL. */
  nulls: string[];
  /** Present for numbers and dates, and for text that is mostly numbers or dates. */
  notation?: Notation;
  /**
   * A second notation that gives other values. It fits as many cells as `notation`, or more if the user set that one.
   */
  rival?: Notation;
  /**
   * Whether the field's own cells fit a rival too, so that `notation` was chosen on evidence from outside the field.
   */
  inferred?: boolean;
  /** Cells that are neither NULL nor read by `notation`. */
  odd?: { count: number; cells: SampleCell[] };
  /** Cells that the two notations disagree on, or that show why the field holds codes. */
  examples?: SampleCell[];
  /** Why number-like cells are codes, which compare as text. */
  codes?: 'leading-zeros' | 'mixed-units' | 'too-long' | 'decimal-places';
  /**
   * Whether it has cells with an exponent or a debit or credit mark, and no type was set. In a key, those cells are
   * compared as text.
   */
  textAsKeys?: boolean;
}

export interface SampleCell {
  row: number;
  text: string;
}

export const notationType = (notation: Notation): FieldType =>
  notation.kind === 'number' ? 'number' : notation.timestamp ? 'timestamp' : 'date';

/**
 * Whether a text field is mostly numbers or dates, so that sorting it as text could put 9 after 10. Amounts that are
 * padded with zeros count as numbers here, but codes with leading zeros do not.
 */
export const isMixed = (profile: Profile): boolean =>
  profile.type === 'text' &&
  profile.notation !== undefined &&
  (profile.codes !== 'leading-zeros' || !!profile.examples?.some(({ text }) => /[.,]\d\d-? *$/.test(text)));

/** SQL for a cell's text, or NULL where the text means NULL. */
export const textSql = (cell: string, { nulls }: Pick<Profile, 'nulls'>): string =>
  nulls.length === 0 ? cell : `if(${cell} IN (${nulls.map(literal).join(', ')}), NULL, ${cell})`;

type Cells = Pick<Profile, 'filled' | 'nulls'>;

/** `sql` for the cells that are numbers under `notation`, and NULL for the others. */
export const ifNumberSql = (cell: string, profile: Cells, notation: Notation & NumberNotation, sql: string): string =>
  `CASE WHEN ${
    notation.fits === profile.filled ? `${cell} IS NOT NULL` : fitsNumberSql(textSql(cell, profile), notation)
  } THEN ${sql} END`;

/** SQL for a cell's value under `notation`, or NULL where it has none. A long value lacks what `restSql` gives. */
export function valueSql(cell: string, profile: Cells, notation: Notation): string {
  const allFit = notation.fits === profile.filled;
  if (notation.kind === 'date')
    return dateSql(textSql(cell, profile), notation, notation.timestamp ? 'TIMESTAMP' : 'DATE', allFit);
  const value = numberSql(cell, notation);
  return allFit && notation.style === 'plain' ? value : ifNumberSql(cell, profile, notation, value);
}

/**
 * Where a field's values have more digits than the engine's types hold: SQL for those further digits, with a minus
 * before them in a negative number. It is empty text for a cell that has none.
 */
export function restSql(cell: string, profile: Cells, notation: Notation): string | undefined {
  if (notation.kind === 'date') return notation.fine ? dateRestSql(cell) : undefined;
  return isLongNumber(notation) ? ifNumberSql(cell, profile, notation, numberRestSql(cell, notation)) : undefined;
}

/** SQL for a text that sorts values correctly when they differ only in their `restSql`. */
export const restOrderSql = (rest: string): string =>
  `CASE WHEN starts_with(${rest}, '-') THEN translate(${rest}, '0123456789', '9876543210') || ':' ELSE '0' || ${rest} END`;
