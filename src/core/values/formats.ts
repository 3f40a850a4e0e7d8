import { z } from 'zod';

export const NAMED_FORMATS = [
  'text',
  'number-point',
  'number-comma',
  'date-ymd',
  'date-dmy',
  'date-mdy',
  'date-local',
] as const;
type NamedFormat = (typeof NAMED_FORMATS)[number];

/** A way to write dates, in everyday letters such as `DD.MM.YYYY`. */
export type DatePattern = `${string}${'YY' | 'MM'}${string}`;

const datePattern = z
  .string()
  .max(60)
  .regex(/^(?=.*[Yy]{2})(?=.*[MmQq])|MM/, 'must be a format, or a date pattern such as DD.MM.YYYY');

/** How a field's cells are turned into values. Date formats also read times, which makes the field a timestamp. */
export const format = z.union([z.enum(NAMED_FORMATS), datePattern as unknown as z.ZodType<DatePattern>]);
export type Format = z.infer<typeof format>;
export type DateFormat = Exclude<Format, 'text' | 'number-point' | 'number-comma'>;

export const isNamedFormat = (text: string): text is NamedFormat => NAMED_FORMATS.some((name) => name === text);

export type FieldType = 'text' | 'number' | 'date' | 'timestamp';

const LABELS: Record<NamedFormat, string> = {
  text: 'Text',
  'number-point': 'Number with a decimal point (1,234.50)',
  'number-comma': 'Number with a decimal comma (1.234,50)',
  'date-ymd': 'Date, year first (2026-12-31)',
  'date-dmy': 'Date, day first (31/12/2026)',
  'date-mdy': 'Date, month first (12/31/2026)',
  'date-local': 'Date, local time as written (23:30+01:00 is 23:30)',
};

export const formatLabel = (of: Format): string => (isNamedFormat(of) ? LABELS[of] : `Date, written as ${of}`);

const PADDING = '[ \t\u00a0\u202f]*';
const ZERO_DATE = '(?:0000[-/.]00[-/.]00|00?[-/.]00?[-/.]00(?:00)?)(?:[T ][0:.]+)?';

/** Cells that are NULL among numbers or dates, whatever markers the user has set. */
export const NO_VALUE = `${PADDING}(?:${ZERO_DATE})?${PADDING}`;
/** Matches the same cells as `NO_VALUE`, and also the usual markers for NULL, such as `NA` and `NULL`. */
export const NULL_MARKER = `${PADDING}(?:${ZERO_DATE}|NA|#?[Nn]/[Aa]|[Nn]\\.[Aa]\\.|NULL|[Nn]ull|\\\\N)?${PADDING}`;
/** If one of these markers is shown to mean NULL in one field, it means NULL in every field of the file. */
export const FILE_WIDE_MARKERS = ['NULL', '\\N'];
