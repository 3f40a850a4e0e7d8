import type { Job } from '../job';
import { sameKey } from '../matching/same-key';
import { emptyLedger } from '../references/ledger';
import type { Services } from '../services';
import { looseName } from '../words';
import { type Anomalies, pickRows, type RowList, readRowList } from './anomalies';
import type { Audit } from './audit';
import { Datasets } from './datasets';
import { Step } from './step';

const identity = (operation: string, { kind, dataset, source, keyFields }: Anomalies) =>
  JSON.stringify([operation, kind, dataset, source, keyFields.map(looseName).sort()]);

const allFound = ({ operations }: Audit) =>
  operations.flatMap(({ settings, anomalies }) =>
    anomalies.map((found) => ({ found, id: identity(settings.operation, found) })),
  );

/** What the same check found in an earlier run, wherever it stood among the operations then. */
export function counterpart(audit: Audit, found: Anomalies, earlier: Audit): Anomalies | undefined {
  const now = allFound(audit);
  const id = now.find((item) => item.found === found)?.id;
  const place = now.filter((item) => item.id === id).findIndex((item) => item.found === found);
  return allFound(earlier).filter((item) => item.id === id)[place]?.found;
}

type Listed = { found: Anomalies; list: RowList };

/** The leads of both lists whose key the other has too, as the first one's check compares keys. */
async function sharedKeys(services: Services, now: Listed, before: Listed, job: Job): Promise<Set<number>[]> {
  if (now.found.count === 0 || before.found.count === 0) return [new Set(), new Set()];
  const tables = new Map([
    ['target', now.found.table],
    ['source', before.found.table],
  ]);
  const step = new Step({ services, datasets: new Datasets(tables, 0, emptyLedger()), parameters: new Map(), job });
  const use = { fields: now.found.keyFields, rows: 'later' as const };
  await step.load({ target: { ...use, dataset: 'target' }, source: { ...use, dataset: 'source' } });
  const leadsOf = ({ list }: Listed) => Int32Array.from(new Set(list.leads));
  const scope = (await step.only({ target: leadsOf(now), source: leadsOf(before) })).scope();
  const [target, source] = [scope.side('target'), scope.side('source')];
  const same = sameKey({ ...now.found, kind: before.found.kind }, target, source);
  const columns = await scope.integers(
    `SELECT ${target.row}, ${source.row} FROM ${target.from()} JOIN ${source.from()} ON ${same}`,
  );
  return [0, 1].map((at) => new Set(columns[at]));
}

export type Change = 'new' | 'open' | 'fixed';

/** Anomalies by what became of their key. The `fixed` ones are rows of the earlier run; a key accepted since is not fixed. */
export async function compareFindings(
  services: Services,
  now: Anomalies,
  before: Anomalies,
  accepted: Anomalies | undefined,
  job: Job,
): Promise<Record<Change, RowList>> {
  const listed = async (found: Anomalies) => ({ found, list: await readRowList(services.files, found) });
  const [current, earlier] = [await listed(now), await listed(before)];
  const [wasBefore, isStillOpen] = await sharedKeys(services, current, earlier, job);
  const [, isAccepted] = accepted ? await sharedKeys(services, await listed(accepted), earlier, job) : [];
  const isOpen = (at: number) => !!wasBefore?.has(current.list.leads[at] as number);
  const isFixed = (lead: number) => !isStillOpen?.has(lead) && !isAccepted?.has(lead);
  return {
    new: pickRows(current.list, (at) => !isOpen(at)),
    open: pickRows(current.list, isOpen),
    fixed: pickRows(earlier.list, (at) => isFixed(earlier.list.leads[at] as number)),
  };
}
