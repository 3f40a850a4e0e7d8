import { z } from 'zod';
import { fileId } from '../base/store';
import { count, plural } from '../base/words';
import { doubt, type FileDoubt } from './doubts';
import { forFile } from './settings';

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
  headings: size.default(0),
  /** By the user's choice. */
  leftOut: size.default(0),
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
  headings: 0,
  leftOut: 0,
});

/** How one file was read. */
export const fileInfo = z.object({
  name: z.string(),
  /** The bytes as they came. */
  file: fileId,
  size,
  sha256: z.string(),
  kind: z.enum(['text', 'workbook', 'parquet']),
  encoding: z.string().optional(),
  separator: z.string().optional(),
  /** Set where it has no separator but is printed in columns. */
  layout: z.enum(['fixed', 'framed']).optional(),
  sheet: z.string().optional(),
  sheets: z.array(z.string()).optional(),
  /** The other sheets that hold a table with other fields. */
  otherTables: z.array(z.string()).optional(),
  headerLine: size.optional(),
  lines: lineCounts,
  /** Set if the file has totals of its own: a sentence for each disagreement with its rows. Empty if they agree. */
  differences: z.array(z.string()).optional(),
  /** Set where it has only subtotals, or where its totals also count lines that were left out by choice. */
  proviso: z.enum(['subtotals', 'left-out']).optional(),
  /** Set where the file before it had a grand total, and it has none. */
  lacksTotal: z.boolean().optional(),
  doubts: z.array(doubt).optional(),
  notes: z.array(z.string()),
});
export type FileInfo = z.infer<typeof fileInfo>;

/** What a reader reports; the rest is the same for every kind of file. */
export type ContentInfo = Omit<FileInfo, 'name' | 'file' | 'size' | 'sha256'>;

const KIND_WORDS: Record<keyof LineCounts, [string, string?]> = {
  header: ['header', 'header lines'],
  rows: ['row'],
  titles: ['title line'],
  empty: ['empty line'],
  repeatedHeaders: ['repeated header'],
  continued: ['line inside a cell', 'lines inside cells'],
  footer: ['footer line'],
  total: ['total'],
  headings: ['group heading'],
  leftOut: ['line left out by choice', 'lines left out by choice'],
};

export const totalLines = (lines: LineCounts): number => Object.values(lines).reduce((sum, n) => sum + n, 0);

/** Such as `6 lines = 1 header + 4 rows + 1 empty line`. */
export function linesEquation(lines: LineCounts): string {
  const kinds = (Object.keys(KIND_WORDS) as (keyof LineCounts)[]).filter((kind) => kind === 'rows' || lines[kind] > 0);
  return `${plural(totalLines(lines), 'line')} = ${kinds.map((kind) => plural(lines[kind], ...KIND_WORDS[kind])).join(' + ')}`;
}

export const SEPARATOR_NAMES: Record<string, string> = { ',': 'comma', ';': 'semicolon', '\t': 'tab', '|': 'pipe' };

export const LAYOUT_NAMES = { fixed: 'fixed widths', framed: 'a list with bars' };

/** Whether a file's rows agree with its own totals. Undefined if it has none. */
export const agreesWithTotal = ({ differences }: FileInfo): boolean | undefined =>
  differences && differences.length === 0;

export const hasGrandTotal = ({ differences, proviso }: FileInfo): boolean => !!differences && proviso !== 'subtotals';

const AGREEMENTS = {
  whole: 'Agrees with the file’s own total',
  'left-out': 'Agrees with the file’s own total, which also counts the lines left out by choice',
  subtotals: 'Agrees with the file’s subtotals, but has no grand total to show that every group is there',
};

export const agreementWords = (file: FileInfo): string | undefined =>
  agreesWithTotal(file) ? AGREEMENTS[file.proviso ?? 'whole'] : undefined;

export const differenceWarnings = (files: Omit<FileInfo, 'sha256'>[]): string[] =>
  files.flatMap(({ name, differences = [], lacksTotal }) => {
    if (differences.length)
      return `${name} does not agree with its own total, so rows may have been cut from the export. ${differences.join(' ')}`;
    return lacksTotal
      ? `${name} has no grand total, though the file before it had one, so it may have been cut short.`
      : [];
  });

/** The doubts about a dataset's files, with each choice as `ReadOptions` for the whole dataset. */
export const doubtsIn = (files: Omit<FileInfo, 'sha256'>[]): (FileDoubt & { file: string })[] =>
  files.flatMap(({ name: file, doubts = [] }) =>
    doubts.map((own) => ({
      ...own,
      file,
      choices: own.choices.map(({ label, read }) => ({ label, read: forFile(read, file, files.length) })),
    })),
  );

/** A file's doubts and notes as sentences. Disagreements with its totals are in `differenceWarnings`. */
export const notesOn = ({ notes, doubts = [] }: FileInfo): string[] => [...doubts.map(({ text }) => text), ...notes];

/** Says in one line how a file was read, for audits. */
export function howRead(read: FileInfo): string {
  const { kind, encoding, separator, layout, sheet, headerLine, lines } = read;
  if (kind === 'parquet') return `Parquet; ${count(lines.rows)} rows`;
  const named = separator === undefined ? 'one column' : `${SEPARATOR_NAMES[separator] ?? `“${separator}”`}-separated`;
  const source = kind === 'workbook' ? `sheet “${sheet}”` : `${encoding}, ${layout ? LAYOUT_NAMES[layout] : named}`;
  const control = agreesWithTotal(read) ? `. ${agreementWords(read)}` : '';
  return `${source}, ${lines.header ? `header on line ${headerLine}` : 'no header'}; ${linesEquation(lines)}${control}`;
}
