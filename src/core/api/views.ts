import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { type Anomalies, readRowList } from '../findings/anomalies';
import { type Cause, hintAt } from '../findings/hints';
import { anomalySheet, groupSheet, keySheet, nearDuplicateSheet, type Sheet } from '../findings/sheets';
import { relationKeys } from '../operations/references/relations';
import { type Browsing, browse, isBrowsing } from '../query/browsing';
import type { Audit } from '../runs/audit';
import { CHANGES, type Change, compareFindings, counterpart, isOfBaseline } from '../runs/changes';
import { countDistinct, pickRows, type RowList } from '../tables/row-list';
import { keptRows, readRows } from '../tables/rows';
import { markField, numberedRows, only, shownFields, type Table } from '../tables/table';
import type { Content } from '../workspace/loading';
import { type Manifest, namesNow, type Run, requireRun, requireVersion } from '../workspace/manifest';
import type { AuditId, Workspace } from '../workspace/workspace';
import { linesSheet } from './line-calls';

/** A dataset's version, files read but not yet saved, or a dataset as a run left it. */
export type TableId = { dataset: string; version?: number } | { draft: string } | { audit: AuditId; dataset: string };

/** One operation's anomalies. `operation` is its `index`; `set` counts its references, for those that have several. */
export interface FindingsId {
  audit: AuditId;
  operation: number;
  set: number;
}

/** Anything that a grid can show. */
export type View =
  | { relation: number }
  | { lines: string; withoutRows?: boolean }
  | ({ table: TableId } & Browsing)
  | { findings: FindingsId; show: 'rows' | 'keys' | 'amounts' | 'groups' | Change; explained?: boolean }
  | { findings: FindingsId; show: 'causes'; cause?: Cause; explained: true };

export async function tableOf(workspace: Workspace, id: TableId): Promise<Table> {
  if ('draft' in id) return workspace.recall<Content>(id.draft).table;
  if (!('audit' in id)) return requireVersion(await workspace.manifest(), id.dataset, id.version).table;
  const result = (await workspace.audit(id.audit)).results.find(({ dataset }) => dataset === id.dataset);
  if (!result) throw new Refusal('settings', `That run did not change ${id.dataset}.`);
  return result.table;
}

export function findingsIn(audit: Audit, { operation, set }: FindingsId) {
  const found = audit.operations.find(({ index }) => index === operation)?.anomalies[set];
  if (!found) throw new Refusal('settings', 'That operation found nothing to show.');
  return found;
}

interface Changes {
  since: number;
  now: Anomalies;
  before: Anomalies;
  lists: Record<Change, RowList>;
  keys: Record<Change, number>;
}

/** How findings stand against those of the run's baseline. */
export async function changesSince(
  workspace: Workspace,
  id: FindingsId,
  job: Job,
  looksFurther = true,
): Promise<Changes | undefined> {
  const manifest = await workspace.manifest();
  const run = typeof id.audit === 'number' ? requireRun(manifest, id.audit) : undefined;
  const baseline = manifest.runs.find(({ number }) => number === run?.baseline);
  if (!run || !baseline) return undefined;
  const named = async (of: Run) => ({ audit: await workspace.audit(of.number), names: namesNow(manifest, of) });
  const [current, earlier] = [await named(run), await named(baseline)];
  const now = findingsIn(current.audit, id);
  const before = counterpart(current, now, earlier);
  const step = current.audit.operations.find(({ index }) => index === id.operation);
  const earlierStep = earlier.audit.operations.find(({ anomalies }) => before && anomalies.includes(before));
  if (!before || !step || !earlierStep) return undefined;

  // A file that was absent last month left a warning there. Its keys were not checked then, so they are not new now.
  const mayHaveSkipped = looksFurther && earlier.audit.inputs.some(({ warnings }) => warnings?.length);
  const own = { audit: baseline.number, operation: earlierStep.index, set: earlierStep.anomalies.indexOf(before) };
  const further = mayHaveSkipped ? await changesSince(workspace, own, job, false) : undefined;
  const skipped = further && { found: further.before, list: further.lists.unchecked };
  const lists = await workspace.remembered([now, before, further?.since], () =>
    compareFindings(workspace.services, current.audit, step, { now, before, skipped }, job),
  );
  const keys = (change: Change) =>
    countDistinct(lists[change].leads, numberedRows((isOfBaseline(change) ? before : now).table));
  return {
    since: baseline.number,
    now,
    before,
    lists,
    keys: { new: keys('new'), open: keys('open'), fixed: keys('fixed'), unchecked: keys('unchecked') },
  };
}

function tableSheet(files: Files, table: Table, numbers: Int32Array | undefined): Sheet {
  const mark = markField(table);
  const shown = only(table, [...(mark ? [mark] : []), ...shownFields(table)]);
  return {
    about: ['Line', ...(mark ? ['Record'] : [])],
    fields: shownFields(table).map(({ name }) => name),
    length: numbers?.length ?? table.rowCount,
    async read(from, to) {
      const wanted = numbers?.subarray(from, to) ?? Array.from({ length: to - from }, (_, at) => from + at);
      return (await readRows(files, shown, wanted)).map(({ line, cells }) => [line || null, ...cells]);
    },
  };
}

export const newestTables =
  ({ datasets }: Manifest) =>
  (name: string) =>
    datasets.find((dataset) => dataset.name === name)?.versions.at(-1)?.table;

const isChange = (show: string): show is Change => CHANGES.some((change) => change === show);

export const needsEngine = (view: View): boolean =>
  'relation' in view ||
  ('table' in view ? isBrowsing(view) : 'findings' in view && (!!view.explained || isChange(view.show)));

export async function openView(workspace: Workspace, view: View, job: Job): Promise<Sheet> {
  const files = workspace.files;
  if ('lines' in view) return linesSheet(workspace, view.lines, !!view.withoutRows, job);
  if ('relation' in view) {
    const manifest = await workspace.manifest();
    const relation = manifest.ledger.relations.find(({ number }) => number === view.relation);
    if (!relation) throw new Refusal('settings', `There is no relation ${view.relation}.`);
    return (await relationKeys(workspace.services, newestTables(manifest), relation, job)).sheet;
  }
  if ('table' in view) {
    const table = await tableOf(workspace, view.table);
    if (isBrowsing(view))
      return tableSheet(files, table, await browse(workspace.services, 'This dataset', table, view, job));
    return tableSheet(files, table, table.kept ? await keptRows(files, table) : undefined);
  }
  const { findings, show } = view;
  if (isChange(show)) {
    const changes = await changesSince(workspace, findings, job);
    if (!changes) throw new Refusal('settings', 'There is no earlier run to compare with.');
    return keySheet(files, isOfBaseline(show) ? changes.before : changes.now, changes.lists[show]);
  }
  const audit = await workspace.audit(findings.audit);
  const found = findingsIn(audit, findings);
  const list = await readRowList(files, found);
  const explanation = view.explained ? await workspace.explain(audit, found, job) : undefined;
  const causes = found.hints?.explainRows ? explanation : undefined;
  if (view.show === 'causes' && explanation) {
    if (!causes) return nearDuplicateSheet(files, found, explanation, view.cause);
    const wanted = (at: number) => !view.cause || hintAt(causes, found, list, at)?.cause === view.cause;
    return keySheet(files, found, pickRows(list, wanted), causes);
  }
  if (show === 'groups') return groupSheet(files, found, list);
  return show === 'rows'
    ? anomalySheet(files, found, list, causes)
    : keySheet(files, found, list, causes, show === 'amounts');
}
