import { z } from 'zod';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { count } from '../base/words';
import { nameColumns } from '../reading/field-names';
import type { Cell } from '../tables/body';
import type { Table } from '../tables/table';
import { BodyWriter, placeFields } from '../tables/written-body';
import type { Format } from '../values/formats';
import type { RemoteExecutor } from './remote';

export const databaseQuery = z.strictObject({ connection: z.string(), query: z.string() });
export type DatabaseQuery = z.infer<typeof databaseQuery>;

export interface QueryBatch {
  /** A column with no declared format is typed from its cells, as a file's would be. */
  columns: { name: string; declared?: Format }[];
  /** Numbers in full with a decimal point, dates in ISO, booleans as 0 or 1, and bytes in hexadecimal. */
  rows: Cell[][];
}

export interface Connection {
  name: string;
  provider: string;
}

/** Connections by name. How to reach them stays with the implementation. */
export interface Databases {
  connections(): Connection[];
  /** At least one batch. Stopping early, or cancelling the job, stops the query on the server. */
  query(query: DatabaseQuery, job: Job): AsyncIterable<QueryBatch>;
  /** Present for a connection on which operations can run. */
  executor(connection: string): RemoteExecutor | undefined;
}

function noConnection({ connection }: { connection: string }): never {
  const how = 'List it in a project file, then use “tieout serve PROJECT.cat.yaml”, or give “tieout run” --project.';
  throw new Refusal('settings', `There is no connection${connection && ` “${connection}”`} here. ${how}`);
}

export const NO_DATABASES: Databases = { connections: () => [], query: noConnection, executor: () => undefined };

/**
 * Collects batches into tables, starting a new one whenever `isEnough`. Lines are numbered through the whole result.
 */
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

/** A table with all its rows here, fetched if they stay on a server. */
export async function wholeTable(
  services: { databases: Databases; files: Files },
  table: Table,
  job: Job,
): Promise<Table> {
  if (!table.remote) return table;
  const whole = await fetchTable(services, table.remote, job);
  if (whole.fields.length !== table.fields.length)
    throw new Refusal('database', 'The query’s columns have changed. Refresh the dataset.');
  return { ...whole, fields: table.fields, nulls: table.nulls };
}
