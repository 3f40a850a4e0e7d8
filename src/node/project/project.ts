import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import {
  type Connection,
  type DatabaseQuery,
  type Databases,
  isTrino,
  type QueryBatch,
  type TrinoBatch,
} from '../../core/databases';
import type { ProjectTests, Test } from '../../core/expectations/test';
import type { Job } from '../../core/job';
import { errorText, Refusal, toProblem } from '../../core/problem';
import { RESULT_FORMATS, type ResultFormat } from '../../core/reports/test-results';
import { trinoRows } from '../../core/trino/tables';
import { list, looseName, plural, quoted } from '../../core/words';
import { parseConnectionString } from '../providers/connection-string';
import { FileTables } from '../providers/file-tables';
import type { Provider } from '../providers/provider';
import { fillIn, parseProjectFile, plainName, type Section } from './project-file';
import { readTest, splitList } from './project-test';

const sqlServer = async () => (await import('../providers/sql-server')).sqlServer;
const SERVERS: Record<string, () => Promise<Provider>> = {
  'SqlServer@1': sqlServer,
  'SqlServer@2': sqlServer,
  'MySql@1': async () => (await import('../providers/mysql')).mySql,
  'Postgres@1': async () => (await import('../providers/postgres')).postgres,
};
const PROVIDERS = [...Object.keys(SERVERS), 'Trino@1', 'Csv@2', 'Excel@2'];

interface Source {
  name: string;
  provider: string;
  connectionString: string;
  files?: FileTables;
  writable: boolean;
  /** Seconds that one query may take. */
  timeout: number;
  /** Why it cannot be used. */
  fault?: string;
}

/** A CAT project file. Its connection strings go no further than this class and the drivers. */
export class Project implements Databases {
  readonly outputs: { path: string; format: ResultFormat }[] = [];
  private readonly name: string;
  private readonly folder: string;
  private readonly root: Section;
  private readonly sources: Source[];
  private readonly notes: string[] = [];
  private readonly queries: Section[];

