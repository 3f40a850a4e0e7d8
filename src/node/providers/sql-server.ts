import { Connection, Request } from 'tedious';
import { unlessCancelled } from '../../core/base/job';
import { Refusal } from '../../core/base/problem';
import { quoted } from '../../core/base/words';
import { floatText, plainNumber } from '../../core/values/plain-number';
import type { Address } from './connection-string';
import { type ColumnType, DATE, NUMBER, PADDED, type Provider, TEXT, TIME, toBatch } from './provider';
import { RowQueue } from './row-queue';
import { signIn } from './signing-in';
import { keepDecimalsExact } from './sql-server-decimals';

keepDecimalsExact();

interface Column {
  colName: string;
  type: { name: string };
  dataLength?: number;
}

/** The driver gives dates in UTC, with what is finer than a millisecond beside them, in seconds. */
function moment(value: Date & { nanosecondsDelta?: number }): string {
  const finer = String(Math.round((value.nanosecondsDelta ?? 0) * 1e7)).padStart(4, '0');
  return value.toISOString().slice(0, -1).replace('T', ' ') + finer;
}

/** The driver does not say of which type a variant's number is, so one that could have been rounded is refused. */
function otherText(value: unknown, { colName }: Column): string {
  if (typeof value === 'number' && !Number.isSafeInteger(value))
    throw new Refusal('database', `${quoted(colName)} is a sql_variant that holds a fraction. Cast it in the query.`);
  return Buffer.isBuffer(value)
    ? value.toString('hex')
    : value instanceof Date
      ? trimmed(moment(value))
      : String(value);
}

const trimmed = TIME.text as (text: string) => string;

function typeOf(column: Column): ColumnType<unknown> {
  const { name } = column.type;
  const as = (type: ColumnType<never>, text: (value: never) => string) =>
    ({ declared: type.declared, text }) as ColumnType<unknown>;
  if (/Int/.test(name)) return as(NUMBER, String);
  if (/^Bit/.test(name)) return as(NUMBER, (value) => (value ? '1' : '0'));
  if (/^(?:Numeric|Decimal)|Money/.test(name)) return as(NUMBER, String);
  if (/^(?:Float|Real)/.test(name))
    return as(NUMBER, name === 'Real' || column.dataLength === 4 ? floatText : plainNumber);
  if (name === 'Date') return as(DATE, (value) => moment(value).slice(0, 10));
  if (name === 'Time') return as(TEXT, (value) => trimmed(moment(value).slice(11)));
  if (/DateTime/.test(name)) return as(DATE, (value) => trimmed(moment(value)));
  if (/^N?Char$/.test(name)) return PADDED as ColumnType<unknown>;
  return as(TEXT, (value) => otherText(value, column));
}

/** Asked to encrypt, the driver still signs in without TLS if the server says that it has none. */
class EncryptedConnection extends Connection {
  override sendLogin7Packet(): void {
    if (this.config.options.encrypt === true && !this.messageIo.tlsNegotiationComplete)
      throw new Error('The server does not support encryption.');
    super.sendLogin7Packet();
  }
}

/** With `Encrypt=False`, Microsoft's clients still encrypt the sign-in, and trust any certificate for it. */
const withEncryptedSignIn = (address: Address): Address =>
  address.encrypt && !address.tls ? { ...address, tls: { rejectUnauthorized: false } } : address;

function open(address: Address): Promise<Connection> {
  const { host, port, database, user = '', password = '', tls, connectMs } = address;
  const [server = '', instanceName] = host.split('\\');
  const [domain = '', userName] = user.split('\\');
  const connection = new EncryptedConnection({
    server,
    authentication: userName
      ? { type: 'ntlm', options: { domain, userName, password } }
      : { type: 'default', options: { userName: user, password } },
    options: {
      ...(instanceName && !port ? { instanceName } : { port: port ?? 1433 }),
      database,
      encrypt: address.encrypt === 'strict' ? 'strict' : !!tls,
      readOnlyIntent: address.isReadOnlyIntent,
      enableImplicitTransactions: true,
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

/** Texts, quoted names and comments, or else a word that ends a transaction. Block comments nest, so only simple ones count. */
const TRANSACTION_END =
  /'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]|--[^\r\n]*|\/\*(?:(?!\/\*|\*\/).)*\*\/|(?<![a-z_@#$]\w*)(commit|rollback)\b/gis;

/** SQL Server has no read-only transaction, so the query runs in one that is never committed. */
export const sqlServer: Provider = async function* (address, sql, job) {
  if ([...sql.matchAll(TRANSACTION_END)].some(([, word]) => word))
    throw new Refusal('database', 'A query may not COMMIT or ROLLBACK, since Tieout only reads.');
  const connection = await unlessCancelled(
    signIn(withEncryptedSignIn(address), open, /does not support encryption/),
    job,
  );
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
