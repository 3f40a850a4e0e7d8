import { z } from 'zod';
import { fileId } from '../store';
import { count, plural } from '../words';

const size = z.number().int().nonnegative();

/** Every line of a file is of exactly one of these kinds. */
export const lineCounts = z.object({
  header: size,
  rows: size,
  titles: size,
  empty: size,
  repeatedHeaders: size,
  /** Second and later lines of rows whose cells hold line breaks. */
  continued: size,
  footer: size,
  total: size,
});
export type LineCounts = z.infer<typeof lineCounts>;

export const noLines = (): LineCounts => ({
  header: 0,
  rows: 0,
  titles: 0,
  empty: 0,
  repeatedHeaders: 0,
  continued: 0,
  footer: 0,
  total: 0,
});

/** How one file was read. */
export const account = z.object({
  name: z.string(),
  /** The bytes as they came. */
  file: fileId,
  size,
  sha256: z.string(),
  kind: z.enum(['text', 'workbook', 'parquet']),
  encoding: z.string().optional(),
  separator: z.string().optional(),
  sheet: z.string().optional(),
  sheets: z.array(z.string()).optional(),
  headerLine: size.optional(),
  lines: lineCounts,
  /** Lines that were read as rows but probably are not. */
  likelyTotal: size.optional(),
  likelyFooter: size.optional(),
  notes: z.array(z.string()),
});
export type Account = z.infer<typeof account>;

/** What a reader reports; the rest is the same for every kind of file. */
export type Findings = Omit<Account, 'name' | 'file' | 'size' | 'sha256'>;

const KIND_WORDS: Record<keyof LineCounts, [string, string?]> = {
  header: ['header', 'header lines'],
  rows: ['row'],
  titles: ['title line'],
  empty: ['empty line'],
  repeatedHeaders: ['repeated header'],
  continued: ['line inside a cell', 'lines inside cells'],
  footer: ['footer line'],
  total: ['total row'],
};

export const totalLines = (lines: LineCounts): number => Object.values(lines).reduce((sum, n) => sum + n, 0);

/** Such as `6 lines = 1 header + 4 rows + 1 empty line`. */
export function linesEquation(lines: LineCounts): string {
  const kinds = (Object.keys(KIND_WORDS) as (keyof LineCounts)[]).filter((kind) => kind === 'rows' || lines[kind] > 0);
  return `${plural(totalLines(lines), 'line')} = ${kinds.map((kind) => plural(lines[kind], ...KIND_WORDS[kind])).join(' + ')}`;
}

export const SEPARATOR_NAMES: Record<string, string> = { ',': 'comma', ';': 'semicolon', '\t': 'tab', '|': 'pipe' };

/** One line for audits. */
export function howRead({ kind, encoding, separator, sheet, headerLine, lines }: Account): string {
  if (kind === 'parquet') return `Parquet; ${count(lines.rows)} rows`;
  const named = separator === undefined ? 'one column' : `${SEPARATOR_NAMES[separator] ?? `“${separator}”`}-separated`;
  const source = kind === 'workbook' ? `sheet “${sheet}”` : `${encoding}, ${named}`;
  return `${source}, ${lines.header ? `header on line ${headerLine}` : 'no header'}; ${linesEquation(lines)}`;
}
