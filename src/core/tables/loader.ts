import { type Engine, EngineError, select, selectOne } from '../engine';
import type { Job } from '../job';
import { LIMITS } from '../limits';
import { Refusal } from '../problem';
import { literal } from '../sql/quoting';
import { type FileId, type Files, readWhole } from '../store';
import { count } from '../words';
import { type Body, bodyOf, type Field, type Table } from './table';
import { unescapeSql } from './written-body';

/** Inside the engine, names that start with `#` are ours; no formula can spell one. */
export const ROW = '"#row"';
export const textColumn = ({ body, column }: Field): string => `"#${body}.${column}"`;

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** The only `read_csv` options that cannot lose a row or a letter in silence. */
function readBody(body: Body, path: string): string {
  const columns = Array.from({ length: body.width }, (_, column) => `'c${column}': 'VARCHAR'`).join(', ');
  const dialect =
    body.separator === undefined
      ? `header = false, delim = '\t', quote = '', escape = '', new_line = '\\n'`
      : `header = true, delim = ${literal(body.separator)}, quote = '"', escape = '"'`;
  const lineBytes = LIMITS.rowCharacters * 4;
  return `read_csv(${literal(path)}, auto_detect = false, strict_mode = true, compression = 'none', ${dialect},
    max_line_size = ${lineBytes}, buffer_size = ${lineBytes + 1024}, columns = {${columns}})`;
}

/** Brings fields into the engine as text when they are first needed, and builds the SQL that reads them there. */
export class Loader {
  /** The engine table that holds each `file:column`, and each list of kept rows. */
  private readonly homes = new Map<string, string>();
  private tablesMade = 0;
  private lastJob?: Job;
  private restarts = 0;

  constructor(
    readonly engine: Engine,
    readonly files: Files,
  ) {}

  /** One scan of each body that holds a field not yet loaded. */
  async load(table: Table, fields: readonly Field[], job: Job): Promise<void> {
    if (job !== this.lastJob) await this.begin(job);
    for (const body of table.bodies) {
      const wanted = fields.filter((field) => bodyOf(table, field) === body).map(({ column }) => column);
      const columns = [...new Set(wanted)].filter((column) => !this.homes.has(`${body.file}:${column}`));
      if (columns.length === 0) continue;
      job.report({ label: `Loading ${count(body.rowCount)} rows` });
      await this.loadColumns(body, columns, job);
    }
    if (table.kept && !this.homes.has(table.kept)) await this.loadKept(table.kept, job);
  }

  /** A loaded field's cells as `c`, with `r` for the row number. Deleted rows are among them. */
  cells(table: Table, field: Field): string {
    return `(SELECT rowid AS r, c${field.column} AS c FROM ${this.home(table, field)})`;
  }

  /** The kept rows: `ROW`, and the `textColumn` of each loaded field in `fields`. */
  rows(table: Table, fields: readonly Field[]): string {
    const homes = [...new Set(fields.map((field) => this.home(table, field)))];
    const row = homes[0] ? `${homes[0]}.rowid` : 'range';
    const columns = new Set(
      fields.map((field) => `${this.home(table, field)}.c${field.column} AS ${textColumn(field)}`),
    );
    const from = homes.join(' POSITIONAL JOIN ') || `range(${table.bodies[0].rowCount})`;
    const kept = table.kept ? ` WHERE get_bit((FROM ${this.homes.get(table.kept)}), ${row}::INTEGER) = 1` : '';
    return `(SELECT ${[`${row}::INTEGER AS ${ROW}`, ...columns].join(', ')} FROM ${from}${kept})`;
  }

  /** After running out of memory the engine has returned no rows and no error, so it is never used again. */
  async recover(error: unknown): Promise<unknown> {
    if (!(error instanceof EngineError && error.outOfMemory)) return error;
    await this.engine.restart();
    const message =
      'This job needs more memory than the engine has here. Nothing was changed. ' +
      'Export the DTP and run it with “tieout run DTP.yaml”, which uses the disk when memory runs out.';
    return new Refusal('memory', message, { detail: error.message });
  }

  /** Between jobs, forgets what a restart has lost, and empties a cache that has outgrown its share of memory. */
  private async begin(job: Job): Promise<void> {
    this.lastJob = job;
    const restarts = await this.engine.ready();
    if (restarts !== this.restarts) this.homes.clear();
    this.restarts = restarts;
    if (this.homes.size === 0) return;
    const sql = 'SELECT sum(memory_usage_bytes + temporary_storage_bytes)::DOUBLE FROM duckdb_memory()';
    const [bytes] = await selectOne<[number]>(this.engine, sql, job);
    if (bytes <= this.engine.cacheBytes) return;
    this.homes.clear();
    for (const [name] of await select<[string]>(this.engine, 'SHOW TABLES', job))
      await select(this.engine, `DROP TABLE ${name}`, job);
  }

  private home(table: Table, field: Field): string {
    const home = this.homes.get(`${bodyOf(table, field).file}:${field.column}`);
    if (!home) throw new Error(`Field ${field.name} is not loaded.`);
    return home;
  }

  private async loadColumns(body: Body, columns: number[], job: Job): Promise<void> {
    const name = `fields_${++this.tablesMade}`;
    if (body.rowCount === 0) {
      await select(this.engine, `CREATE TABLE ${name} (${columns.map((c) => `c${c} VARCHAR`).join(', ')})`, job);
    } else {
      const cells = columns.map((c) => (body.escaped ? `${unescapeSql(`c${c}`)} AS c${c}` : `c${c}`)).join(', ');
      await this.engine.withFile(body.file, (path) =>
        select(this.engine, `CREATE TABLE ${name} AS SELECT ${cells} FROM ${readBody(body, path)}`, job),
      );
      const tally = `SELECT count(*), coalesce(max(rowid) + 1, 0) FROM ${name}`;
      const [loaded, numbered] = await selectOne<[number, number]>(this.engine, tally, job);
      if (loaded !== body.rowCount || numbered !== loaded) {
        const message = `The engine read ${count(loaded)} rows where the file has ${count(body.rowCount)}, so there is no verdict. If the file changed while it was being read, load it again.`;
        throw new Refusal('file', message);
      }
    }
    for (const column of columns) this.homes.set(`${body.file}:${column}`, name);
  }

  private async loadKept(kept: FileId, job: Job): Promise<void> {
    const name = `kept_${++this.tablesMade}`;
    const hex = Array.from(await readWhole(this.files, kept), (byte) => HEX[byte]).join('');
    await select(this.engine, `CREATE TABLE ${name} AS SELECT from_hex('${hex}')::BIT AS bits`, job);
    this.homes.set(kept, name);
  }
}
