import type { About } from '../runs/anomalies';
import type { Side } from '../runs/side';
import { allOf } from '../sql/quoting';
import { blankAsEmpty, compareKeys } from './keys';

/**
 * SQL for whether two rows have the same key, as the operation that `found` describes compares its keys.
 * An empty part equals an empty part here, so that a finding with an empty key can be recognised.
 */
export function sameKey(found: Pick<About, 'kind' | 'keyFields' | 'compared'>, one: Side, other: Side): string {
  return allOf(
    found.keyFields.map((name, at) => {
      const [a, b] = [one.operand(one.field(name)), other.operand(other.field(name))];
      const options = found.compared?.[at] ?? { compare: 'text' };
      const pair =
        found.kind === 'missing' ? compareKeys(blankAsEmpty(a), blankAsEmpty(b), options) : compareKeys(a, b, options);
      return `${pair.target} IS NOT DISTINCT FROM ${pair.source}`;
    }),
  );
}
