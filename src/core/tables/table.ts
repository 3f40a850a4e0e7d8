import { z } from 'zod';
import { Refusal } from '../base/problem';
import { type FileId, fileId } from '../base/store';
import { findName, list, quoted } from '../base/words';
import { format } from '../values/formats';
import { comparedAs, ignore } from '../values/key-options';
import { type Body, body, segmentsOf, size } from './body';

/**
 * System fields. A surrogate key is shown and exported. The others are not: whether a record is a placeholder or
 * retired, the runs that last changed and filled it, whether that change added or updated it, whether it came by hand
 * or from the dataset's own files, and in the log, the record that a row is about.
 */
const role = z.enum(['surrogate', 'mark', 'changedIn', 'filledIn', 'change', 'cameBy', 'record']);
export type Role = z.infer<typeof role>;

const field = z.object({
  name: z.string(),
  body: size,
  column: size,
  /** Set by the user. */
  format: format.optional(),
  /** Known from the file or formula that the field came from, so nothing is detected. */
  declared: format.optional(),
  /** Has a format, but reads only the cells that detection would: `0071` and `12E3` are not numbers. */
  strict: z.boolean().optional(),
  /** Holds a workbook's own numbers, so `1.200` can only have a decimal point. */
  storedNumbers: z.boolean().optional(),
  /**
   * Set where its cells came from several files or datasets: the format that they were found to have there, or `open` if
   * that could not be told. The fields beside it are then no evidence of its format.
   */
  convention: z.union([format, z.literal('open')]).optional(),
  /**
   * Set where some of those files fit two formats and were taken to follow the others. `column` holds the field as it
   * would be if they had the other `format`, and `example` is a cell of theirs that it changes.
   */
  rival: z.object({ column: size, format, example: z.object({ file: z.string(), text: z.string() }) }).optional(),
  role: role.optional(),
});
export type Field = z.infer<typeof field>;

/** A field of a table that is yet to be made. */
export type NewField = Omit<Field, 'body' | 'column'>;

/**
 * Fields and rows. Its bodies lie side by side: the first holds the rows as loaded, the others hold added fields.
 * A row's number is its position in them, and deleting rows only changes `kept`.
 */
export const table = z.object({
  bodies: z.tuple([body], body),
  fields: z.array(field),
  /** A bit per row of the bodies, most significant first. Absent while all rows are kept. */
  kept: fileId.optional(),
  rowCount: size,
  /** Names of the files that the rows came from. */
  origins: z.array(z.string()),
  /** For CSV reports and exports. */
  separator: z.string(),
  /** Set where its files were UTF-8 with no byte order mark, so that an export has none either. */
  plainUtf8: z.boolean().optional(),
  /** Texts that the user says are NULL. When set, no other text is. */
  nulls: z.array(z.string()).optional(),
  /** Set where the rows stay on a server. The bodies then hold only a few, to look at. */
  remote: z.object({ connection: z.string(), query: z.string(), types: z.array(z.string()) }).optional(),
  /** Set where it holds just the rows that a server found, of a dataset that stays there. */
  excerpt: z.boolean().optional(),
  /** Set once its records have surrogate keys: the field that holds them, and how a record is recognised. */
  ownedKeys: z
    .object({
      field: z.string(),
      fromFile: z.boolean(),
      businessKey: z.array(z.object({ field: z.string(), ignore: ignore.optional(), compare: comparedAs.optional() })),
    })
    .optional(),
});
export type Table = z.infer<typeof table>;

export const tableFiles = ({ bodies, kept }: Table): FileId[] => [
  ...bodies.flatMap(segmentsOf).flatMap(({ file, index }) => [file, index]),
  ...(kept ? [kept] : []),
];

/** How many row numbers a table has. Deleted rows keep theirs. */
export const numberedRows = ({ bodies }: Table): number => bodies[0].rowCount;

export const userFields = ({ fields }: Table): Field[] => fields.filter(({ role }) => !role);
/** What screens, reports and exports show: user fields and surrogate keys. */
export const shownFields = ({ fields }: Table): Field[] => fields.filter(({ role }) => !role || role === 'surrogate');
export const markField = ({ fields }: Table): Field | undefined => fields.find(({ role }) => role === 'mark');
export const fieldNames = (of: Table): string[] => shownFields(of).map(({ name }) => name);

/** The table with `fields` alone, so that its rows are read with just those cells. */
export const only = (of: Table, fields: Field[]): Table => ({ ...of, fields });

export const bodyOf = (of: Table, { body }: Field): Body => of.bodies[body] as Body;

const rivalFields = new WeakMap<Field, Field>();

/** The field under its `rival` format, if it has one. Always the same object, since fields are keys of maps. */
export function rivalField(field: Field): Field | undefined {
  const { rival, ...rest } = field;
  if (rival && !rivalFields.has(field))
    rivalFields.set(field, { ...rest, column: rival.column, convention: rival.format, storedNumbers: undefined });
  return rivalFields.get(field);
}

/** Each once, in the fields' order. */
export const columnsOf = (fields: readonly Field[]): number[] => [...new Set(fields.map(({ column }) => column))];

export const inOneBody = (fields: readonly Field[]): boolean => new Set(fields.map(({ body }) => body)).size === 1;

export function findField(of: Table, name: string): Field | undefined {
  const found = findName(fieldNames(of), name);
  return shownFields(of).find((candidate) => candidate.name === found);
}

/** The names of one table's fields that another lacks. */
export const namesAbsent = (from: Table, within: Table): string[] =>
  fieldNames(from).filter((name) => !findField(within, name));

export function requireField(of: Table, dataset: string, name: string): Field {
  const found = findField(of, name);
  if (found) return found;
  const known = list(fieldNames(of).map(quoted), 12);
  throw new Refusal('settings', `${dataset} has no field ${quoted(name)}. Its fields are ${known}.`, {
    place: { dataset, field: name },
  });
}
