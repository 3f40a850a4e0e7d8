import mysql, { type Connection, type FieldPacket } from 'mysql2';
import { unlessCancelled } from '../../core/job';
import type { Address } from './connection-string';
import { type ColumnType, connectSecurely, DATE, FLOAT, NUMBER, type Provider, TEXT, TIME, toBatch } from './provider';
import { RowQueue } from './row-queue';

const { Types: T, Charsets } = mysql;
const TYPES: Record<number, ColumnType> = {
  ...Object.fromEntries(
    [T.DECIMAL, T.NEWDECIMAL, T.TINY, T.SHORT, T.LONG, T.LONGLONG, T.INT24, T.YEAR].map((id) => [id, NUMBER]),
  ),
  ...Object.fromEntries([T.DATE, T.NEWDATE, T.DATETIME, T.TIMESTAMP].map((id) => [id, DATE])),
  [T.FLOAT]: FLOAT,
  [T.DOUBLE]: FLOAT,
  [T.TIME]: TIME,
  [T.JSON]: TEXT,
};

/** Values arrive as the bytes that the server sent, so the driver rounds and shifts nothing. */
function typeOf({ columnType = -1, characterSet }: FieldPacket): ColumnType<Buffer> {
  if (columnType === T.BIT) return { ...NUMBER, text: (value) => BigInt(`0x0${value.toString('hex')}`).toString() };
  const type = TYPES[columnType];
  if (!type && characterSet === Charsets.BINARY) return { ...TEXT, text: (value) => value.toString('hex') };
  const { declared, text } = type ?? (TEXT as ColumnType);
  return { declared, text: text ? (value) => text(value.toString()) : (value) => value.toString() };
}

function open({ host, port, database, user, password, tls, connectMs }: Address): Promise<Connection> {
  const ssl = tls && { ...tls, verifyIdentity: tls.rejectUnauthorized };
  const connection = mysql.createConnection({
    host,
    port,
    database,
    user,
    password,
    ssl,
    connectTimeout: connectMs,
    charset: 'utf8mb4',
    flags: ['-LOCAL_FILES'],
  });
  return new Promise((resolve, reject) => {
    connection.on('error', reject);
    connection.connect((error) => (error ? reject(error) : resolve(connection)));
  });
}

const connect = (address: Address) => connectSecurely(address, open, /does not support secure/);

export const mySql: Provider = async function* (address, sql, job) {
  const connection = await unlessCancelled(connect(address), job);
  const queue = new RowQueue<(Buffer | null)[]>(connection);
  try {
    // A streaming query is not told when its connection is lost.
    connection.on('error', (error) => queue.end(error));
    // For the session too, since a statement such as DROP ends the transaction before it runs.
    for (const setUp of [
      'SET SESSION TRANSACTION READ ONLY',
      'SET SESSION net_write_timeout = 3600',
      'START TRANSACTION READ ONLY',
    ])
      await connection.promise().query(setUp);
    let columns: { name: string; type: ColumnType<Buffer> }[] | undefined;
    connection
      .query({ sql, rowsAsArray: true, typeCast: false })
      .on('fields', (fields?: FieldPacket[]) => {
        if (columns && fields) queue.end(new Error('The query returns more than one result set.'));
        columns ??= fields?.map((field) => ({ name: field.name, type: typeOf(field) }));
      })
      .on('result', (row: unknown) => Array.isArray(row) && queue.push(row))
      .on('error', (error) => queue.end(error))
      .on('end', () => queue.end());
    for await (const rows of queue.batches(job)) yield toBatch(columns ?? [], rows);
  } finally {
    if (queue.ended) connection.end(() => {});
    else {
      connection.destroy();
      const other = await connect(address).catch(() => undefined);
      await other
        ?.promise()
        .query('KILL ?', [connection.threadId])
        .catch(() => {});
      other?.end(() => {});
    }
  }
};
