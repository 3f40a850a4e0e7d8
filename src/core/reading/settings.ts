import { z } from 'zod';
import { findField, type Table } from '../tables/table';
import { format } from '../values/formats';
import { successors } from './file-names';
import { lineChoice } from './lines/line-choices';

const choice = z.enum(['keep', 'skip']);

const fileOptions = z.strictObject({
  encoding: z.string().optional(),
  separator: z
    .string()
    .regex(/^[^"\r\n]+$/, 'must not be empty, a quote or a line break')
    .optional(),
  /** In place of a separator: how many characters each column has. */
  widths: z.array(z.number().int().positive()).min(1).optional(),
  /** `false` makes `"` an ordinary character. */
  quotes: z.boolean().optional(),
  sheet: z.string().optional(),
  /** Whether the other sheets that have the same fields are read too. */
  joinSheets: z.boolean().optional(),
  /** Where the table starts: its header, or its first row if it has none. */
  headerLine: z.number().int().positive().optional(),
  header: z.boolean().optional(),
  /** `keep` reads every total as a row. `skip` also leaves out doubtful totals. By default only proven ones go. */
  total: choice.optional(),
  /** The same, for notes under the table. */
  footer: choice.optional(),
  /** Rows whose cells have moved, as a separator inside a cell moves them. */
  shifted: choice.optional(),
  lines: z.array(lineChoice).optional(),
  /** Adds the `File` field even to a single file. */
  fileField: z.boolean().optional(),
  nulls: z.array(z.string()).optional(),
  types: z.array(z.strictObject({ field: z.string(), as: format })).optional(),
  /** Headers that stand for a field of another name. */
  rename: z.array(z.strictObject({ from: z.string(), to: z.string() })).optional(),
});

/** A user's choices on how to read a dataset's files. Whatever is absent is detected. */
export const readOptions = fileOptions.extend({
  /**
   * Further choices for one file. They also apply to its successor, the file with the corresponding name next month.
   */
  files: z.array(z.strictObject({ file: z.string(), read: fileOptions })).optional(),
});
export type ReadOptions = z.infer<typeof readOptions>;

/** The choices that are each file's own, in the order of `names`. */
export function optionsOfEach({ files = [] }: ReadOptions, names: string[]): ReadOptions[] {
  const later = successors(
    files.map(({ file }) => file),
    names,
  );
  return names.map((name) => files.find(({ file }) => later.get(file) === name)?.read ?? {});
}

/** Limits a choice to one of a dataset's files. Choices about lines apply to all its files, as they go by content. */
export const forFile = (read: ReadOptions, file: string, fileCount: number): ReadOptions =>
  fileCount < 2 || read.lines || read.shifted ? read : { files: [{ file, read }] };

/** The choices that decide which cells a file has, as opposed to what they mean. */
export const layoutChoices = ({ fileField, nulls, types, rename, files, ...layout }: ReadOptions): ReadOptions =>
  layout;

/** The items of both lists. Of two with the same key, the later stays. */
function mergeLists<T>(earlier: T[] = [], later: T[] = [], key: keyof T): T[] | undefined {
  const all = [...earlier.filter((a) => !later.some((b) => a[key] === b[key])), ...later];
  return all.length ? all : undefined;
}

/** `later` on top of `earlier`; lists are merged. */
export function mergeOptions(earlier: ReadOptions = {}, later: ReadOptions = {}): ReadOptions {
  const own = later.files?.map(({ file, read }) => ({
    file,
    read: mergeOptions(earlier.files?.find((each) => each.file === file)?.read, read),
  }));
  const merged = {
    ...earlier,
    ...later,
    types: mergeLists(earlier.types, later.types, 'field'),
    rename: mergeLists(earlier.rename, later.rename, 'from'),
    lines: mergeLists(earlier.lines, later.lines, 'like'),
    files: mergeLists(earlier.files, own, 'file'),
  };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

/** Applies the choices that need no second read: `nulls`, `rename` and `types`. Any for an absent field is skipped. */
export function withMeaning(table: Table, { nulls, types = [], rename = [] }: ReadOptions): Table {
  const result = { ...table, fields: table.fields.map((field) => ({ ...field })), nulls: nulls ?? table.nulls };
  for (const { from, to } of rename) {
    const field = findField(result, from);
    if (field && !findField(result, to)) field.name = to;
  }
  for (const { field: name, as } of types) {
    const field = findField(result, name);
    if (!field) continue;
    if (field.rival?.format === as) field.column = field.rival.column;
    Object.assign(field, { format: as, rival: undefined });
  }
  return result;
}
