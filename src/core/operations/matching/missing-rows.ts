import { count, plural } from '../../base/words';
import { type Reviewed, review } from '../../findings/reviewed';
import type { ComparedPair } from '../../planner/hashes';
import { countKeys, countRows, findRows } from '../../planner/row-questions';
import type { DatasetSql } from '../../query/dataset-sql';
import { optionsOf } from '../../query/keys';
import type { Measured } from '../../query/measured';
import { isRemote } from '../../query/remote';
import type { Scope } from '../../query/scope';
import { allOf } from '../../sql/quoting';
import type { Step } from '../../steps/step';
import type { RowList } from '../../tables/row-list';
import type { Table } from '../../tables/table';
import { MISSING_ROWS } from '../definition/presentations';
import { LABELS, type MatchPlan, planMatch } from './match-plan';
import { type MatchingFields, rememberComparisons } from './matching-fields';
import { missingRemotely } from './remote-rows';

async function countRespelled(
  scope: Scope,
  { target, pairs, withoutMatch }: MatchPlan,
  missing: number,
): Promise<number> {
  const sameText = pairs
    .filter((pair) => pair.spellingVaries)
    .map(({ operands: [a, b] }): [string, string] => [a.text, b.text]);
  return sameText.length ? (await countRows(scope, target, withoutMatch(sameText))) - missing : 0;
}

async function countChecked(scope: Scope, { target, targetFilter, checked, source, sourceFilter }: MatchPlan) {
  const passing = async (dataset: DatasetSql, conditions: string[]) =>
    conditions.length ? countRows(scope, dataset, { where: allOf(conditions) }) : dataset.table.rowCount;
  const passed = await passing(target, targetFilter);
  const rowsChecked = checked.length > targetFilter.length ? await passing(target, checked) : passed;
  const sourceEmpty = (await passing(source, sourceFilter)) === 0;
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
  const list = await findRows(scope, plan.target, { ...plan.withoutMatch(), key: plan.keys, label: plan.label });
  return {
    table,
    list,
    rowsIn: table.rowCount,
    ...(await countChecked(scope, plan)),
    respelled: await countRespelled(scope, plan, list.rows.length),
  };
}

/** How many distinct keys of the source no checked row of the target has. */
export async function countUnusedKeys(step: Step, settings: MatchingFields): Promise<number | undefined> {
  if (step.remote || !settings.match?.length) return undefined;
  const scope = step.scope();
  const { target, source, pairs, sourceFilter, checked } = await planMatch(scope, settings);
  const turned = pairs.map(
    ({ operands: [a, b], ...pair }): ComparedPair => ({
      ...pair,
      target: pair.source,
      source: pair.target,
      operands: [b, a],
    }),
  );
  const key = pairs.map((pair) => pair.source);
  return countKeys(scope, source, {
    key,
    unmatched: { source: target, pairs: turned, filter: checked },
    where: allOf([...sourceFilter, ...key.map((part) => `${part} IS NOT NULL`)]),
  });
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
        ...(await (isRemote(scope) ? missingRemotely(scope, plan, settings) : missingHere(scope, plan))),
      };
    },
    ({ list }) => list.rows,
  );
  const { table, pairs, keyFields, filtered, skipped, respelled, sourceEmpty } = found;
  const about = {
    ...MISSING_ROWS,
    dataset: settings.target,
    source: settings.source,
    table,
    keyFields: keyFields.map(({ name }) => name),
    compared: keyFields.map(({ name }) => optionsOf(pairs.find(({ operands }) => operands[0].name === name))),
    labels: LABELS,
    ...(step.remote ? { hints: undefined } : { matching: { source: found.source.table, settings } }),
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
