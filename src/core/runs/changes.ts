// Compares a run's findings with those of an earlier run, to tell which keys are new, still open or fixed.

import type { Job } from '../base/job';
import { looseName } from '../base/words';
import { type Anomalies, readRowList } from '../findings/anomalies';
import { sameKey } from '../findings/same-key';
import type { Services } from '../query/services';
import { absentMembers } from '../reading/file-names';
import { Datasets } from '../steps/datasets';
import { emptyKeyRegistry } from '../steps/key-registry';
import { Step } from '../steps/step';
import { pickRows, type RowList } from '../tables/row-list';
import { keptRows, readRows } from '../tables/rows';
import { numberedRows, only, type Table } from '../tables/table';
import type { Audit, OperationAudit } from './audit';

/** An audit, with what each of its datasets is called now. */
interface Named {
  audit: Audit;
  names: ReadonlyMap<string, string>;
}

const allFound = ({ audit, names }: Named) =>
  audit.operations.flatMap(({ settings: { id, operation }, anomalies }) =>
    anomalies.map((found) => {
      const datasets = [found.dataset, found.source ?? ''].map((name) => names.get(name) ?? name);
      return {
        found,
        id,
        check: JSON.stringify([operation, found.kind, datasets, found.keyFields.map(looseName).sort()]),
      };
    }),
  );

/**
 * What the same operation found in an earlier run. Operations are matched by id. One that the earlier run lacks is
 * matched with a removed operation that checked the same datasets and key fields.
 */
export function counterpart(current: Named, found: Anomalies, earlier: Named): Anomalies | undefined {
  const own = allFound(current).find((item) => item.found === found);
  const [now = [], before = []] = [current, earlier].map((of) =>
    allFound(of).filter(({ check }) => check === own?.check),
  );
  const isIn = (items: typeof now) => (item: (typeof now)[number]) =>
    !!item.id && items.some(({ id }) => id === item.id);
  if (own && isIn(before)(own)) return before.find(({ id }) => id === own.id)?.found;
  const place = now.filter((item) => !isIn(before)(item)).findIndex((item) => item.found === found);
  return before.filter((item) => !isIn(now)(item))[place]?.found;
}

type Listed = { found: Anomalies; list: RowList };

/**
 * For each of the two lists, the leads whose key is also in the other. Keys are compared as the check of `now` does.
 */
async function sharedKeys(services: Services, now: Listed, before: Listed, job: Job): Promise<Set<number>[]> {
  if (now.list.leads.length === 0 || before.list.leads.length === 0) return [new Set(), new Set()];
  const tables = new Map([
    ['target', now.found.table],
    ['source', before.found.table],
  ]);
  const step = new Step({
    services,
    datasets: new Datasets(tables, 0, emptyKeyRegistry()),
    parameters: new Map(),
    job,
  });
  const use = { fields: now.found.keyFields, asks: 'few-rows' as const };
  await step.load({ target: { ...use, dataset: 'target' }, source: { ...use, dataset: 'source' } });
  const leadsOf = ({ list }: Listed) => Int32Array.from(new Set(list.leads));
  const scope = (await step.only({ target: leadsOf(now), source: leadsOf(before) })).scope();
  const [target, source] = [scope.side('target'), scope.side('source')];
  const same = sameKey({ ...now.found, blankIsEmpty: before.found.blankIsEmpty }, target, source);
  const columns = await scope.integers(
    `SELECT ${target.row}, ${source.row} FROM ${target.from()} JOIN ${source.from()} ON ${same}`,
  );
  return [0, 1].map((at) => new Set(columns[at]));
}

export const CHANGES = ['new', 'open', 'fixed', 'unchecked'] as const;
export type Change = (typeof CHANGES)[number];
export const CHANGE_WORDS: Record<Change, string> = {
  new: 'new',
  open: 'still open',
  fixed: 'fixed',
  unchecked: 'not checked',
};

/** Whether the keys with this change are rows of the earlier run. */
export const isOfBaseline = (change: Change): boolean => change === 'fixed' || change === 'unchecked';

/** The leads of the earlier keys that had a row in a file which has no successor, or only an empty one. */
async function keysOfAbsentFiles({ files }: Services, origins: string[], { found, list }: Listed): Promise<number[]> {
  const absent = absentMembers(found.table.origins, origins).names;
  const rows = absent.length ? await readRows(files, only(found.table, []), list.rows) : [];
  return [...list.leads.filter((_, at) => absent.includes(found.table.origins[rows[at]?.origin ?? -1] ?? ''))];
}

/**
 * The leads of the earlier keys that are still in the files, but only in rows that an operation before the check
 * deleted.
 */
async function keysOfDeletedRows(services: Services, now: Anomalies, earlier: Listed, job: Job): Promise<number[]> {
  const { table } = now;
  if (!table.kept || earlier.found.count === 0) return [];
  const whole = { ...table, kept: undefined, rowCount: numberedRows(table) };
  const keysIn = async (of: Table) => {
    const rows = await keptRows(services.files, of);
    const listed = { found: { ...now, table: of }, list: { ...earlier.list, rows, leads: rows } };
    return (await sharedKeys(services, listed, earlier, job))[1] as Set<number>;
  };
  const checked = await keysIn(table);
  return [...(await keysIn(whole))].filter((lead) => !checked.has(lead));
}

/**
 * Sorts anomalies into new, still open, fixed and unchecked keys. A key counts as fixed only if this run checked it and
 * it was not accepted. `skipped` has the keys that were open before the earlier run, and that it did not check.
 */
export async function compareFindings(
  services: Services,
  { inputs }: Audit,
  { anomalies, counts }: OperationAudit,
  { now, before, skipped }: { now: Anomalies; before: Anomalies; skipped?: Listed },
  job: Job,
): Promise<Record<Change, RowList>> {
  const listed = async (found: Anomalies) => ({ found, list: await readRowList(services.files, found) });
  const [current, earlier] = [await listed(now), await listed(before)];
  const accepted = anomalies.find(({ isAccepted }) => isAccepted);
  const [wasBefore, isStillOpen] = await sharedKeys(services, current, earlier, job);
  const [, isAccepted] = accepted ? await sharedKeys(services, await listed(accepted), earlier, job) : [];
  const [wasSkipped] = skipped ? await sharedKeys(services, current, skipped, job) : [];
  const empty = inputs.flatMap(({ files }) => files.flatMap(({ name, lines }) => (lines.rows ? [] : name)));
  const origins = now.table.origins.filter((name) => !empty.includes(name));
  const areAllOpen = earlier.list.leads.every((lead) => isStillOpen?.has(lead));
  const unseen = new Set([
    ...(await keysOfAbsentFiles(services, origins, earlier)),
    ...(areAllOpen ? [] : await keysOfDeletedRows(services, now, earlier, job)),
  ]);
  const isOpen = (at: number) => [wasBefore, wasSkipped].some((keys) => keys?.has(current.list.leads[at] as number));
  const gone = (wasChecked: boolean) =>
    pickRows(earlier.list, (at) => {
      const lead = earlier.list.leads[at] as number;
      const isChecked = (counts.rowsChecked ?? counts.rowsIn) !== 0 && !unseen.has(lead);
      return !isStillOpen?.has(lead) && !isAccepted?.has(lead) && isChecked === wasChecked;
    });
  return {
    new: pickRows(current.list, (at) => !isOpen(at)),
    open: pickRows(current.list, isOpen),
    fixed: gone(true),
    unchecked: gone(false),
  };
}
