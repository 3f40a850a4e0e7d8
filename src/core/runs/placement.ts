import type { Job } from '../base/job';
import { looseName, plural } from '../base/words';
import { wholeTable } from '../query/databases';
import type { RemoteExecutor } from '../query/remote';
import type { Services } from '../query/services';
import type { Datasets } from '../steps/datasets';
import type { Use } from '../steps/use';

/** Decides whether an operation can run on a server. If not, any of its datasets that are on a server are fetched. */
export async function placeOperation(
  services: Services,
  datasets: Datasets,
  uses: Record<string, Use>,
  otherConnections: string[] | undefined,
  job: Job,
): Promise<{ remote?: RemoteExecutor; notes: string[] }> {
  const used = Object.entries(uses).filter(([, { dataset }]) => datasets.has(dataset));
  const homes = used
    .filter(([key]) => key !== 'exceptions')
    .map(([, { dataset }]) => datasets.table(dataset).remote?.connection ?? '');
  const [home, other] = new Set([...homes, ...(otherConnections ?? [])].map(looseName));
  const remote = otherConnections && home && other === undefined ? services.databases.executor(home) : undefined;
  const notes: string[] = [];
  for (const [key, { dataset }] of used) {
    const table = datasets.table(dataset);
    if (!table.remote || (remote && key !== 'exceptions')) continue;
    const whole = await wholeTable(services, table, job);
    datasets.bring(dataset, whole);
    const { engine } = services.databases.executor(table.remote.connection) ?? { engine: table.remote.connection };
    notes.push(
      `This ran here, so all ${plural(whole.rowCount, 'row')} of ${dataset} had to be fetched from ${engine}.`,
    );
  }
  return { remote, notes };
}
