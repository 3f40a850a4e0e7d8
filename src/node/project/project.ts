import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Job } from '../../core/base/job';
import { Refusal, toProblem } from '../../core/base/problem';
import { list, looseName, quoted } from '../../core/base/words';
import type { Connection, DatabaseQuery, Databases, QueryBatch } from '../../core/query/databases';
import type { RemoteExecutor } from '../../core/query/remote';
import type { ProjectTests, Test } from '../../core/runs/test';
import { DataSource } from './data-source';
import { type Output, readOutputs } from './outputs';
import { fillIn, mayBeName, parseProjectFile, type Section } from './project-file';
import { readTest } from './project-test';

/** What the file said when it was last read. */
interface Content {
  text: string;
  root: Section;
  sources: DataSource[];
  queries: Section[];
  outputs: Output[];
  notes: string[];
}

/** A CAT project file. It is read again before each use, so an edit holds at once. */
export class Project implements Databases {
  private readonly name: string;
  private readonly folder: string;
  private content: Content;
  edits = 0;
  /** Those of earlier contents, which a query may still be using. */
  private readonly replaced: DataSource[] = [];

  constructor(private readonly path: string) {
    this.name = basename(path);
    this.folder = dirname(resolve(path));
    this.content = this.parse(this.readText());
  }

  get outputs(): Output[] {
    return this.content.outputs;
  }

  connections(): Connection[] {
    try {
      this.refresh();
    } catch {
      // The screens go on with the last good list. Any test or query gives the cause.
    }
    return this.content.sources.map(({ about }) => about);
  }

  async *query(request: DatabaseQuery, job: Job): AsyncGenerator<QueryBatch> {
    if (!request.query.trim()) throw new Refusal('settings', 'Write the query.');
    yield* this.source(request.connection).query(request.query, job);
  }

  executor(connection: string): RemoteExecutor | undefined {
    return this.refresh().sources.find(({ about }) => looseName(about.name) === looseName(connection))?.executor;
  }

  async tests(job: Job): Promise<ProjectTests> {
    const tests: (Test & { order: number })[] = [];
    const { root, notes: fileNotes } = this.refresh();
    const notes = [...fileNotes];
    for (const [at, section] of (root.get('Tests')?.items ?? []).entries()) {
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
    const faults = root
      .unread()
      .map(({ shown, line }) => this.at(line, `Tieout does not support ${shown}, so whatever it defines was not run.`));
    return {
      name: this.name,
      tests: tests.sort((a, b) => a.order - b.order).map(({ order, ...test }) => test),
      notes,
      faults,
    };
  }

  /** The files that its data sources read. */
  async inputs(): Promise<string[]> {
    return (await Promise.all(this.content.sources.map(({ files }) => files?.paths().catch(() => []) ?? []))).flat();
  }

  async close(): Promise<void> {
    for (const { files } of [...this.replaced, ...this.content.sources]) await files?.close();
  }

  private readText(): string {
    try {
      const bytes = readFileSync(this.path);
      return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
    } catch {
      throw new Refusal('file', `${this.name} cannot be read.`);
    }
  }

  private refresh(): Content {
    const text = this.readText();
    if (text === this.content.text) return this.content;
    const before = this.content.sources;
    this.content = this.parse(text);
    this.replaced.push(...before);
    this.edits++;
    return this.content;
  }

  private parse(text: string): Content {
    const root = parseProjectFile(this.name, text);
    const sources = (root.get('Data Sources')?.items ?? []).map(
      (section) => new DataSource(this.name, this.folder, section),
    );
    for (const source of sources) {
      const twin = sources.find(
        (other) => other !== source && looseName(other.about.name) === looseName(source.about.name),
      );
      if (twin) source.fault ??= this.at(source.line, `the data source on line ${twin.line} has the same name.`);
    }
    const notes = sources.flatMap(({ fault }) => fault ?? []);
    const outputs = readOutputs(root, this.folder, (line, cause) => notes.push(this.at(line, cause)));
    const threads = root.get('Threads');
    if (threads) notes.push(this.at(threads.line, '“Threads” is not supported: tests run one after another.'));
    return { text, root, sources, outputs, notes, queries: root.get('Queries', 'Named sets')?.items ?? [] };
  }

  private source(connection: string): DataSource {
    const { sources } = this.refresh();
    const source = sources.find(({ about }) => looseName(about.name) === looseName(connection));
    if (source) return source;
    const names = list(sources.map(({ about }) => quoted(about.name)));
    throw new Refusal(
      'settings',
      `${this.name} has no data source ${mayBeName(connection) ? quoted(connection) : 'of that name'}. It has ${names || 'none'}.`,
    );
  }

  private at(line: number, cause: string): string {
    return `${this.name}, line ${line}: ${cause}`;
  }

  private async metadata(name: string, job: Job): Promise<Map<string, string>[]> {
    const text = (section: Section, setting: string) => fillIn(section.get(setting)?.text ?? '');
    const query = this.content.queries.find((section) => looseName(text(section, 'Name')) === looseName(name));
    if (!query) throw new Refusal('settings', `there is no query ${quoted(name)} under “Queries”.`);
    const request = { connection: text(query, 'Data Source'), query: text(query, 'Query') };
    const fault = query.get('Query')?.sqlFault;
    if (fault) throw new Refusal('settings', fault);
    query.get('Description');
    const [unknown] = query.unread();
    if (unknown) throw new Refusal('settings', `Tieout does not support ${unknown.shown} on line ${unknown.line}.`);
    const rows: Map<string, string>[] = [];
    for await (const { columns, rows: batch } of this.query(request, job)) {
      for (const cells of batch)
        rows.push(new Map(columns.map((column, c) => [column.name.toLowerCase(), cells[c] ?? ''])));
    }
    return rows;
  }
}
