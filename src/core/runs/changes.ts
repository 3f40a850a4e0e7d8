import type { Job } from '../job';
import { keyFieldsOf } from '../reports/findings';
import type { Files } from '../store';
import { streamRows } from '../tables/rows';
import { only } from '../tables/table';
import { looseName } from '../words';
import { type Anomalies, pickRows, type RowList, readRowList } from './anomalies';
import type { Audit } from './audit';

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

/** Each lead's key, as text. */
async function keysOf(files: Files, found: Anomalies, list: RowList, job: Job): Promise<Map<number, string>> {
  const fields = keyFieldsOf(found).sort((a, b) => (looseName(a.name) < looseName(b.name) ? -1 : 1));
  const keys = new Map<number, string>();
  for await (const rows of streamRows(
    files,
    only(found.table, fields),
    job,
    'Comparing with the run before',
    Int32Array.from(new Set(list.leads)).sort(),
  )) {
    for (const { number, cells } of rows) keys.set(number, JSON.stringify(cells).normalize('NFC'));
  }
  return keys;
}

export type Change = 'new' | 'open' | 'fixed';

/** Anomalies by what became of their key. The `fixed` ones are rows of the earlier run; a key accepted since is not fixed. */
export async function compareFindings(
  files: Files,
  now: Anomalies,
  before: Anomalies,
  accepted: Anomalies | undefined,
  job: Job,
): Promise<Record<Change, RowList>> {
  const [nowList, beforeList] = [await readRowList(files, now), await readRowList(files, before)];
  const [nowKeys, beforeKeys] = [await keysOf(files, now, nowList, job), await keysOf(files, before, beforeList, job)];
  const [isNow, wasBefore] = [new Set(nowKeys.values()), new Set(beforeKeys.values())];
  if (accepted)
    for (const key of (await keysOf(files, accepted, await readRowList(files, accepted), job)).values()) isNow.add(key);
  const isOpen = (at: number) => wasBefore.has(nowKeys.get(nowList.leads[at] as number) as string);
  return {
    new: pickRows(nowList, (at) => !isOpen(at)),
    open: pickRows(nowList, isOpen),
    fixed: pickRows(beforeList, (at) => !isNow.has(beforeKeys.get(beforeList.leads[at] as number) as string)),
  };
}
