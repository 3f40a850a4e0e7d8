import { type Engine, EngineError, select, selectOne } from '../engine';
import type { Representative } from '../fields/cell-shapes';
import type { Job } from '../job';
import { LIMITS } from '../limits';
import { Refusal } from '../problem';
import { literal } from '../sql/quoting';
import { type FileId, type Files, readWhole } from '../store';
import { count } from '../words';
import type { Extract } from './extract';
import { columnsOf, Gatherer } from './gatherer';
import { type Learnt, runPass } from './passes';
import { withOnlyRows } from './rows';
import { type Body, bodyOf, type Field, inOneBody, type Table } from './table';
import { unescapeSql } from './written-body';

/** Inside the engine, names that start with `#` are ours; no formula can spell one. */
export const ROW = '"#row"';
/** How many rows a row stands for. */
export const WEIGHT = '"#rows"';
export const textColumn = ({ body, column }: Field): string => `"#${body}.${column}"`;

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** The only `read_csv` options that cannot lose a row or a letter in silence. */
function readBody(body: Body, path: string, integers: number[]): string {
  const columns = Array.from(
    { length: body.width },
    (_, column) => `'c${column}': '${integers.includes(column) ? 'INTEGER' : 'VARCHAR'}'`,
  ).join(', ');
  const dialect =
    body.separator === undefined
      ? `header = false, delim = '\t', quote = '', escape = '', new_line = '\\n'`
      : `header = true, delim = ${literal(body.separator)}, quote = '"', escape = '"'`;
  const lineBytes = LIMITS.rowCharacters * 4;
  // The reader fails on a line across the end of its buffer, unless the buffer has room for that line twice.
  return `read_csv(${literal(path)}, auto_detect = false, strict_mode = true, compression = 'none', ${dialect},
    max_line_size = ${lineBytes}, buffer_size = ${lineBytes * 2}, columns = {${columns}})`;
}

/** Brings fields into the engine as text when they are first needed, and builds the SQL that reads them there. */
export class Loader {
  /** The engine table that holds each `file:column`, and the variable that holds each list of kept rows. */
  private readonly homes = new Map<string, string>();
  private readonly extracts = new WeakMap<Extract, string>();
  readonly gatherer: Gatherer;
  private tablesMade = 0;
  /** The engine leaves these out of its own count. */
  private variableBytes = 0;
  private lastJob?: Job;
  private restarts = 0;

  constructor(
    readonly engine: Engine,
    readonly files: Files,
  ) {
    this.gatherer = new Gatherer(files);
  }

  /** One scan of each body that holds a field not yet loaded. */
  async load(table: Table, fields: readonly Field[], job: Job): Promise<void> {
    if (job !== this.lastJob) await this.begin(job);
    for (const body of table.bodies) {
      const wanted = fields.filter((field) => bodyOf(table, field) === body).map(({ column }) => column);
      const columns = [...new Set(wanted)].filter((column) => !this.homes.has(`${body.file}:${column}`));
      if (columns.length === 0) continue;
      job.report({ label: `Loading ${count(body.rowCount)} rows` });
      const name = await this.loadColumns(body, columns, job);
      for (const column of columns) this.homes.set(`${body.file}:${column}`, name);
    }
    if (table.kept && !this.homes.has(table.kept)) await this.loadKept(table.kept, job);
  }

  /** A field's cells as `c`, with `r` for the row number. Deleted rows are among them. */
  async cells(table: Table, field: Field, job: Job): Promise<string> {
    await this.load(table, [field], job);
    return `(SELECT rowid AS r, c${field.column} AS c, 1 AS n FROM ${this.home(table, field)})`;
  }

  /** The same, for a few cells that each stand for `n`. */
  async someCells(cells: Representative[], job: Job): Promise<string> {
    if (job !== this.lastJob) await this.begin(job);
    const values = [...cells.map(([row, text, n]) => `(${row}, ${literal(text)}, ${n})`), '(0, NULL::VARCHAR, 0)'];
    const query = `(SELECT r, c, n FROM (VALUES ${values.join(', ')}) AS cells(r, c, n))`;
    if (cells.length < 60) return query;
    await select(this.engine, `CREATE OR REPLACE TABLE some_cells AS ${query}`, job);
    return 'some_cells';
  }

  /** Like `rows`, but one for each distinct tuple of fields that lie in one body. `positions` says which stands for each. */
  async distinctRows(
    table: Table,
    fields: Field[],
    job: Job,
    among?: Int32Array,
  ): Promise<{ rows: string; positions: Int32Array }> {
    const { extract, positions } = (await this.gatherer.gather(table, { distinct: fields }, job)).distinct as Learnt;
    const narrow = among ? await withOnlyRows(this.files, table, among) : table;
    return { rows: await this.extracted(narrow, fields, extract, job), positions: positions as Int32Array };
  }

  /** Like `rows`, but only the given ones, which are loaded on their own if that is quicker. */
  async someRows(table: Table, fields: Field[], rows: Int32Array, job: Job): Promise<string> {
    const [first] = fields;
    const absent = fields.some((field) => !this.homes.has(`${bodyOf(table, field).file}:${field.column}`));
    if (!first || !absent || !inOneBody(fields) || rows.length > table.bodies[0].rowCount / 2 + 100) {
      const narrow = rows.length === table.rowCount ? table : await withOnlyRows(this.files, table, rows);
      await this.load(narrow, fields, job);
      return this.rows(narrow, fields);
    }
    const { extract } = await runPass(
      this.files,
      { body: bodyOf(table, first), columns: columnsOf(fields), rows: rows.toSorted() },
      job,
    );
    return this.extracted({ ...table, kept: undefined }, fields, extract, job);
  }

