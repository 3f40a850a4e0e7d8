import { connect as connectSocket } from 'node:net';
import mysql, { type Connection, type FieldPacket, type RowDataPacket, type TypeCast } from 'mysql2';
import { unlessCancelled } from '../../core/base/job';
import { floatText, plainNumber } from '../../core/values/plain-number';
import type { Address } from './connection-string';
import { type ColumnType, DATE, NUMBER, notAQuery, type Provider, requireQuery, TEXT, TIME, toBatch } from './provider';
import { RowQueue } from './row-queue';
import { signIn } from './signing-in';

const { Types: T } = mysql;
const TYPES: Record<number, ColumnType<never>> = {
  ...Object.fromEntries([T.DECIMAL, T.NEWDECIMAL, T.LONGLONG].map((id) => [id, NUMBER])),
  ...Object.fromEntries([T.TINY, T.SHORT, T.LONG, T.INT24, T.YEAR].map((id) => [id, { ...NUMBER, text: String }])),
  [T.FLOAT]: { ...NUMBER, text: floatText },
  [T.DOUBLE]: { ...NUMBER, text: plainNumber },
  [T.BIT]: { ...NUMBER, text: (value: Buffer) => BigInt(`0x0${value.toString('hex')}`).toString() },
  [T.TIME]: TIME,
};

function typeOf({ columnType = -1 }: FieldPacket, { convertsZeroDates }: Address): ColumnType<never> {
  if ([T.DATE, T.NEWDATE, T.DATETIME, T.TIMESTAMP].includes(columnType))
    return convertsZeroDates ? { ...DATE, text: (value: string) => value.replace(/^0000-00-00/, '0001-01-01') } : DATE;
  // A string's `toString` ignores its argument.
  return TYPES[columnType] ?? { ...TEXT, text: (value: Buffer) => value.toString('hex') };
}

/** Shapes and vectors stay bytes. This slows every cell, so it is used only for a query that has one. */
const isStructured = ({ columnType }: FieldPacket) => columnType === T.GEOMETRY || columnType === T.VECTOR;
const keepBytes: TypeCast = (field, next) => (/GEOMETRY|VECTOR/.test(field.type) ? field.buffer() : next());

/** Warnings that a recursion, a GROUP_CONCAT or a long value was cut short at one of the server's limits. */
const CUT_SHORT = [1931, 1260, 1301];

const SET_UP = [
  "SET SESSION time_zone = '+00:00', net_write_timeout = 3600, group_concat_max_len = 1000000, sql_select_limit = 18446744073709551615",
  'SET SESSION TRANSACTION READ ONLY',
  'START TRANSACTION READ ONLY',
];

function open({ host, port = 3306, database, user, password, tls, connectMs }: Address): Promise<Connection> {
  const connection = mysql.createConnection({
    host,
    database,
    user,
    password,
    // For an IP address the driver gives TLS no name. Node then checks the certificate against `_host`, or else `localhost`.
    stream: () => Object.assign(connectSocket({ host, port, noDelay: true, keepAlive: true }), { _host: host }),
    ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
    connectTimeout: connectMs,
    charset: 'utf8mb4',
    flags: ['-LOCAL_FILES'],
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
  });
  return new Promise((resolve, reject) => {
    connection.on('error', reject);
    connection.connect((error) => (error ? reject(error) : resolve(connection)));
  });
}

const connect = (address: Address) => signIn(address, open, /does not support secure/);

export const mySql: Provider = async function* (address, sql, job) {
  requireQuery(sql);
  const connection = await unlessCancelled(connect(address), job);
  const queue = new RowQueue<never[]>(connection);
  try {
    // A streaming query is not told when its connection is lost.
    connection.on('error', (error) => queue.end(error));
    for (const setUp of SET_UP) await connection.promise().query(setUp);
    // As a prepared statement, its columns are known before it runs, and a FLOAT comes with all its digits.
    const described = await new Promise<FieldPacket[]>((resolve, reject) =>
      connection.prepare(sql, (error, statement) =>
        error ? reject(error) : resolve((statement as unknown as { columns: FieldPacket[] }).columns),
      ),
    );
    // So a SELECT that writes INTO a file never runs.
    if (described.length === 0 && /\binto\b/i.test(sql)) throw notAQuery();
    let columns: { name: string; type: ColumnType<never> }[] = [];
    connection
      .execute({ sql, rowsAsArray: true, ...(described.some(isStructured) && { typeCast: keepBytes }) })
      .on('fields', (fields: FieldPacket[] = []) => {
        columns = fields.map((field) => ({ name: field.name, type: typeOf(field, address) }));
      })
      .on('result', (row: unknown) => Array.isArray(row) && queue.push(row as never[]))
      .on('error', (error) => queue.end(error))
      .on('end', () => queue.end());
    for await (const rows of queue.batches(job)) yield toBatch(columns, rows);
    const [warnings] = await connection.promise().query<RowDataPacket[]>('SHOW WARNINGS');
    const cut = warnings.find(({ Code }) => CUT_SHORT.includes(Number(Code)));
    if (cut) throw new Error(`The server cut the result short: ${cut.Message}`);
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
