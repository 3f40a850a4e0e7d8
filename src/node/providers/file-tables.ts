import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { QueryBatch } from '../../core/databases';
import { select } from '../../core/engine';
import { textSql, valueSql } from '../../core/fields/profile';
import type { Job } from '../../core/job';
import { stem } from '../../core/reading/file-names';
import { readFile } from '../../core/reading/read-file';
import { createServices } from '../../core/services';
import { identifier, literal } from '../../core/sql/quoting';
import { textColumn } from '../../core/tables/loader';
import type { Table } from '../../core/tables/table';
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

/** `Csv@2` and `Excel@2`: files, read as any dataset is, as tables in a DuckDB of their own that reaches nothing else. */
export class FileTables {
  private readonly store = new FolderStore();
  private readonly engine = new NativeEngine(this.store);
  /** The files' paths, sizes and times when they were loaded. */
  private loaded = '';

  constructor(
    private readonly source: { name: string; connectionString: string; sheets?: string[] },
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
    return (await Promise.all(patterns.filter(Boolean).map((pattern) => expand(pattern, this.folder))))
      .flat()
      .map((path) => resolve(this.folder, path));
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

    const add = async (name: string, table: Table) => {
      await loader.load(table, table.fields, job);
      await profiler.prepare(table, table.fields, job);
      const columns: string[] = [];
      for (const field of table.fields) {
        const [cell, profile] = [textColumn(field), await profiler.profile(table, field, job)];
        const settled = profile.type !== 'text' && !profile.rival && !profile.codes;
        columns.push(
          `${settled && profile.reading ? valueSql(cell, profile, profile.reading) : textSql(cell, profile)} AS ${identifier(field.name)}`,
        );
      }
      await select(
        this.engine,
        `CREATE TABLE ${schema}.${identifier(name)} AS SELECT ${columns.join(', ')} FROM ${loader.rows(table, table.fields)}`,
        job,
      );
    };
    for (const path of paths) {
      const upload = { name: basename(path), file: await this.store.adopt(path) };
      const read = (sheet?: string) => readFile(this.store, upload, { sheet }, job);
      const first = await read(this.source.sheets?.[0]);
      const firstSheet = this.workbook ? first.account.sheet : undefined;
      await add(firstSheet ?? stem(upload.name), first.table);
      for (const sheet of this.source.sheets?.slice(1) ?? []) await add(sheet, (await read(sheet)).table);
    }
    this.loaded = state;
  }
}
