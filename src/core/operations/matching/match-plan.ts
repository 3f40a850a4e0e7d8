import { Refusal } from '../../base/problem';
import type { RowQuestion, Unmatched } from '../../planner/row-questions';
import { filterSql } from '../../query/empty-cells';
import type { Scope } from '../../query/scope';
import { fieldsInFormula } from '../../sql/formula';
import { allOf, anyOf } from '../../sql/quoting';
import { markField } from '../../tables/table';
import { comparePairs, type MatchingFields, nonBlank, validBetweenSql } from './matching-fields';

/** What can be said of a missing row. A plan's `label` is SQL for a position here. */
export const LABELS = ['missing key', 'empty key', 'no date'];

/** Matching Fields as SQL. */
export async function planMatch(scope: Scope, settings: MatchingFields) {
  const [target, source] = [scope.side('target'), scope.side('source')];
  const pairs = await comparePairs(scope, target, source, settings.match ?? []);
  const ranges = (settings.validBetween ?? []).map((validity) => validBetweenSql(target, source, validity));
  const conditions = ranges.map(({ condition }) => condition);
  for (const formula of nonBlank(...(settings.conditions ?? [])))
    conditions.push(await scope.condition(formula, target, source));
  if (pairs.length + conditions.length === 0) {
    throw new Refusal(
      'settings',
      'Add at least one Matching Fields pair or one condition, so that there is something to check.',
    );
  }
  const targetFilter = settings.targetFilter?.trim() ? [await filterSql(scope, settings.targetFilter, target)] : [];
  const sourceFilter = settings.sourceFilter?.trim() ? [await filterSql(scope, settings.sourceFilter, source)] : [];
  if (markField(source.table)) sourceFilter.push(`${source.mark()} IS NULL`);

  // Without pairs, the target fields that the conditions read are used as the key.
  const inConditions = () => [
    ...(settings.validBetween ?? []).map(({ date }) => date),
    ...nonBlank(...(settings.conditions ?? [])).flatMap((formula) => fieldsInFormula(formula, 'target', target.names)),
  ];
  const keyFields = [
    ...new Set(
      (pairs.length ? (settings.match ?? []).map((pair) => pair.target) : inConditions()).map((name) =>
        target.field(name),
      ),
    ),
  ];
  const keys = pairs.length ? pairs.map((pair) => pair.target) : keyFields.map((field) => target.operand(field).text);
  const isNull = (sql: string) => `${sql} IS NULL`;
  const hasNoDate = anyOf(ranges.map(({ value }) => isNull(value)));
  const isEmpty = pairs.length ? anyOf(keys.map(isNull)) : hasNoDate;
  const label = `CASE WHEN ${isEmpty} THEN ${LABELS.indexOf('empty key')} WHEN ${hasNoDate} THEN ${LABELS.indexOf('no date')} ELSE 0 END`;
  const checked = [...targetFilter, ...(settings.skipEmptyKeys ? [`NOT ${isEmpty}`] : [])];
  const sourceRows = () =>
    sourceFilter.length ? `(FROM ${source.from()} WHERE ${allOf(sourceFilter)}) AS source` : source.from();
  const withoutMatch = (sameText?: Unmatched['sameText']): RowQuestion => ({
    unmatched: {
      source,
      pairs,
      conditions,
      between: conditions.length === 1 ? ranges[0] : undefined,
      filter: sourceFilter,
      sameText,
    },
    where: allOf(checked),
  });
  return {
    target,
    source,
    pairs,
    conditions,
    sourceFilter,
    keyFields,
    keys,
    label,
    targetFilter,
    checked,
    sourceRows,
    withoutMatch,
  };
}

export type MatchPlan = Awaited<ReturnType<typeof planMatch>>;
