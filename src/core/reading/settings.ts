import { z } from 'zod';
import { format } from '../fields/formats';
import { findField, type Table } from '../tables/table';
import { successors } from './file-names';

const choice = z.enum(['keep', 'skip']);

const fileReading = z.strictObject({
  encoding: z.string().optional(),
  separator: z
    .string()
    .regex(/^[^"\r\n]+$/, 'must not be empty, a quote or a line break')
    .optional(),
  /** `false` makes `"` an ordinary character. */
  quotes: z.boolean().optional(),
  sheet: z.string().optional(),
  /** Where the table starts: its header, or its first row if it has none. */
  headerLine: z.number().int().positive().optional(),
  header: z.boolean().optional(),
  /** Leaves out the last row only when it looks like a total, so a file without one loses nothing. */
  total: choice.optional(),
  /** Sparse lines under the table. Workbooks skip them unless told; text files keep them. */
  footer: choice.optional(),
  /** Adds the `File` field even to a single file. */
  fileField: z.boolean().optional(),
  nulls: z.array(z.string()).optional(),
  types: z.array(z.strictObject({ field: z.string(), as: format })).optional(),
  /** Headers that stand for a field of another name. */
  rename: z.array(z.strictObject({ from: z.string(), to: z.string() })).optional(),
});

/** A user's choices on how to read a dataset's files. Whatever is absent is detected. */
export const reading = fileReading.extend({
  /** Further choices for one file, and for next month's file that takes after its name. */
  files: z.array(z.strictObject({ file: z.string(), read: fileReading })).optional(),
});
export type Reading = z.infer<typeof reading>;

/** The choices that are each file's own, in the order of `names`. */
export function ownReadings({ files = [] }: Reading, names: string[]): Reading[] {
  const later = successors(
    files.map(({ file }) => file),
    names,
  );
  return names.map((name) => files.find(({ file }) => later.get(file) === name)?.read ?? {});
}

/** The choices that decide which cells a file has, as opposed to what they mean. */
export const layoutChoices = ({ fileField, nulls, types, rename, files, ...layout }: Reading): Reading => layout;

/** `later` on top of `earlier`; lists by field are merged. */
export function mergeReadings(earlier: Reading = {}, later: Reading = {}): Reading {
  const types = [
    ...(earlier.types ?? []).filter((a) => !later.types?.some((b) => a.field === b.field)),
    ...(later.types ?? []),
  ];
  const rename = [
    ...(earlier.rename ?? []).filter((a) => !later.rename?.some((b) => a.from === b.from)),
    ...(later.rename ?? []),
  ];
  const merged = {
    ...earlier,
    ...later,
    types: types.length ? types : undefined,
    rename: rename.length ? rename : undefined,
  };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

/** Applies the choices that need no second read. Those that name an absent field wait for a file that has it. */
export function withMeaning(table: Table, { nulls, types = [], rename = [] }: Reading): Table {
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
