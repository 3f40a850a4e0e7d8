import type { Job } from '../../core/base/job';
import { Refusal } from '../../core/base/problem';
import type { QueryBatch } from '../../core/query/databases';
import type { Cell } from '../../core/tables/body';
import type { Format } from '../../core/values/formats';
import { plainNumber } from '../../core/values/plain-number';
import type { Address } from './connection-string';

/** Runs one query, read-only, on a connection of its own. Ending early stops it on the server. */
export type Provider = (address: Address, sql: string, job: Job) => AsyncIterable<QueryBatch>;

export const BATCH_ROWS = 4096;

/** How a column's type is declared, and how its driver's value becomes a cell where it is not one already. */
export interface ColumnType<Raw = string> {
  declared: Format;
  text?(value: Raw): string;
}

export const TEXT: ColumnType<never> = { declared: 'text' };
export const NUMBER: ColumnType<never> = { declared: 'number-point' };
export const DATE: ColumnType<never> = { declared: 'date-ymd' };
export const FLOAT: ColumnType = { declared: 'number-point', text: (value) => plainNumber(Number(value)) };
/** Databases pad a time's fraction to different lengths. */
export const TIME: ColumnType = { declared: 'text', text: (value) => value.replace(/\.0*$|(\.\d*[1-9])0+$/, '$1') };
/** Some pad CHAR(n) with spaces and some do not; none counts them when comparing. */
export const PADDED: ColumnType = { declared: 'text', text: (value) => value.replace(/ +$/, '') };

/** Converts a driver's rows in place. */
export function toBatch<Raw>(columns: { name: string; type: ColumnType<Raw> }[], rows: (Raw | null)[][]): QueryBatch {
  if (columns.length === 0) throw notAQuery();
  for (const [at, { type }] of columns.entries()) {
    if (type.text) for (const row of rows) if (row[at] !== null) (row as Cell[])[at] = type.text(row[at] as Raw);
  }
  return { columns: columns.map(({ name, type }) => ({ name, declared: type.declared })), rows: rows as Cell[][] };
}

/** Not `/*!`, which MySQL runs, nor a comment inside a comment, which the servers end in different places. */
const BEFORE_STATEMENT = /^(?:[\s(]|(?:--|#)[^\r\n]*\r?\n|\/\*(?!M?!)(?:(?!\/\*|\*\/).)*\*\/)*/s;

/** A read-only transaction does not stop a procedure or block that opens one of its own, or a copy to a file. */
export function requireQuery(sql: string): void {
  if (!/^(?:select|with|values|table|show|explain|describe|desc)\b/i.test(sql.replace(BEFORE_STATEMENT, '')))
    throw notAQuery();
}

export const notAQuery = (): Refusal =>
  new Refusal('database', 'Tieout runs only a query: one statement that returns rows, such as a SELECT.');
