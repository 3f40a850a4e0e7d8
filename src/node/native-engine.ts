import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance, type DuckDBResult } from '@duckdb/node-api';
import { confine, ENGINE_SETTINGS, type Engine, EngineError, joinIntegers, type Value } from '../core/base/engine';
import type { Job } from '../core/base/job';
import { errorText } from '../core/base/problem';
import type { FileId } from '../core/base/store';
import { literal } from '../core/sql/quoting';
import type { FolderStore } from './folder-store';

/** Native DuckDB, started on first use. It can read its store's scratch folder and nothing else. */
export class NativeEngine implements Engine {
  readonly cacheBytes = 4e9;
  private restarts = 0;
  private started?: Promise<{ instance: DuckDBInstance; connection: DuckDBConnection }>;

  constructor(
    private readonly store: FolderStore,
    private readonly memoryLimit?: string,
  ) {}

  async *batches(sql: string, job: Job): AsyncGenerator<Value[][]> {
    const result = await this.execute(sql, job);
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      job.signal.throwIfAborted();
      yield chunk
        .getRows()
        .map((row) => row.map((value) => (typeof value === 'bigint' ? Number(value) : (value as Value))));
    }
  }

  async integers(sql: string, job: Job): Promise<Int32Array[]> {
    const result = await this.execute(sql, job);
    const columns = Array.from({ length: result.columnCount }, (): Int32Array[] => []);
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      for (const [at, parts] of columns.entries()) parts.push(Int32Array.from(chunk.getColumnValues(at) as number[]));
    }
    return columns.map(joinIntegers);
  }

  async withFile<T>(file: FileId, work: (path: string) => Promise<T>): Promise<T> {
    return work(await this.store.expose(file));
  }

  async ready(): Promise<number> {
    return this.restarts;
  }

  async restart(): Promise<void> {
    this.restarts++;
    const started = await this.started?.catch(() => undefined);
    this.started = undefined;
    started?.connection.closeSync();
    started?.instance.closeSync();
  }

  private async start() {
    const options = {
      temp_directory: join(this.store.scratch, 'spill'),
      ...(this.memoryLimit && { memory_limit: this.memoryLimit }),
    };
    const instance = await DuckDBInstance.create(':memory:', options);
    const connection = await instance.connect();
    await connection.run(
      [...ENGINE_SETTINGS, "SET TimeZone = 'UTC'", ...confine([literal(this.store.scratch)])].join(';'),
    );
    return { instance, connection };
  }

  private async execute(sql: string, job: Job): Promise<DuckDBResult> {
    this.started ??= this.start();
    const { connection } = await this.started;
    job.signal.throwIfAborted();
    const interrupt = () => connection.interrupt();
    job.signal.addEventListener('abort', interrupt);
    try {
      return await connection.run(sql);
    } catch (error) {
      job.signal.throwIfAborted();
      throw new EngineError(errorText(error));
    } finally {
      job.signal.removeEventListener('abort', interrupt);
    }
  }
}
