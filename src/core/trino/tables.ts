import type { DatabaseQuery, Databases, QueryBatch, TrinoColumn } from '../databases';
import { tableOfBatches } from '../databases';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { identifier } from '../sql/quoting';
import type { Files } from '../store';
import type { Cell, Table } from '../tables/table';
import { cellOf, declaredOf, textSql } from './columns';

type Statements = Pick<Databases, 'onTrino'>;

/** A user's query only ever runs inside one of ours, where it can be nothing but a query. */
export const inner = (query: string, alias: string, columns: string[] = []): string =>
  `(\n${query.replace(/[\s;]+$/, '')}\n) AS ${alias}${columns.length ? `(${columns.join(', ')})` : ''}`;

/** The columns of a query, for which no row is read. */
async function describe(databases: Statements, { connection, query }: DatabaseQuery, job: Job): Promise<TrinoColumn[]> {
  if (!query.trim()) throw new Refusal('settings', 'Write the query.');
  let found: TrinoColumn[] = [];
  for await (const { columns } of databases.onTrino(
    { connection, sql: `SELECT * FROM ${inner(query, 'q')} LIMIT 0` },
    job,
  ))
    found = columns;
  return found;
}

const declaredColumns = (columns: TrinoColumn[]): QueryBatch['columns'] =>
  columns.map(({ name, type }) => ({ name, declared: declaredOf(type) }));

/** A query's rows, or the first `limit` of them, as any provider gives them. */
export async function* trinoRows(
  databases: Statements,
  request: DatabaseQuery,
  job: Job,
  limit?: number,
  known?: TrinoColumn[],
): AsyncGenerator<QueryBatch> {
  const columns = known ?? (await describe(databases, request, job));
  const names = columns.map((_, at) => `c${at}`);
  const texts = columns.map(({ type }, at) => textSql(`c${at}`, type));
  const sql = `SELECT ${texts.join(', ')} FROM ${inner(request.query, 'q', names)}${limit === undefined ? '' : ` LIMIT ${limit}`}`;
  yield { columns: declaredColumns(columns), rows: [] };
  if (limit === 0) return;
  for await (const { rows } of databases.onTrino({ connection: request.connection, sql }, job)) {
    yield {
      columns: declaredColumns(columns),
      rows: rows.map((row) => columns.map(({ type }, at) => cellOf(row[at] as Cell, type))),
    };
  }
}

/** A table whose rows stay on Trino. It holds the first `sample` of them, to look at. */
export async function remoteTable(
  { databases, files }: { databases: Databases; files: Files },
  request: DatabaseQuery,
  sample: number,
  job: Job,
): Promise<Table> {
  const columns = await describe(databases, request, job);
  const table = await tableOfBatches(
    files,
    trinoRows(databases, request, job, sample, columns),
    request.connection,
    job,
  );
  return { ...table, remote: { ...request, types: columns.map(({ type }) => type) } };
}

/** `catalog.schema.table`, or less of it, with each part quoted. */
export function tableName(text: string): string {
  const part = '"(?:[^"]|"")+"|[^\\s."]+';
  if (!new RegExp(`^(?:${part})(?:\\.(?:${part})){0,2}$`).test(text.trim()))
    throw new Refusal('settings', `“${text}” is not a table’s name. Write it as catalog.schema.table.`);
  return (text.trim().match(new RegExp(part, 'g')) ?? [])
    .map((name) => (name.startsWith('"') ? name : identifier(name)))
    .join('.');
}
