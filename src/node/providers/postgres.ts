import pg from 'pg';
import { unlessCancelled } from '../../core/job';
import type { Address } from './connection-string';
import {
  type ColumnType,
  connectSecurely,
  DATE,
  FLOAT,
  NUMBER,
  PADDED,
  type Provider,
  TEXT,
  TIME,
  toBatch,
} from './provider';
import { RowQueue } from './row-queue';

const { builtins: T } = pg.types;
const TYPES: Record<number, ColumnType> = {
  ...Object.fromEntries([T.INT2, T.INT4, T.INT8, T.OID, T.NUMERIC].map((id) => [id, NUMBER])),
  ...Object.fromEntries([T.DATE, T.TIMESTAMP, T.TIMESTAMPTZ].map((id) => [id, DATE])),
  [T.FLOAT4]: FLOAT,
  [T.FLOAT8]: FLOAT,
  [T.MONEY]: NUMBER,
  [T.TIME]: TIME,
  [T.BPCHAR]: PADDED,
  [T.BOOL]: { ...NUMBER, text: (value) => (value === 't' ? '1' : '0') },
  [T.BIT]: { ...NUMBER, text: (value) => BigInt(`0b0${value}`).toString() },
  [T.BYTEA]: { ...TEXT, text: (value) => value.slice(2) },
};

/** Every value stays the text that the server sent. */
const asText = { getTypeParser: () => (value: string) => value } as pg.CustomTypesConfig;

async function open({ host, port, database, user, password, tls, connectMs }: Address): Promise<pg.Client> {
  const client = new pg.Client({
    host,
    port,
    database,
    user,
    password,
    ssl: tls ?? false,
    connectionTimeoutMillis: connectMs,
    application_name: 'Tieout',
    types: asText,
    keepAlive: true,
  });
  // A lost connection also fails the query under way, which is where it is reported.
  client.on('error', () => {});
  await client.connect();
  return client;
}

const connect = (address: Address) => connectSecurely(address, open, /does not support SSL/);

export const postgres: Provider = async function* (address, sql, job) {
  const client = await unlessCancelled(connect(address), job);
  const queue = new RowQueue<(string | null)[]>(client.connection.stream);
  let process: string | undefined;
  try {
    const setUp = await client.query(
      'SET DateStyle = ISO; SET bytea_output = hex; SET extra_float_digits = 1; BEGIN READ ONLY; SELECT pg_backend_pid() AS id',
    );
    process = (setUp as unknown as pg.QueryResult[]).at(-1)?.rows[0].id;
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
        fields.map(({ name, dataTypeID }) => ({ name, type: TYPES[dataTypeID] ?? TEXT })),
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
