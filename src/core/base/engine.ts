import { joinArrays } from './arrays';
import type { Job } from './job';
import type { FileId } from './store';

export type Value = string | number | boolean | null;

/**
 * One DuckDB database, used as a cache that can be emptied at any time. Calls must not overlap.
 * Queries return only VARCHAR, BOOLEAN, DOUBLE and integer columns, and fail with an `EngineError`.
 */
export interface Engine {
  /** Result rows, a batch at a time. */
  batches(sql: string, job: Job): AsyncIterable<Value[][]>;
  /** The columns of a result made of non-null INTEGERs. */
  integers(sql: string, job: Job): Promise<Int32Array[]>;
  /** Lets `read_csv` read one file, at `path`, until `work` has finished. */
  withFile<T>(file: FileId, work: (path: string) => Promise<T>): Promise<T>;
  /** Waits for a cancelled query to stop. Resolves to a number that changes whenever the database is started anew. */
  ready(): Promise<number>;
  /** Drops everything, by starting a new database. */
  restart(): Promise<void>;
  /** Loaded fields are dropped between jobs once they take more than this. */
  readonly cacheBytes: number;
}

export async function select<Row extends Value[]>(engine: Engine, sql: string, job: Job): Promise<Row[]> {
  const rows: Value[][] = [];
  for await (const batch of engine.batches(sql, job)) for (const row of batch) rows.push(row);
  return rows as Row[];
}

export async function selectOne<Row extends Value[]>(engine: Engine, sql: string, job: Job): Promise<Row> {
  const [row] = await select<Row>(engine, sql, job);
  if (!row) throw new Error('The engine returned no row.');
  return row;
}

/** Settings that both engines run at start, before `confine`. */
export const ENGINE_SETTINGS = [
  'SET autoinstall_known_extensions = false',
  'SET autoload_known_extensions = false',
  'SET errors_as_json = true',
  // Division by zero is NULL, not infinity.
  'SET ieee_floating_point_ops = false',
];

/** Statements after which SQL can reach nothing but `directories`, and cannot undo that. */
export const confine = (quotedDirectories: string[]): string[] => [
  `SET allowed_directories = [${quotedDirectories.join(', ')}]`,
  'SET enable_external_access = false',
  'SET lock_configuration = true',
];

export class EngineError extends Error {
  /** DuckDB's exception type, such as `Binder` or `Conversion`. */
  readonly kind: string;
  /** Offset in the statement. */
  readonly position?: number;

  /** `raw` holds the JSON of `errors_as_json`, which drivers may prefix. Failures outside SQL are plain text. */
  constructor(raw: string) {
    let report: { exception_type?: string; exception_message?: string; position?: string } = {};
    try {
      report = JSON.parse(raw.slice(raw.indexOf('{"exception_type"')));
    } catch {
      // Plain text.
    }
    super(report.exception_message ?? raw);
    this.kind = report.exception_type ?? '';
    this.position = report.position === undefined ? undefined : Number(report.position);
  }

  get outOfMemory(): boolean {
    return /out of memory|bad_alloc|allocation failure|could not allocate|memory access out of bounds/i.test(
      `${this.kind} ${this.message}`,
    );
  }
}

export const joinIntegers = (parts: Int32Array[]): Int32Array => joinArrays(Int32Array, parts);
