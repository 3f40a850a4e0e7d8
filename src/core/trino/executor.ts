import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { tableOfBatches } from '../query/databases';
import type { RemoteExecutor, RemoteScope } from '../query/remote';
import type { Scope } from '../query/scope';
import type { Table } from '../tables/table';
import { TRINO } from './dialect';
import { TrinoScope } from './scope';
import type { RunStatement } from './statements';
import { columnsOfQuery, tableName, trinoRows } from './tables';

export class TrinoExecutor implements RemoteExecutor {
  readonly engine = TRINO.name;

  constructor(
    readonly connection: string,
    private readonly run: RunStatement,
    private readonly isWritable: boolean,
  ) {}

  async describe(files: Files, query: string, sampleRows: number, job: Job): Promise<Table> {
    const { connection, run } = this;
    const columns = await columnsOfQuery(run, query, job);
    const table = await tableOfBatches(files, trinoRows(run, query, job, sampleRows, columns), connection, job);
    return { ...table, remote: { connection, query, types: columns.map(({ type }) => type) } };
  }

  scope(files: Files, ...rest: ConstructorParameters<typeof Scope>): RemoteScope {
    return new TrinoScope(files, this.run, ...rest);
  }

  tableWriter(query: string, into: string): (job: Job) => Promise<string> {
    if (!this.isWritable)
      throw new Refusal(
        'settings',
        `${this.connection} is read-only. To write ${into}, give its data source “Allow writing: true”.`,
      );
    const sql = `CREATE TABLE ${tableName(into)} AS\n${query}`;
    return async (job) => {
      for await (const _ of this.run(sql, job));
      return sql;
    };
  }
}
