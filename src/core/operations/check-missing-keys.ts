import { type MatchingFields, matchingFields, matchingReads } from '../matching/matching-fields';
import { findMissing, type Missing } from '../matching/missing-rows';
import { withReview } from '../review/settings';
import { count, plural } from '../words';
import { defineOperation } from './operation';

function verdict({ target, source }: MatchingFields, { found, rowsChecked, counts, worth }: Missing<unknown>): string {
  const checked = plural(rowsChecked, 'row');
  if (rowsChecked === 0) return `No rows of ${target} were checked.`;
  if (found.count === 0)
    return `Nothing is missing${counts.acceptedRows ? ' but what was accepted' : ''}: ${checked} of ${target} checked against ${source}${worth}.`;
  return `${count(found.count)} of ${checked} in ${target} ${found.count === 1 ? 'is' : 'are'} missing from ${source} (${plural(found.keyCount, 'distinct key')})${worth}.`;
}

export const checkMissingKeys = defineOperation({
  id: 'check-missing-keys',
  title: 'Check Missing Keys',
  summary: 'Find the rows of a target that have no match in a source.',
  warns: true,
  onTrino: () => [],
  settings: matchingFields,
  reads: (settings) => withReview(settings, matchingReads(settings)),
  async run(settings, step) {
    const missing = await findMissing(step, settings);
    const { found, anomalies, rowsChecked, counts, amounts, notes, remembered } = missing;
    return {
      status: rowsChecked > 0 && found.count === 0 ? 'success' : 'warning',
      messages: [verdict(settings, missing), ...notes],
      counts: {
        rowsIn: missing.rowsIn,
        rowsChecked,
        missingRows: found.count,
        missingKeys: found.keyCount,
        ...counts,
      },
      amounts,
      anomalies,
      remembered,
    };
  },
});
