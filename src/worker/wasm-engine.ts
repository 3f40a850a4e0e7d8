import type { AsyncDuckDB, AsyncDuckDBConnection } from '@duckdb/duckdb-wasm';
import workerUrl from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url';
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url';
import type { RecordBatch, Vector } from 'apache-arrow';
import { confine, ENGINE_SETTINGS, type Engine, EngineError, joinIntegers, type Value } from '../core/base/engine';
import type { Job } from '../core/base/job';
import { errorText } from '../core/base/problem';
import type { FileId } from '../core/base/store';
import { literal } from '../core/sql/quoting';

const FOLDER = 'bodies/';
/** Past 2 GB of addresses, reads from a file handle have come back empty with no error. */
const MEMORY_LIMIT = '1700MB';
/** A join on conditions alone can go for minutes without looking for a cancel. Its engine is then replaced. */
const STOP_MS = 1500;

/** Files can be read and shown before any of this has loaded. */
const library = import('@duckdb/duckdb-wasm');

async function start(): Promise<{ database: AsyncDuckDB; connection: AsyncDuckDBConnection }> {
  const duckDb = await library;
  const worker = new Worker(workerUrl);
  const database = new duckDb.AsyncDuckDB(new duckDb.VoidLogger(), worker);
  // The library never settles its promise when the worker itself fails.
  const failed = new Promise<never>((_, reject) =>
    worker.addEventListener('error', () => reject(new Error('The engine could not be started.'))),
  );
  await Promise.race([database.instantiate(new URL(wasmUrl, self.location.href).href), failed]);
  const connection = await database.connect();
  for (const sql of [...ENGINE_SETTINGS, `SET memory_limit = '${MEMORY_LIMIT}'`, ...confine([literal(FOLDER)])])
    await connection.query(sql);
  return { database, connection };
}

/** Arrow decodes strings one by one. Where they are all ASCII, decoding them together is five times faster. */
function valuesOf(vector: Vector): (Value | bigint)[] {
  const [data] = vector.data;
  const bytes =
    String(vector.type) === 'Utf8' && data?.offset === 0
      ? (data.values as Uint8Array).subarray(0, data.valueOffsets[data.length])
      : undefined;
  const text = bytes && new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  if (!data || text === undefined || text.length !== bytes?.length) return [...vector];
  return Array.from({ length: data.length }, (_, at) =>
    data.getValid(at) ? text.slice(data.valueOffsets[at], data.valueOffsets[at + 1]) : null,
  );
}

/** DuckDB-WASM in a worker of its own, started at once so that it is ready by the first drop. */
export class WasmEngine implements Engine {
  readonly cacheBytes = 1.2e9;
  private started = start();
  private stopping?: Promise<void>;
  private restarts = 0;

  constructor(private readonly blobOf: (file: FileId) => Promise<Blob>) {}

  async *batches(sql: string, job: Job): AsyncGenerator<Value[][]> {
    for await (const batch of this.execute(sql, job)) {
      const columns = batch.schema.fields.map((_, at) => valuesOf(batch.getChildAt(at) as Vector));
      yield Array.from({ length: batch.numRows }, (_, row) =>
        columns.map((column) => (typeof column[row] === 'bigint' ? Number(column[row]) : (column[row] as Value))),
      );
    }
  }

  async integers(sql: string, job: Job): Promise<Int32Array[]> {
    const columns: Int32Array[][] = [];
    for await (const batch of this.execute(sql, job)) {
      for (let at = 0; at < batch.numCols; at++)
        columns[at] = (columns[at] ?? []).concat([batch.getChildAt(at)?.toArray() ?? new Int32Array()]);
    }
    return columns.map(joinIntegers);
  }

  async withFile<T>(file: FileId, work: (path: string) => Promise<T>): Promise<T> {
    const { database } = await this.started;
    const path = FOLDER + file;
    await database.registerFileHandle(
      path,
      await this.blobOf(file),
      (await library).DuckDBDataProtocol.BROWSER_FILEREADER,
      true,
    );
    return work(path).finally(() => void database.dropFile(path).catch(() => {}));
  }

  async ready(): Promise<number> {
    await this.stopping;
    return this.restarts;
  }

  async restart(): Promise<void> {
    await (await this.started).database.terminate();
    this.started = start();
    this.restarts++;
  }

  /** Yields at least one batch, which may be empty. Only `send` can be cancelled. */
  private async *execute(sql: string, job: Job): AsyncGenerator<RecordBatch> {
    const { connection } = await this.started;
    job.signal.throwIfAborted();
    const sent = connection.send(sql);
    let cancel = () => {};
    const cancelled = new Promise<never>((_, reject) => {
      cancel = () => reject(job.signal.reason);
    });
    cancelled.catch(() => {
      connection.cancelSent().catch(() => {});
      const stuck = new Promise((resolve) => setTimeout(resolve, STOP_MS, 'stuck'));
      this.stopping = Promise.race([sent.catch(() => {}), stuck]).then((how) =>
        how === 'stuck' ? this.restart() : undefined,
      );
    });
    job.signal.addEventListener('abort', cancel);
    try {
      for await (const batch of await Promise.race([sent, cancelled])) {
        job.signal.throwIfAborted();
        yield batch;
      }
    } catch (error) {
      job.signal.throwIfAborted();
      throw new EngineError(errorText(error));
    } finally {
      job.signal.removeEventListener('abort', cancel);
    }
  }
}