  constructor(path: string) {
    this.name = basename(path);
    this.folder = dirname(resolve(path));
    const bytes = readFileSync(path);
    this.root = parseProjectFile(this.name, new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
    this.sources = (this.root.get('Data Sources')?.items ?? []).map((section) => this.readSource(section));
    this.queries = this.root.get('Queries', 'Named sets')?.items ?? [];
    this.readOutputs();
    const threads = this.root.get('Threads');
    if (threads) this.notes.push(this.at(threads.line, '“Threads” is not supported: tests run one after another.'));
  }

  connections(): Connection[] {
    return this.sources.map(({ name, provider, writable }) => ({
      name,
      provider,
      trino: provider === 'Trino@1',
      writable,
    }));
  }

  async *query(request: DatabaseQuery, job: Job): AsyncGenerator<QueryBatch> {
    if (!request.query.trim()) throw new Refusal('settings', 'Write the query.');
    if (isTrino(this, request.connection)) return yield* trinoRows(this, request, job);
    yield* this.using(request.connection, job, async ({ files, provider, connectionString }, timed) =>
      files
        ? files.query(request.query, timed)
        : (await (SERVERS[provider] as () => Promise<Provider>)())(
            parseConnectionString(connectionString, this.folder),
            request.query,
            timed,
          ),
    );
  }

  onTrino({ connection, sql }: { connection: string; sql: string }, job: Job): AsyncGenerator<TrinoBatch> {
    return this.using(connection, job, async ({ connectionString }, timed) =>
      (await import('../providers/trino')).trinoStatement(connectionString, this.folder, sql, timed),
    );
  }

  async tests(job: Job): Promise<ProjectTests> {
    const tests: (Test & { order: number })[] = [];
    const notes = [...this.notes];
    for (const [at, section] of (this.root.get('Tests')?.items ?? []).entries()) {
      const metadata = section.get('Metadata');
      try {
        const rows = metadata ? await this.metadata(fillIn(metadata.text), job) : [undefined];
        if (rows.length === 0)
          notes.push(this.at(section.line, 'its Metadata query has no rows, so this template makes no test.'));
        for (const [n, row] of rows.entries()) tests.push(readTest(this.name, section, `project-${at}-${n}`, row));
      } catch (error) {
        job.signal.throwIfAborted();
        tests.push({
          ...readTest(this.name, section, `project-${at}`),
          settings: undefined,
          fault: this.at(metadata?.line ?? 0, toProblem(error).message),
        });
      }
    }
    const faults = this.root
      .unread()
      .map(({ written, line }) =>
        this.at(line, `Tieout does not support “${written}”, so whatever it defines was not run.`),
      );
    return {
      name: this.name,
      tests: tests.sort((a, b) => a.order - b.order).map(({ order, ...test }) => test),
      notes,
      faults,
    };
  }

  /** The files that its data sources read. */
  async inputs(): Promise<string[]> {
    return (await Promise.all(this.sources.map(({ files }) => files?.paths().catch(() => []) ?? []))).flat();
  }

  async close(): Promise<void> {
    for (const { files } of this.sources) await files?.close();
  }

  /** Runs a query on a data source within its timeout, and gives any failure its name and none of its password. */
  private async *using<T>(
    connection: string,
    job: Job,
    start: (source: Source, job: Job) => Promise<AsyncIterable<T>>,
  ): AsyncGenerator<T> {
    const source = this.sources.find(({ name }) => looseName(name) === looseName(connection));
    if (!source)
      throw new Refusal(
        'settings',
        `${this.name} has no data source ${quoted(connection)}. It has ${list(this.sources.map(({ name }) => quoted(name))) || 'none'}.`,
      );
    if (source.fault) throw new Refusal('settings', source.fault);
    const timeout = source.timeout ? [AbortSignal.timeout(Math.ceil(source.timeout * 1000))] : [];
    let password: string | undefined;
    try {
      password = source.files ? undefined : parseConnectionString(source.connectionString, this.folder).password;
      yield* await start(source, { ...job, signal: AbortSignal.any([job.signal, ...timeout]) });
    } catch (error) {
      job.signal.throwIfAborted();
      const text = timeout[0]?.aborted
        ? `The query took longer than the Query timeout of ${plural(source.timeout, 'second')}, and was stopped.`
        : errorText(error instanceof AggregateError ? error.errors[0] : error);
      throw new Refusal('database', `${source.name}: ${password ? text.replaceAll(password, '***') : text}`);
    }
  }

  private at(line: number, cause: string): string {
    return `${this.name}, line ${line}: ${cause}`;
  }

  private async metadata(name: string, job: Job): Promise<Map<string, string>[]> {
    const text = (section: Section, setting: string) => fillIn(section.get(setting)?.text ?? '');
    const query = this.queries.find((section) => looseName(text(section, 'Name')) === looseName(name));
    if (!query) throw new Refusal('settings', `there is no query ${quoted(name)} under “Queries”.`);
    const request = { connection: text(query, 'Data Source'), query: text(query, 'Query') };
    query.get('Description');
    const [unknown] = query.unread();
    if (unknown) throw new Refusal('settings', `Tieout does not support “${unknown.written}” on line ${unknown.line}.`);
    const rows: Map<string, string>[] = [];
    for await (const { columns, rows: batch } of this.query(request, job)) {
      for (const cells of batch)
        rows.push(new Map(columns.map((column, c) => [column.name.toLowerCase(), cells[c] ?? ''])));
    }
    return rows;
  }

  private readSource(section: Section): Source {
    const [name = '', written = '', connectionString = '', sheets, writing = '', timeout] = [
      'Name',
      'Provider',
      'Connection string',
      'Sheets',
      'Allow writing',
      'Query timeout',
    ].map((setting) => fillIn(section.get(setting)?.text ?? '').trim());
    const provider = PROVIDERS.find((known) => plainName(known) === plainName(written));
    section.get('Description');
    const [unknown] = section.unread();
    const fault = !provider
      ? this.at(
          section.get('Provider')?.line ?? section.line,
          `Tieout does not support the provider ${quoted(written)}. It has ${list(PROVIDERS)}.`,
        )
      : unknown && this.at(unknown.line, `Tieout does not support “${unknown.written}” in a data source.`);
    if (fault) this.notes.push(fault);
    const isFiles = provider === 'Csv@2' || provider === 'Excel@2';
    const files = isFiles
      ? new FileTables(
          { name, connectionString, sheets: sheets ? splitList(sheets) : undefined },
          provider === 'Excel@2',
          this.folder,
        )
      : undefined;
    return {
      name,
      provider: provider ?? written,
      connectionString,
      files,
      fault,
      writable: /^(?:true|yes)$/i.test(writing),
      timeout: Number(timeout) || 0,
    };
  }

  private readOutputs(): void {
    const output = this.root.get('Output', 'Outputs');
    if (!output) return;
    const detailed = output.items.map((item) => ({
      line: item.line,
      written: item.get('Format')?.text ?? '',
      file: item.get('File')?.text,
      more: item.unread(),
    }));
    const wanted = detailed.length
      ? detailed
      : splitList(fillIn(output.text)).map((written) => ({ line: output.line, written, file: undefined, more: [] }));
    for (const { line, written, file, more } of wanted) {
      const format = RESULT_FORMATS.find((known) => known === plainName(fillIn(written)));
      const path = fillIn(
        file ?? `TestResults/TestResults-{timestamp}.${format === 'junit' ? 'xml' : format}`,
      ).replaceAll('\\', '/');
      if (format && more.length === 0) this.outputs.push({ format, path: resolve(this.folder, path) });
      else
        this.notes.push(
          this.at(
            line,
            `this output (${more[0]?.written ?? written}) is not supported. Tieout writes ${list(RESULT_FORMATS)} files.`,
          ),
        );
    }
  }
}
