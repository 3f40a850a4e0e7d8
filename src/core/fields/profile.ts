import { literal } from '../sql/quoting';
import { type DateReading, dateSql } from './dates';
import type { FieldType } from './formats';
import { type NumberReading, numberPattern, numberSql } from './numbers';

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
  /** A second reading that fits as well and gives other values. */
  rival?: ValueReading;
  /** Whether `reading` was chosen by something other than the field's own cells, which fit a rival too. */
  inferred?: boolean;
  /** Cells that are neither NULL nor read by `reading`. */
  odd?: { count: number; cells: SampleCell[] };
  /** Cells that the two readings disagree on, or that show why the field holds codes. */
  examples?: SampleCell[];
  /** Why number-like cells are codes, which compare as text. */
  codes?: 'leading-zeros' | 'mixed-units' | 'too-long' | 'decimal-places';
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

/** SQL for a cell's value under `reading`, or NULL where it has none. */
export function valueSql(cell: string, profile: Pick<Profile, 'filled' | 'nulls'>, reading: ValueReading): string {
  const allFit = reading.fits === profile.filled;
  const text = textSql(cell, profile);
  if (reading.kind === 'date') return dateSql(text, reading, reading.timestamp ? 'TIMESTAMP' : 'DATE', allFit);
  if (allFit) return numberSql(cell, reading);
  return `CASE WHEN regexp_full_match(${text}, ${literal(numberPattern(reading))}) THEN ${numberSql(cell, reading)} END`;
}
