import { type Engine, EngineError, select, selectOne } from '../base/engine';
import type { Job } from '../base/job';
import { checkpoint } from '../base/job';
import { LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import { type FileId, type Files, readWhole } from '../base/store';
import { count } from '../base/words';
import { literal } from '../sql/quoting';
import { type Body, bodyId, type RowFile } from '../tables/body';
import { withOnlyRows } from '../tables/rows';
import type { Representative } from '../tables/scan/cell-shapes';
import type { Extract } from '../tables/scan/extract';
import { spansOf, writeSpans } from '../tables/scan/extract';
import { loadingLabel, visitCells } from '../tables/scan/pass';
import { PassCache } from '../tables/scan/pass-cache';
import type { Spans } from '../tables/scan/spans';
import { bodyOf, columnsOf, type Field, inOneBody, numberedRows, type Table } from '../tables/table';
import { escapeText, unescapeSql } from '../tables/written-body';

/** Inside the engine, names that start with `#` are ours; no formula can spell one. */
export const ROW = '"#row"';
/** How many rows a row stands for. */
export const WEIGHT = '"#rows"';
export const textColumn = ({ body, column }: Field): string => `"#${body}.${column}"`;

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** The only `read_csv` options that cannot lose a row or a letter in silence. */
function readBody(body: Omit<RowFile, 'index'>, path: string, types: string[]): string {
  const columns = types.map((type, column) => `'c${column}': '${type}'`).join(', ');
  const dialect =
    body.separator === undefined
      ? `header = false, delim = '\t', quote = '', escape = '', new_line = '\\n'`
      : `header = true, delim = ${literal(body.separator)}, quote = '"', escape = '"'`;
  const lineBytes = LIMITS.rowCharacters * 4;
  // The reader fails on a line across the end of its buffer, unless the buffer has room for that line twice.
  return `read_csv(${literal(path)}, auto_detect = false, strict_mode = true, compression = 'none', ${dialect},
    max_line_size = ${lineBytes}, buffer_size = ${lineBytes * 2}, columns = {${columns}})`;
}

/** Like `Loader.cells`, for a few cells that each stand for `n`. The engine splits three texts far faster than it parses rows. */
export function someCells(cells: Representative[]): string {
  const all: Representative[] = [
    ...cells.map(([row, text, n]): Representative => [row, escapeText(text), n]),
    [0, '', 0],
  ];
  const [r, c, n] = [0, 1, 2].map(
    (at) => `unnest(string_split(${literal(all.map((cell) => cell[at]).join('\t'))}, chr(9)))`,
  );
  return `(SELECT r::INTEGER AS r, ${unescapeSql("nullif(c, '')")} AS c, n::INTEGER AS n FROM (SELECT ${r} AS r, ${c} AS c, ${n} AS n))`;
}

/** Brings fields into the engine as text when they are first needed, and builds the SQL that reads them there. */
export class Loader {
  /** The engine table that holds each `file:column`, and the variable that holds each list of kept rows. */
  private readonly homes = new Map<string, string>();
  private readonly extracts = new WeakMap<Extract, string>();
  private readonly picked = new WeakMap<Int32Array, { key: string; extract: Extract }>();
  private readonly promised: { name: string; body: Body; columns: number[] }[] = [];
  readonly passes: PassCache;
  private tablesMade = 0;
  /** The engine leaves these out of its own count. */
  private variableBytes = 0;
  private lastJob?: Job;
  private restarts = 0;

  constructor(
    readonly engine: Engine,
    readonly files: Files,
  ) {
    this.passes = new PassCache(files);
  }

  /** Loads fields now, with one scan of each body that holds any not yet loaded. */
  async load(table: Table, fields: readonly Field[], job: Job): Promise<void> {
    if (job !== this.lastJob) await this.begin(job);
    this.rows(table, fields);
    await this.ready(job);
    if (table.kept && !this.homes.has(table.kept)) await this.loadKept(table.kept, job);
  }

  /** A field's cells as `c`, with `r` for the row number. Deleted rows are among them. */
  async cells(table: Table, field: Field, job: Job): Promise<string> {
    await this.load(table, [field], job);
    return `(SELECT rowid AS r, c${field.column} AS c, 1 AS n FROM ${this.home(table, field)})`;
  }

  /** Like `rows`, for an extract of the fields' columns. Each row also has its `WEIGHT`. */
  async entries(fields: Field[], extract: Extract, job: Job): Promise<string> {
    if (job !== this.lastJob) await this.begin(job);
    let name = this.extracts.get(extract);
    if (!name || !this.homes.has(name)) {
      name = `fields_${++this.tablesMade}`;
      const each = async (visit: (spans: Spans) => Promise<void>) => {
        for (const spans of spansOf(extract)) {
          await checkpoint(job, loadingLabel(extract.rows.length));
          await visit(spans);
        }
      };
      await this.loadSpans(name, [...Array(extract.width).keys()], job, each, true);
      this.extracts.set(extract, name);
      this.homes.set(name, name);
    }
    const cells = new Set(fields.map((field) => `c${columnsOf(fields).indexOf(field.column)} AS ${textColumn(field)}`));
    return `(SELECT r AS ${ROW}, n AS ${WEIGHT}, ${[...cells].join(', ')} FROM ${name})`;
  }

  /** Like `rows`, but only the given ones, which are loaded on their own if that is quicker. */
  async someRows(table: Table, fields: Field[], rows: Int32Array, job: Job): Promise<string> {
    const [first] = fields;
    const absent = fields.some((field) => !this.home(table, field));
    if (first && absent && inOneBody(fields) && rows.length <= numberedRows(table) / 2 + 100) {
      const [body, columns] = [bodyOf(table, first), columnsOf(fields)];
      const known = this.picked.get(rows);
      const key = `${bodyId(body)} ${columns}`;
      const extract = known?.key === key ? known.extract : await this.passes.cells(body, columns, rows.toSorted(), job);
      this.picked.set(rows, { key, extract });
      return this.entries(fields, extract, job);
    }
    const narrow = rows.length === table.rowCount ? table : await withOnlyRows(this.files, table, rows);
    await this.load(narrow, fields, job);
    return this.rows(narrow, fields);
  }

  /** Loads what `rows` has promised. Call it before running SQL. */
  async ready(job: Job): Promise<void> {
    for (let next = this.promised[0]; next; next = this.promised[0]) {
      const { name, body, columns } = next;
      job.report({ label: loadingLabel(body.rowCount) });
      // The engine's own reader knows neither titles nor code pages.
      await ('file' in body && !body.firstLine && !body.encoding
        ? this.loadFile(name, body, new Map(columns.map((column) => [column, column])), job)
        : this.loadSpans(name, columns, job, (visit) => visitCells(this.files, body, columns, job, visit)));
      this.promised.shift();
    }
  }

  /**
   * SQL for the kept rows: `ROW`, and the `textColumn` of each field. Fields that are not loaded yet will be by `ready`.
   * The table itself must have been through `load` in this job.
   */
  rows(table: Table, fields: readonly Field[]): string {
    for (const body of table.bodies) {
      const columns = columnsOf(fields.filter((field) => bodyOf(table, field) === body && !this.home(table, field)));
      if (columns.length === 0) continue;
      const name = `fields_${++this.tablesMade}`;
      this.promised.push({ name, body, columns });
      for (const column of columns) this.homes.set(`${bodyId(body)}:${column}`, name);
    }
    const homes = [...new Set(fields.map((field) => this.home(table, field)))];
    const row = homes[0] ? `${homes[0]}.rowid` : 'range';
    const columns = new Set(
      fields.map((field) => `${this.home(table, field)}.c${field.column} AS ${textColumn(field)}`),
    );
    const from = homes.join(' POSITIONAL JOIN ') || `range(${numberedRows(table)})`;
    return `(SELECT ${[`${row}::INTEGER AS ${ROW}`, ...columns].join(', ')} FROM ${from}${this.whereKept(table, row)})`;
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
    for (const { body, columns } of this.promised.splice(0))
      for (const column of columns) this.homes.delete(`${bodyId(body)}:${column}`);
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

  private home(table: Table, field: Field): string | undefined {
    return this.homes.get(`${bodyId(bodyOf(table, field))}:${field.column}`);
  }

  private async loadSpans(
    name: string,
    columns: number[],
    job: Job,
    each: Parameters<typeof writeSpans>[2],
    isNumbered = false,
  ) {
    const file = await writeSpans(this.files, columns.length, each);
    await this.loadFile(name, file, new Map(columns.map((column, at) => [column, at + 2])), job, isNumbered);
  }

  /** `columns` gives the file's column for each of the body's. If it `isNumbered`, its first two become `r` and `n`. */
  private async loadFile(
    name: string,
    from: Omit<RowFile, 'index'>,
    columns: Map<number, number>,
    job: Job,
    isNumbered = false,
  ) {
    const create = (rows: string) => {
      const cells = [...columns].map(([own, at]) => `${from.escaped ? unescapeSql(`c${at}`) : `c${at}`} AS c${own}`);
      const all = [...(isNumbered ? ['c0 AS r', 'c1 AS n'] : []), ...cells];
      return select(this.engine, `CREATE TABLE ${name} AS SELECT ${all.join(', ')} FROM ${rows}`, job);
    };
    const types = Array.from({ length: from.width }, (_, at) => (isNumbered && at < 2 ? 'INTEGER' : 'VARCHAR'));
    if (from.rowCount === 0) {
      await create(`(SELECT ${types.map((type, at) => `NULL::${type} AS c${at}`).join(', ')} WHERE false)`);
      return;
    }
    // Opening a stored file checks it, which the engine would not.
    await this.files.open(from.file);
    await this.engine.withFile(from.file, (path) => create(readBody(from, path, types)));
    const tally = `SELECT count(*), coalesce(max(rowid) + 1, 0) FROM ${name}`;
    const [loaded, numbered] = await selectOne<[number, number]>(this.engine, tally, job);
    if (loaded !== from.rowCount || numbered !== loaded) {
      const message = `The engine read ${count(loaded)} rows where the file has ${count(from.rowCount)}, so there is no verdict. If the file changed while it was being read, load it again.`;
      throw new Refusal('file', message);
    }
  }

  private async loadKept(kept: FileId, job: Job): Promise<void> {
    const name = `kept_${++this.tablesMade}`;
    const hex = Array.from(await readWhole(this.files, kept), (byte) => HEX[byte]).join('');
    await select(this.engine, `SET VARIABLE ${name} = from_hex('${hex}')::BIT`, job);
    this.variableBytes += hex.length / 2;
    this.homes.set(kept, name);
  }
}
