import pg from 'pg';
import { unlessCancelled } from '../../core/base/job';
import { Refusal } from '../../core/base/problem';
import { scaledText } from '../../core/values/plain-number';
import type { Address } from './connection-string';
import {
  type ColumnType,
  DATE,
  FLOAT,
  NUMBER,
  PADDED,
  type Provider,
  requireQuery,
  TEXT,
  TIME,
  toBatch,
} from './provider';
import { RowQueue } from './row-queue';
import { signIn } from './signing-in';

const { builtins: T } = pg.types;
const TYPES: Record<number, ColumnType> = {
  ...Object.fromEntries([T.INT2, T.INT4, T.INT8, T.OID, T.NUMERIC].map((id) => [id, NUMBER])),
  ...Object.fromEntries([T.DATE, T.TIMESTAMP].map((id) => [id, DATE])),
  [T.TIMESTAMPTZ]: { ...DATE, text: (value) => value.replace('+00', '') },
  [T.FLOAT4]: FLOAT,
  [T.FLOAT8]: FLOAT,
  [T.TIME]: TIME,
  [T.BPCHAR]: PADDED,
  [T.BOOL]: { ...NUMBER, text: (value) => (value === 't' ? '1' : '0') },
  [T.BIT]: { ...NUMBER, text: (value) => BigInt(`0b0${value}`).toString() },
  [T.BYTEA]: { ...TEXT, text: (value) => value.slice(2) },
};

/** The server's locale decides how `money` is written, and how many decimal places it has. */
const moneyWith = (places: number): ColumnType => ({
  ...NUMBER,
  text: (value) => scaledText(BigInt(value.replace(/\D/g, '')) * (/[-−(]/.test(value) ? -1n : 1n), places),
});

const SETTINGS =
  "SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = 'UTC'; SET bytea_output = hex; SET extra_float_digits = 1; BEGIN READ ONLY";

/** Every value stays the text that the server sent. */
const asText = { getTypeParser: () => (value: string) => value } as pg.CustomTypesConfig;

async function open(address: Address): Promise<pg.Client> {
  const { host, port, database, user, password, tls, connectMs, channelBinding } = address;
  let isBound = false;
  // The driver binds the sign-in to the TLS channel where it can, but has no way to insist on that.
  const boundPassword = () => {
    if (isBound) return password ?? '';
    throw new Refusal('database', 'The connection string requires channel binding, which the server does not offer.');
  };
  const client = new pg.Client({
    host,
    port,
    database,
    user,
    password: channelBinding === 'require' ? boundPassword : password,
    enableChannelBinding: !!tls && channelBinding !== 'disable',
    ssl: tls ?? false,
    connectionTimeoutMillis: connectMs,
    options: address.options,
    application_name: 'Tieout',
    types: asText,
    keepAlive: true,
  });
  // A lost connection also fails the query under way, which is where it is reported.
  client.on('error', () => {});
  client.connection.on('authenticationSASL', ({ mechanisms }) => {
    isBound = !!tls && mechanisms.includes('SCRAM-SHA-256-PLUS');
  });
  try {
    await client.connect();
    if (channelBinding === 'require') boundPassword();
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

const connect = (address: Address) => signIn(address, open, /does not support SSL/);

export const postgres: Provider = async function* (address, sql, job) {
  requireQuery(sql);
  const client = await unlessCancelled(connect(address), job);
  const queue = new RowQueue<(string | null)[]>(client.connection.stream);
  let process: string | undefined;
  try {
    await client.query(SETTINGS);
    const { rows: session } = await client.query(
      "SELECT pg_backend_pid() AS id, scale(0::money::numeric) AS places, set_config('search_path', coalesce($1, current_setting('search_path')), true)",
      [address.searchPath],
    );
    process = session[0].id;
    const types: typeof TYPES = { ...TYPES, [T.MONEY]: moneyWith(Number(session[0].places)) };
    let fields: pg.FieldDef[] = [];
    // The extended protocol takes one statement only, so none can follow a COMMIT.
    const query = new pg.Query({ text: sql, rowMode: 'array', queryMode: 'extended', types: asText } as pg.QueryConfig);
    query.on('row', (row, result) => {
      fields = result?.fields ?? fields;
      queue.push(row as never);
    });
    query.on('error', (error) => queue.end(error));
    query.on('end', (result) => {
      fields = result.fields;
      queue.end();
    });
    client.query(query);
    for await (const rows of queue.batches(job))
      yield toBatch(
        fields.map(({ name, dataTypeID }) => ({ name, type: types[dataTypeID] ?? TEXT })),
        rows,
      );
  } finally {
    if (process && !queue.ended) {
      const other = await connect(address).catch(() => undefined);
      await other?.query('SELECT pg_cancel_backend($1)', [process]).catch(() => {});
      await other?.end();
    }
    client.connection.stream.resume();
    await client.end();
  }
};
