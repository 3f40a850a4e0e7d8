import type { Measured } from '../review/amounts';
import { type Reviewed, review } from '../review/reviewed';
import type { RowList } from '../runs/anomalies';
import type { Scope } from '../runs/scope';
import type { Step } from '../runs/step';
import { allOf } from '../sql/quoting';
import type { Table } from '../tables/table';
import { missingOnTrino } from '../trino/finding';
import { TrinoScope } from '../trino/scope';
import { count, plural } from '../words';
import { optionsOf } from './keys';
import { LABELS, type MatchPlan, planMatch } from './match-plan';
import { type MatchingFields, rememberComparisons } from './matching-fields';

async function selectMissing(scope: Scope, { target, keys, label, withoutMatch }: MatchPlan): Promise<RowList> {
  const lead = `min(${target.row}) OVER (${keys.length ? `PARTITION BY ${keys.join(', ')}` : ''})`;
  const [rows, leads, labels] = await scope.integers(
    `SELECT ${target.row}, ${lead}, ${label}\n${withoutMatch()}\nORDER BY 1`,
  );
  return target.withEquals({ rows, leads, labels } as RowList);
}

async function countRespelled(
  scope: Scope,
  { target, pairs, withoutMatch }: MatchPlan,
  missing: number,
): Promise<number> {
  const sameText = pairs.filter((pair) => pair.spellingVaries).map(({ operands: [a, b] }) => `${a.text} = ${b.text}`);
  return sameText.length
    ? (await scope.one<[number]>(`SELECT ${target.tally()}\n${withoutMatch(sameText)}`))[0] - missing
    : 0;
}

async function countRows(scope: Scope, { target, targetFilter, checked, sourceRows }: MatchPlan) {
  const counts = `SELECT ${target.tally(allOf(targetFilter))}, ${target.tally(allOf(checked))} FROM ${target.from()}`;
  const [passed, rowsChecked] = checked.length
    ? await scope.one<[number, number]>(counts)
    : [target.table.rowCount, target.table.rowCount];
  const [sourceEmpty] = await scope.one<[boolean]>(`SELECT NOT EXISTS (FROM ${sourceRows})`);
  return { rowsChecked, filtered: target.table.rowCount - passed, skipped: passed - rowsChecked, sourceEmpty };
}

export interface FoundMissing {
  /** The table that the list's rows are in. */
  table: Table;
  list: RowList;
  rowsIn: number;
  rowsChecked: number;
  filtered: number;
  skipped: number;
  respelled: number;
  sourceEmpty: boolean;
  measured?: Measured;
}

async function missingHere(scope: Scope, plan: MatchPlan): Promise<FoundMissing> {
  const { table } = plan.target;
  const list = await selectMissing(scope, plan);
  return {
    table,
    list,
    rowsIn: table.rowCount,
    ...(await countRows(scope, plan)),
    respelled: await countRespelled(scope, plan, list.rows.length),
  };
}

/** How many distinct keys of the source no checked row of the target has. */
export async function countUnusedKeys(step: Step, settings: MatchingFields): Promise<number | undefined> {
  if (step.trino || !settings.match?.length) return undefined;
  const scope = step.scope();
  const { target, pairs, sourceRows, checked } = await planMatch(scope, settings);
  const keysOf = (side: 'target' | 'source') =>
    `SELECT ${pairs.map((pair, at) => `${pair[side]} AS k${at}`).join(', ')}`;
  const [unused] = await scope.one<
    [number]
  >(`SELECT count(*) FROM (SELECT DISTINCT * FROM (${keysOf('source')} FROM ${sourceRows}) AS listed
ANTI JOIN (${keysOf('target')} FROM ${target.from()} WHERE ${allOf(checked)}) AS used ON ${allOf(pairs.map((_, at) => `listed.k${at} = used.k${at}`))}
WHERE ${allOf(pairs.map((_, at) => `listed.k${at} IS NOT NULL`))})`);
  return unused;
}

export interface Missing<Settings> extends Reviewed {
  rowsIn: number;
  rowsChecked: number;
  sourceEmpty: boolean;
  remembered: Settings;
}

/** The target rows that no source row meets on all pairs and conditions. */
export async function findMissing<Settings extends MatchingFields>(
  step: Step,
  settings: Settings,
  totalOf = 'missing',
): Promise<Missing<Settings>> {
  step.job.report({ label: 'Comparing keys' });
  const found = await step.settle(
    async (scope) => {
      const plan = await planMatch(scope, settings);
      return {
        ...plan,
        ...(await (scope instanceof TrinoScope
          ? missingOnTrino(step.files, scope, plan, settings)
          : missingHere(scope, plan))),
      };
    },
    ({ list }) => list.rows,
  );
  const { table, pairs, keyFields, filtered, skipped, respelled, sourceEmpty } = found;
  const about = {
    kind: 'missing' as const,
    dataset: settings.target,
    source: settings.source,
    table,
    keyFields: keyFields.map(({ name }) => name),
    compared: keyFields.map(({ name }) => optionsOf(pairs.find(({ operands }) => operands[0].name === name))),
    labels: LABELS,
    matching: step.trino ? undefined : { source: found.source.table, settings },
  };
  const checked = async (scope: Scope) => allOf((await planMatch(scope, settings)).checked);
  const reviewed = await review(step, settings, about, {
    list: found.list,
    measured: found.measured,
    checked,
    totalOf,
  });
  const labelled = (label: string, words: string) => {
    const rows = reviewed.list.labels.reduce((sum, own) => sum + Number(LABELS[own] === label), 0);
    return rows ? `${count(rows)} of them ${rows === 1 ? 'has' : 'have'} ${words}.` : [];
  };
  const notes = [
    labelled('empty key', 'an empty key'),
    labelled('no date', 'no date'),
    reviewed.notes,
    sourceEmpty ? `${settings.source} has no rows to match against.` : [],
    skipped ? `${plural(skipped, 'row')} with an empty key ${skipped === 1 ? 'was' : 'were'} skipped.` : [],
    filtered ? `The target filter left out ${plural(filtered, 'row')}.` : [],
    respelled ? `${plural(respelled, 'row')} matched under another spelling of the same number or date.` : [],
    ...pairs.map((pair) => pair.notes),
  ].flat();
  const remembered = settings.match ? { ...settings, match: rememberComparisons(settings.match, pairs) } : settings;
  return { ...reviewed, rowsIn: found.rowsIn, rowsChecked: found.rowsChecked, sourceEmpty, notes, remembered };
}
