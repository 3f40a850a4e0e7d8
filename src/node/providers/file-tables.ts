import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { select } from '../../core/base/engine';
import type { Job } from '../../core/base/job';
import { Refusal } from '../../core/base/problem';
import type { QueryBatch } from '../../core/query/databases';
import { textColumn } from '../../core/query/loader';
import { createServices } from '../../core/query/services';
import { nameColumns } from '../../core/reading/field-names';
import { differenceWarnings, doubtsIn } from '../../core/reading/file-info';
import { stem } from '../../core/reading/file-names';
import { openFile } from '../../core/reading/read-file';
import { type ReadOptions, withMeaning } from '../../core/reading/settings';
import { identifier, literal } from '../../core/sql/quoting';
import type { Table } from '../../core/tables/table';
import { restSql, textSql, valueSql } from '../../core/values/profile';
import { FolderStore } from '../folder-store';
import { expand } from '../globs';
import { NativeEngine } from '../native-engine';
import { type ColumnType, DATE, FLOAT, NUMBER, TEXT, toBatch } from './provider';

function typeOf(type: string): Partial<ColumnType> {
  if (type === 'BOOLEAN') return { ...NUMBER, text: (value) => (value === 'true' ? '1' : '0') };
  if (type === 'DOUBLE' || type === 'FLOAT') return FLOAT;
  if (/^(?:U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|DECIMAL\(.*\))$/.test(type)) return NUMBER as ColumnType;
  if (/^(?:DATE|TIMESTAMP)[^[]*$/.test(type)) return DATE as ColumnType;
  // An unsettled field was loaded as text. Left undeclared, it raises its question when it is compared.
  return type === 'VARCHAR' ? {} : (TEXT as ColumnType);
}

export interface FileSettings {
  read: ReadOptions;
  sheets: string[];
  allText?: boolean;
  plainColumnNames?: boolean;
  plainTableNames?: boolean;
}

/** A name that SQL needs no quotes for: `Größe (net)` is `grosse_net`. */
const plainName = (name: string) =>
  name
    .toUpperCase()
    .normalize('NFD')
    .replace(/[^\w\s-]/g, '')
    .trim()
    .replace(/[\s-]+/g, '_')
    .replace(/^(?=\d|$)/, '_')
    .toLowerCase();

/** `Csv@2` and `Excel@2`: files, read as any dataset is, as tables in a DuckDB of their own that reaches nothing else. */
export class FileTables {
  private readonly store = new FolderStore();
  private readonly engine = new NativeEngine(this.store);
  /** The files' paths, sizes and times when they were loaded. */
  private loaded = '';

  constructor(
    private readonly source: { name: string; connectionString: string } & FileSettings,
    private readonly workbook: boolean,
    private readonly folder: string,
  ) {}

  async *query(sql: string, job: Job): AsyncGenerator<QueryBatch> {
    await this.load(job);
    // The `query` function takes one SELECT and nothing else.
    const from = `FROM query(${literal(sql)})`;
    const columns = (await select<[string, string]>(this.engine, `DESCRIBE ${from}`, job)).map(([name, type]) => ({
      name,
      type: typeOf(type) as ColumnType,
    }));
    for await (const rows of this.engine.batches(`SELECT COLUMNS(*)::VARCHAR ${from}`, job))
      yield toBatch(columns, rows as string[][]);
    yield toBatch(columns, []);
  }

  async paths(): Promise<string[]> {
    const { connectionString } = this.source;
    const patterns = (this.workbook ? [connectionString] : connectionString.split(',')).map((pattern) =>
      pattern.trim().replaceAll('\\', '/'),
    );
    // A database's string, given to this provider by mistake, may hold a password.
    const mayBeShown = !/[=@]|\w\w:/.test(connectionString);
    const found: string[] = [];
    for (const pattern of patterns.filter(Boolean)) {
      const paths = (await expand(pattern, this.folder).catch(() => [])).map((path) => resolve(this.folder, path));
      if (paths.length === 0 || !paths.every(existsSync))
        throw new Refusal('file', `No file matches ${mayBeShown ? pattern : 'its connection string'}.`);
      found.push(...paths);
    }
    return found;
  }

  async close(): Promise<void> {
    await this.engine.restart();
    this.store.close();
  }

  private async load(job: Job): Promise<void> {
    const paths = await this.paths();
    const state = JSON.stringify(
      await Promise.all(
        paths.map(async (path) => [path, await stat(path).then(({ size, mtimeMs }) => [size, mtimeMs])]),
      ),
    );
    if (state === this.loaded) return;
    await this.engine.restart();
    await this.store.release(new Set());
    const { loader, profiler } = createServices(this.engine, this.store);
    const schema = identifier(this.source.name);
    await select(this.engine, `CREATE SCHEMA IF NOT EXISTS ${schema}`, job);

    const { sheets, allText, plainColumnNames, plainTableNames } = this.source;
    const add = async (name: string, table: Table) => {
      const names = nameColumns(table.fields.map((field) => (plainColumnNames ? plainName(field.name) : field.name)));
      await loader.load(table, table.fields, job);
      await profiler.prepare(table, table.fields, job);
      const columns: string[] = [];
      for (const [at, field] of table.fields.entries()) {
        const [cell, profile] = [textColumn(field), await profiler.profile(table, field, job)];
        const isRounded = profile.notation && restSql(cell, profile, profile.notation);
        const settled = !allText && profile.type !== 'text' && !profile.rival && !profile.codes && !isRounded;
        columns.push(
          `${settled && profile.notation ? valueSql(cell, profile, profile.notation) : textSql(cell, profile)} AS ${identifier(names[at] as string)}`,
        );
      }
      await select(
        this.engine,
        `CREATE TABLE ${schema}.${identifier(plainTableNames ? plainName(name) : name)} AS SELECT ${columns.join(', ')} FROM ${loader.rows(table, table.fields)}`,
        job,
      );
    };
    for (const path of paths) {
      const upload = { name: basename(path), file: await this.store.adopt(path) };
      const read = async (sheet?: string) => {
        const found = await (
          await openFile(
            { files: this.store, passes: loader.passes },
            upload,
            { ...this.source.read, sheet, joinSheets: false },
            job,
          )
        ).read(job);
        // Nobody is there to be asked, and a test must not pass on a guess.
        const doubt = doubtsIn([found.info]).find(({ sparedFields }) => !sparedFields);
        const [
          fault = doubt && `${doubt.file}: ${doubt.text} Mend the file, or answer under the data source’s “Settings”.`,
        ] = differenceWarnings([found.info]);
        if (fault) throw new Refusal('file', fault, { place: { file: upload.name } });
        return { ...found, table: withMeaning(found.table, this.source.read) };
      };
      const first = await read(sheets[0]);
      const firstSheet = this.workbook ? first.info.sheet : undefined;
      await add(firstSheet ?? stem(upload.name), first.table);
      for (const sheet of sheets.slice(1)) await add(sheet, (await read(sheet)).table);
    }
    this.loaded = state;
  }
}
