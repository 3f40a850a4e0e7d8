import type { QueryBatch } from '../../core/databases';
import type { Format } from '../../core/fields/formats';
import type { Job } from '../../core/job';
import { errorText, Refusal } from '../../core/problem';
import { plainNumber } from '../../core/reading/plain-number';
import type { Cell } from '../../core/tables/table';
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
  if (columns.length === 0)
    throw new Refusal('database', 'The statement returns no rows or columns. A test needs a query, such as a SELECT.');
  for (const [at, { type }] of columns.entries()) {
    if (type.text) for (const row of rows) if (row[at] !== null) (row as Cell[])[at] = type.text(row[at] as Raw);
  }
  return { columns: columns.map(({ name, type }) => ({ name, declared: type.declared })), rows: rows as Cell[][] };
}

/** Connects with TLS, or without it where the server has none and the address allows that. */
export async function connectSecurely<T>(
  address: Address,
  connect: (address: Address) => Promise<T>,
  hasNoTls: RegExp,
): Promise<T> {
  if (address.integrated && !address.password) {
    throw new Refusal(
      'database',
      'Integrated Security cannot use your Windows sign-in here. Give “User Id” and “Password”; for SQL Server, “User Id=DOMAIN\\name” signs in with NTLM.',
    );
  }
  try {
    return await connect(address);
  } catch (error) {
    const message = errorText(error);
    if (hasNoTls.test(message) && address.mayBePlain) return connect({ ...address, tls: undefined });
    if (hasNoTls.test(message))
      throw new Refusal(
        'database',
        'The server does not offer TLS. To connect without encryption, add “SSL Mode=Disable” to the connection string.',
      );
    if (!/certificate|altnames/i.test(message)) throw error;
    const how =
      'Add “Root Certificate=FILE” to the connection string, or “Trust Server Certificate=true” to trust a self-signed one.';
    throw new Refusal('database', `The server’s TLS certificate could not be verified (${message}). ${how}`);
  }
}
