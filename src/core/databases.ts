import { z } from 'zod';
import type { Value } from './engine';
import type { Format } from './fields/formats';
import type { Job } from './job';
import { Refusal } from './problem';
import { nameColumns } from './reading/header';
import type { Files } from './store';
import { placeFields } from './tables/stack';
import type { Cell, Table } from './tables/table';
import { BodyWriter } from './tables/written-body';
import { count, looseName } from './words';

export const databaseQuery = z.strictObject({ connection: z.string(), query: z.string() });
export type DatabaseQuery = z.infer<typeof databaseQuery>;

export interface QueryBatch {
  /** A column with no declared format is typed from its cells, as a file's would be. */
  columns: { name: string; declared?: Format }[];
  /** Numbers in full with a decimal point, dates in ISO, booleans as 0 or 1, and bytes in hexadecimal. */
  rows: Cell[][];
}

export interface TrinoColumn {
  name: string;
  /** As Trino spells it, such as `decimal(12, 2)`. */
  type: string;
}

export interface TrinoBatch {
  columns: TrinoColumn[];
  rows: Value[][];
}

export interface Connection {
  name: string;
  provider: string;
  /** Whether operations can run there. */
  trino?: boolean;
  writable?: boolean;
}

/** Connections by name. How to reach them stays with the implementation. */
export interface Databases {
  connections(): Connection[];
  /** At least one batch. Stopping early, or cancelling the job, stops the query on the server. */
  query(query: DatabaseQuery, job: Job): AsyncIterable<QueryBatch>;
  /** A statement of our own making, with the same promises. */
  onTrino(statement: { connection: string; sql: string }, job: Job): AsyncIterable<TrinoBatch>;
}

function noConnection({ connection }: { connection: string }): never {
  const how = 'List it in a project file, then use “tieout serve PROJECT.cat.yaml”, or give “tieout run” --project.';
  throw new Refusal('settings', `There is no connection${connection && ` “${connection}”`} here. ${how}`);
}

export const NO_DATABASES: Databases = { connections: () => [], query: noConnection, onTrino: noConnection };

export const isTrino = (databases: Databases, connection: string): boolean =>
  databases.connections().some(({ name, trino }) => trino && looseName(name) === looseName(connection));

/** Batches as tables, each ended as soon as `isEnough` says so. A row's line is its place in the whole result. */
export async function* tablesOfBatches(
  files: Files,
  batches: AsyncIterable<QueryBatch>,
  connection: string,
  job: Job,
  isEnough: (rowsInPart: number, rowsBefore: number) => boolean,
): AsyncGenerator<Table> {
  let [columns, writer, before] = [[] as QueryBatch['columns'], undefined as BodyWriter | undefined, 0];
  const finish = async (part: BodyWriter): Promise<Table> => {
    const body = await part.close();
    const fields = nameColumns(columns.map(({ name }) => name)).map((name, at) => ({
      name,
      declared: columns[at]?.declared,
    }));
    [writer, before] = [undefined, before + body.rowCount];
    return {
      bodies: [body],
      fields: placeFields(fields),
      rowCount: body.rowCount,
      origins: [connection],
      separator: ',',
    };
  };
  job.report({ label: `Querying ${connection}` });
  for await (const batch of batches) {
    columns = batch.columns;
    writer ??= new BodyWriter(files, columns.length);
    for (const row of batch.rows) writer.add(before + writer.rowCount + 1, 0, row, true);
    await writer.flush();
    job.signal.throwIfAborted();
    job.report({ label: `Read ${count(before + writer.rowCount)} rows from ${connection}` });
    if (writer.rowCount > 0 && isEnough(writer.rowCount, before)) yield await finish(writer);
  }
  if (writer) yield await finish(writer);
}

export async function tableOfBatches(
  files: Files,
  batches: AsyncIterable<QueryBatch>,
  connection: string,
  job: Job,
): Promise<Table> {
  const parts: Table[] = [];
  for await (const part of tablesOfBatches(files, batches, connection, job, () => false)) parts.push(part);
  return parts[0] as Table;
}

export const fetchTable = (
  { databases, files }: { databases: Databases; files: Files },
  query: DatabaseQuery,
  job: Job,
): Promise<Table> => tableOfBatches(files, databases.query(query, job), query.connection, job);
