import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { QueryBatch } from '../query/databases';
import { identifier } from '../sql/quoting';
import type { Cell } from '../tables/body';
import { cellOf, declaredOf, textSql } from './columns';
import type { RunStatement, TrinoColumn } from './statements';

/** Wraps a user's query as a subquery. It is only ever run that way, so it cannot be a statement that writes. */
export const inner = (query: string, alias: string, columns: string[] = []): string =>
  `(\n${query.replace(/;(?:[\s;]|--[^\n']*(?:\n|$))*$/, '')}\n) AS ${alias}${columns.length ? `(${columns.join(', ')})` : ''}`;

/** The columns of a query, for which no row is read. */
export async function columnsOfQuery(run: RunStatement, query: string, job: Job): Promise<TrinoColumn[]> {
  if (!query.trim()) throw new Refusal('settings', 'Write the query.');
  let found: TrinoColumn[] = [];
  for await (const { columns } of run(`SELECT * FROM ${inner(query, 'q')} LIMIT 0`, job)) found = columns;
  return found;
}

const declaredColumns = (columns: TrinoColumn[]): QueryBatch['columns'] =>
  columns.map(({ name, type }) => ({ name, declared: declaredOf(type) }));

/** A query's rows, or the first `limit` of them, as the `QueryBatch`es that every kind of database gives. */
export async function* trinoRows(
  run: RunStatement,
  query: string,
  job: Job,
  limit?: number,
  known?: TrinoColumn[],
): AsyncGenerator<QueryBatch> {
  const columns = known ?? (await columnsOfQuery(run, query, job));
  const names = columns.map((_, at) => `c${at}`);
  const texts = columns.map(({ type }, at) => textSql(`c${at}`, type));
  const sql = `SELECT ${texts.join(', ')} FROM ${inner(query, 'q', names)}${limit === undefined ? '' : ` LIMIT ${limit}`}`;
  yield { columns: declaredColumns(columns), rows: [] };
  if (limit === 0) return;
  for await (const { rows } of run(sql, job)) {
    yield {
      columns: declaredColumns(columns),
      rows: rows.map((row) => columns.map(({ type }, at) => cellOf(row[at] as Cell, type))),
    };
  }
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
