// One entry under `Data Sources`. Its connection string goes no further than this file and the providers.

import type { Job } from '../../core/base/job';
import { errorText, Refusal } from '../../core/base/problem';
import { list, plural } from '../../core/base/words';
import type { Connection, QueryBatch } from '../../core/query/databases';
import type { RemoteExecutor } from '../../core/query/remote';
import { TrinoExecutor } from '../../core/trino/executor';
import type { RunStatement } from '../../core/trino/statements';
import { trinoRows } from '../../core/trino/tables';
import { type Address, parseConnectionString } from '../providers/connection-string';
import { FileTables } from '../providers/file-tables';
import type { Provider } from '../providers/provider';
import { fileSettings } from './file-settings';
import { fillIn, flagIn, plainName, type Section, unsetVariables } from './project-file';

const sqlServer = async () => (await import('../providers/sql-server')).sqlServer;
const SERVERS: Record<string, () => Promise<Provider>> = {
  'SqlServer@1': sqlServer,
  'SqlServer@2': sqlServer,
  'MySql@1': async () => (await import('../providers/mysql')).mySql,
  'Postgres@1': async () => (await import('../providers/postgres')).postgres,
};
const PROVIDERS = [...Object.keys(SERVERS), 'Trino@1', 'Csv@2', 'Excel@2'];

const SCHEMES: Record<string, string> = {
  postgres: 'Postgres@1',
  mysql: 'MySql@1',
  mariadb: 'MySql@1',
  http: 'Trino@1',
};
const PASSWORD_VARIABLE = /(?<=\/\/[^/@]*:)%\w+%(?=@)|(?<=(?:password|pwd)\s*=\s*['"]?)%\w+%(?=[\s;'"]|$)/i;

export class DataSource {
  readonly about: Connection;
  readonly line: number;
  readonly executor?: RemoteExecutor;
  readonly files?: FileTables;
  /** Why it cannot be used. */
  fault?: string;
  readonly #connectionString: string;
  readonly #asWritten: string;
  /** Seconds that one query may take. */
  private readonly timeout: number;

  constructor(
    file: string,
    private readonly folder: string,
    section: Section,
  ) {
    const fault = (line: number, cause: string) => {
      this.fault ??= `${file}, line ${line}: ${cause}`;
    };
    const text = (name: string) => fillIn(section.get(name)?.text ?? '').trim();
    this.line = section.line;
    const [name, written] = [text('Name'), text('Provider')];
    const provider = PROVIDERS.find((known) => plainName(known) === plainName(written)) ?? '';
    this.about = { name, provider };
    const isWritable = !!flagIn(text('Allow writing'));
    if (provider === 'Trino@1') this.executor = new TrinoExecutor(name, this.onTrino, isWritable);
    const address = section.get('Connection string', 'File path', 'Folder');
    this.#asWritten = address?.text ?? '';
    this.#connectionString = fillIn(this.#asWritten).trim();
    this.timeout = Number(text('Query timeout'));
    for (const ignored of ['Description', 'Technology']) section.get(ignored);

    const shown = /^[a-z]+(?:@\d+)?$/i.test(written) ? `the provider “${written}”` : 'this provider';
    if (!provider)
      fault(
        section.get('Provider')?.line ?? section.line,
        `Tieout does not support ${shown}. It has ${list(PROVIDERS)}.`,
      );
    if (!(this.timeout >= 0 && this.timeout <= 2e6))
      fault(section.line, '“Query timeout” must be a number of seconds.');
    if (provider === 'Csv@2' || provider === 'Excel@2') {
      const source = { name, connectionString: this.#connectionString, ...fileSettings(section, fault) };
      this.files = new FileTables(source, provider === 'Excel@2', folder);
    }
    for (const { line, shown: setting } of section.unread())
      fault(line, `Tieout does not support ${setting} in a data source.`);
  }

  query(sql: string, job: Job): AsyncGenerator<QueryBatch> {
    if (this.executor) return trinoRows(this.onTrino, sql, job);
    return this.guarded(job, async (address, timed) =>
      this.files
        ? this.files.query(sql, timed)
        : (await (SERVERS[this.about.provider] as () => Promise<Provider>)())(address as Address, sql, timed),
    );
  }

  private readonly onTrino: RunStatement = (sql, job) =>
    this.guarded(job, async (address, timed) =>
      (await import('../providers/trino')).trinoStatement(this.#connectionString, address as Address, sql, timed),
    );

  private address(): Address {
    const scheme = /^(postgres|mysql|mariadb|http)/i.exec(this.#connectionString.split('://').at(-2) ?? '')?.[1];
    if (scheme && SCHEMES[scheme.toLowerCase()] !== this.about.provider)
      throw new Refusal('settings', `Its URL is for the provider ${SCHEMES[scheme.toLowerCase()]}.`);
    try {
      return parseConnectionString(this.#connectionString, this.folder);
    } catch (error) {
      // A variable that is the whole password may hold marks that the string would need quotes for.
      const variable = PASSWORD_VARIABLE.exec(this.#asWritten)?.[0];
      if (!variable || fillIn(variable) === variable) throw error;
      const others = fillIn(this.#asWritten.replace(PASSWORD_VARIABLE, 'x'));
      return { ...parseConnectionString(others, this.folder), password: fillIn(variable) };
    }
  }

  /** Runs a query within its timeout, and gives any failure the source's name and none of its password. */
  private async *guarded<T>(
    job: Job,
    start: (address: Address | undefined, job: Job) => Promise<AsyncIterable<T>>,
  ): AsyncGenerator<T> {
    if (this.fault) throw new Refusal('settings', this.fault);
    let address: Address | undefined;
    let limit: { seconds: number; name: string; signal: AbortSignal } | undefined;
    try {
      address = this.files ? undefined : this.address();
      const [seconds, name] = this.timeout
        ? [this.timeout, 'Query timeout']
        : [address?.commandTimeout, 'Command Timeout'];
      if (seconds) limit = { seconds, name, signal: AbortSignal.timeout(Math.ceil(seconds * 1000)) };
      yield* await start(address, limit ? { ...job, signal: AbortSignal.any([job.signal, limit.signal]) } : job);
    } catch (error) {
      job.signal.throwIfAborted();
      const text = limit?.signal.aborted
        ? `The query took longer than the ${limit.name} of ${plural(limit.seconds, 'second')}, and was stopped.`
        : errorText(error);
      const cause = address?.password ? text.replaceAll(address.password, '…') : text;
      const unset = unsetVariables(this.#asWritten)
        .map((name) => `The environment variable in ${name} is not set. `)
        .join('');
      throw new Refusal('database', `${this.about.name}: ${unset}${cause}`);
    }
  }
}
