import { z } from 'zod';

/** How a field's cells are turned into values. Date formats also read times, which makes the field a timestamp. */
export const format = z.enum(['text', 'number-point', 'number-comma', 'date-ymd', 'date-dmy', 'date-mdy']);
export type Format = z.infer<typeof format>;

export type FieldType = 'text' | 'number' | 'date' | 'timestamp';

export const FORMAT_LABELS: Record<Format, string> = {
  text: 'Text',
  'number-point': 'Number with a decimal point (1,234.50)',
  'number-comma': 'Number with a decimal comma (1.234,50)',
  'date-ymd': 'Date, year first (2026-12-31)',
  'date-dmy': 'Date, day first (31/12/2026)',
  'date-mdy': 'Date, month first (12/31/2026)',
};

/** Texts that mean NULL among numbers or dates. */
export const NULL_MARKERS = ['NA', 'N/A', '#N/A', 'NULL', 'null', '\\N'];
/** Once one field proves that one of these means NULL, it does in the whole file. */
export const FILE_WIDE_MARKERS = ['NULL', '\\N'];
