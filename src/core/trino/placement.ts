import { fetchTable } from '../databases';
import type { Job } from '../job';
import type { Definition, Use } from '../operations/operation';
import { Refusal } from '../problem';
import type { Datasets } from '../runs/datasets';
import type { Services } from '../services';
import type { Table } from '../tables/table';
import { looseName, plural } from '../words';
import { tableName } from './tables';

/** A table with all its rows here, fetched if they stay on Trino. */
export async function wholeTable(services: Services, table: Table, job: Job): Promise<Table> {
  if (!table.remote) return table;
  const whole = await fetchTable(services, table.remote, job);
  if (whole.fields.length !== table.fields.length)
    throw new Refusal('database', 'The query’s columns have changed. Refresh the dataset.');
  return { ...whole, fields: table.fields, nulls: table.nulls };
}

/** The Trino connection on which an operation can run. Where there is none, its datasets are brought here. */
export async function placeOperation(
  services: Services,
  datasets: Datasets,
  uses: Record<string, Use>,
  otherConnections: ReturnType<NonNullable<Definition<never, never>['onTrino']>> | undefined,
  job: Job,
): Promise<{ trino?: string; notes: string[] }> {
  const used = Object.entries(uses).filter(([, { dataset }]) => datasets.has(dataset));
  const homes = used
    .filter(([key]) => key !== 'exceptions')
    .map(([, { dataset }]) => datasets.table(dataset).remote?.connection ?? '');
  const [home, other] = new Set([...homes, ...(otherConnections ?? [])].map(looseName));
  const trino = services.databases
    .connections()
    .find(({ name, trino }) => trino && looseName(name) === home && other === undefined && otherConnections);
  const notes: string[] = [];
  for (const [key, { dataset }] of used) {
    const table = datasets.table(dataset);
    if (!table.remote || (trino && key !== 'exceptions')) continue;
    const whole = await wholeTable(services, table, job);
    datasets.bring(dataset, whole);
    notes.push(`This ran here, so all ${plural(whole.rowCount, 'row')} of ${dataset} had to be fetched from Trino.`);
  }
  return { trino: trino?.name, notes };
}

/** Checks that a result may be written as a new table, and returns how to do so once the run has finished. */
export function tableWriter({ databases }: Services, { remote }: Table, into: string): (job: Job) => Promise<string> {
  if (!remote) throw new Refusal('settings', 'A new table can only be written where the target is a query on Trino.');
  const { connection, query } = remote;
  if (!databases.connections().some(({ name, writable }) => writable && looseName(name) === looseName(connection)))
    throw new Refusal(
      'settings',
      `${connection} is read-only. To write ${into}, give its data source “Allow writing: true”.`,
    );
  const sql = `CREATE TABLE ${tableName(into)} AS\n${query}`;
  return async (job) => {
    for await (const _ of databases.onTrino({ connection, sql }, job));
    return sql;
  };
}