  /** The kept rows: `ROW`, and the `textColumn` of each loaded field in `fields`. */
  rows(table: Table, fields: readonly Field[]): string {
    const homes = [...new Set(fields.map((field) => this.home(table, field)))];
    const row = homes[0] ? `${homes[0]}.rowid` : 'range';
    const columns = new Set(
      fields.map((field) => `${this.home(table, field)}.c${field.column} AS ${textColumn(field)}`),
    );
    const from = homes.join(' POSITIONAL JOIN ') || `range(${table.bodies[0].rowCount})`;
    return `(SELECT ${[`${row}::INTEGER AS ${ROW}`, `1 AS ${WEIGHT}`, ...columns].join(', ')} FROM ${from}${this.whereKept(table, row)})`;
  }

  /** After running out of memory the engine has returned no rows and no error, so it is never used again. */
  async recover(error: unknown): Promise<unknown> {
    const tooLarge = error instanceof RangeError && /allocation|typed array length/i.test(error.message);
    if (!tooLarge && !(error instanceof EngineError && error.outOfMemory)) return error;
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
    if (bytes + this.variableBytes <= this.engine.cacheBytes) return;
    this.homes.clear();
    this.variableBytes = 0;
    for (const [name] of await select<[string]>(this.engine, 'SELECT name FROM duckdb_variables()', job))
      await select(this.engine, `RESET VARIABLE ${name}`, job);
    for (const [name] of await select<[string]>(this.engine, 'SHOW TABLES', job))
      await select(this.engine, `DROP TABLE ${name}`, job);
  }

  /** A variable is a constant to the engine. A subquery's bits would be copied for each row of a batch. */
  private whereKept({ kept }: Table, row: string): string {
    return kept
      ? ` WHERE coalesce(get_bit(getvariable('${this.homes.get(kept)}'), ${row}::INTEGER), error('Rows are not loaded.')) = 1`
      : '';
  }

  private async extracted(table: Table, fields: Field[], extract: Extract, job: Job): Promise<string> {
    await this.load(table, [], job);
    const columns = columnsOf(fields);
    let name = this.extracts.get(extract);
    if (!name || !this.homes.has(name)) {
      const body = await extract.write(this.files, bodyOf(table, fields[0] as Field), columns.length);
      name = await this.loadColumns(
        body,
        columns.map((_, at) => at + 2),
        job,
        [0, 1],
      );
      this.extracts.set(extract, name);
      this.homes.set(name, name);
    }
    const cells = new Set(fields.map((field) => `c${columns.indexOf(field.column) + 2} AS ${textColumn(field)}`));
    return `(SELECT c0 AS ${ROW}, c1 AS ${WEIGHT}, ${[...cells].join(', ')} FROM ${name}${this.whereKept(table, 'c0')})`;
  }

  private home(table: Table, field: Field): string {
    const home = this.homes.get(`${bodyOf(table, field).file}:${field.column}`);
    if (!home) throw new Error(`Field ${field.name} is not loaded.`);
    return home;
  }

  private async loadColumns(body: Body, columns: number[], job: Job, integers: number[] = []): Promise<string> {
    const name = `fields_${++this.tablesMade}`;
    if (body.rowCount === 0) {
      await select(
        this.engine,
        `CREATE TABLE ${name} (${[...integers.map((c) => `c${c} INTEGER`), ...columns.map((c) => `c${c} VARCHAR`)].join(', ')})`,
        job,
      );
    } else {
      const cells = [
        ...integers.map((c) => `c${c}`),
        ...columns.map((c) => (body.escaped ? `${unescapeSql(`c${c}`)} AS c${c}` : `c${c}`)),
      ].join(', ');
      // Opening a stored file checks it, which the engine would not.
      await this.files.open(body.file);
      await this.engine.withFile(body.file, (path) =>
        select(this.engine, `CREATE TABLE ${name} AS SELECT ${cells} FROM ${readBody(body, path, integers)}`, job),
      );
      const tally = `SELECT count(*), coalesce(max(rowid) + 1, 0) FROM ${name}`;
      const [loaded, numbered] = await selectOne<[number, number]>(this.engine, tally, job);
      if (loaded !== body.rowCount || numbered !== loaded) {
        const message = `The engine read ${count(loaded)} rows where the file has ${count(body.rowCount)}, so there is no verdict. If the file changed while it was being read, load it again.`;
        throw new Refusal('file', message);
      }
    }
    return name;
  }

  private async loadKept(kept: FileId, job: Job): Promise<void> {
    const name = `kept_${++this.tablesMade}`;
    const hex = Array.from(await readWhole(this.files, kept), (byte) => HEX[byte]).join('');
    await select(this.engine, `SET VARIABLE ${name} = from_hex('${hex}')::BIT`, job);
    this.variableBytes += hex.length / 2;
    this.homes.set(kept, name);
  }
}
