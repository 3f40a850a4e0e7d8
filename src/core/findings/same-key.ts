import type { DatasetSql } from '../query/dataset-sql';
import { blankAsEmpty, compareKeys } from '../query/keys';
import { allOf } from '../sql/quoting';
import type { About } from './anomalies';

/**
 * SQL for whether two rows have the same key, as the operation that `found` describes compares its keys.
 * An empty part equals an empty part here, so that a finding with an empty key can be recognised.
 */
export function sameKey(
  found: Pick<About, 'blankIsEmpty' | 'keyFields' | 'compared'>,
  one: DatasetSql,
  other: DatasetSql,
): string {
  return allOf(
    found.keyFields.map((name, at) => {
      const [a, b] = [one.operand(one.field(name)), other.operand(other.field(name))];
      const options = found.compared?.[at] ?? { compare: 'text' };
      const pair = found.blankIsEmpty
        ? compareKeys(blankAsEmpty(a), blankAsEmpty(b), options)
        : compareKeys(a, b, options);
      return `${pair.target} IS NOT DISTINCT FROM ${pair.source}`;
    }),
  );
}
