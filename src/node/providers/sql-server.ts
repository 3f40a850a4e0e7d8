import { Connection, Request } from 'tedious';
import { unlessCancelled } from '../../core/job';
import { Refusal } from '../../core/problem';
import { floatText, plainNumber } from '../../core/reading/plain-number';
import { quoted } from '../../core/words';
import type { Address } from './connection-string';
import { type ColumnType, connectSecurely, DATE, NUMBER, PADDED, type Provider, TEXT, TIME, toBatch } from './provider';
import { RowQueue } from './row-queue';

interface Column {
  colName: string;
  type: { name: string };
  scale?: number;
  dataLength?: number;
}

/** The driver gives dates in UTC, with what is finer than a millisecond beside them, in seconds. */
function moment(value: Date & { nanosecondsDelta?: number }): string {
  const finer = String(Math.round((value.nanosecondsDelta ?? 0) * 1e7)).padStart(4, '0');
  return value.toISOString().slice(0, -1).replace('T', ' ') + finer;
}

/** The driver turns decimals into doubles, which are sure of 15 digits. More is refused, never rounded. */
function exact(value: number, { colName }: Column, places: number): string {
  if (Math.abs(value) * 10 ** places < 1e15) return value.toFixed(places);
  throw new Refusal(
    'database',
    `${quoted(colName)} has a decimal of over 15 digits, which the SQL Server driver cannot pass on exactly. In the query, cast it to fewer places, or on both sides to text.`,
  );
}

export function typeOf(column: Column): ColumnType<unknown> {
  const { name } = column.type;
  const as = (type: ColumnType<never>, text: (value: never) => string) =>
    ({ declared: type.declared, text }) as ColumnType<unknown>;
  const trimmed = TIME.text as (text: string) => string;
  if (/Int/.test(name)) return as(NUMBER, String);
  if (/^Bit/.test(name)) return as(NUMBER, (value) => (value ? '1' : '0'));
  if (/^(?:Numeric|Decimal)|Money/.test(name))
    return as(NUMBER, (value) => exact(value, column, /Money/.test(name) ? 4 : (column.scale ?? 0)));
  if (/^(?:Float|Real)/.test(name))
    return as(NUMBER, name === 'Real' || column.dataLength === 4 ? floatText : plainNumber);
  if (name === 'Date') return as(DATE, (value) => moment(value).slice(0, 10));
  if (name === 'Time') return as(TEXT, (value) => trimmed(moment(value).slice(11)));
  if (/DateTime/.test(name))
    return as(DATE, (value) => trimmed(moment(value)) + (name === 'DateTimeOffset' ? 'Z' : ''));
  if (/^N?Char$/.test(name)) return PADDED as ColumnType<unknown>;
  return as(TEXT, (value: unknown) =>
    Buffer.isBuffer(value) ? value.toString('hex') : value instanceof Date ? trimmed(moment(value)) : String(value),
  );
}

function open({ host, port, database, user = '', password = '', tls, connectMs }: Address): Promise<Connection> {
  const [server = '', instanceName] = host.split('\\');
  const [domain = '', userName] = user.split('\\');
  const connection = new Connection({
    server,
    authentication: userName
      ? { type: 'ntlm', options: { domain, userName, password } }
      : { type: 'default', options: { userName: user, password } },
    options: {
      ...(instanceName && !port ? { instanceName } : { port: port ?? 1433 }),
      database,
      encrypt: !!tls,
      trustServerCertificate: tls?.rejectUnauthorized === false,
      cryptoCredentialsDetails: tls?.ca ? { ca: tls.ca } : {},
      connectTimeout: connectMs,
      requestTimeout: 0,
      useUTC: true,
      appName: 'Tieout',
    },
  });
  return new Promise((resolve, reject) => {
    connection.on('error', reject);
    connection.connect((error) => (error ? reject(error) : resolve(connection)));
  });
}

/** SQL Server has no read-only transaction, so the query runs in one that is never committed. */
export const sqlServer: Provider = async function* (address, sql, job) {
  const connection = await unlessCancelled(connectSecurely(address, open, /does not support encryption/i), job);
  const request = new Request(sql, (error) => queue.end(error));
  const queue: RowQueue<unknown[]> = new RowQueue(request);
  try {
    connection.on('error', (error) => queue.end(error));
    await new Promise<void>((resolve, reject) =>
      connection.beginTransaction((error) => (error ? reject(error) : resolve())),
    );
    let columns: { name: string; type: ColumnType<unknown> }[] | undefined;
    request.on('columnMetadata', (metadata) => {
      if (columns) queue.end(new Error('The query returns more than one result set.'));
      columns ??= (metadata as Column[]).map((column) => ({ name: column.colName, type: typeOf(column) }));
    });
    request.on('row', (cells: { value: unknown }[]) => queue.push(cells.map(({ value }) => value)));
    connection.execSqlBatch(request);
    for await (const rows of queue.batches(job)) yield toBatch(columns ?? [], rows);
  } finally {
    if (!queue.ended) connection.cancel();
    connection.close();
  }
};
