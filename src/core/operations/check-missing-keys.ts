import { matchingFields, matchingReads } from '../matching/matching-fields';
import { findMissing } from '../matching/missing-rows';
import { count, plural } from '../words';
import { defineOperation } from './operation';

function verdict(target: string, source: string, checked: number, rows: number, keys: number): string {
  if (checked === 0) return `No rows of ${target} were checked.`;
  if (rows === 0) return `Nothing is missing: ${plural(checked, 'row')} of ${target} checked against ${source}.`;
  return `${count(rows)} of ${plural(checked, 'row')} in ${target} ${rows === 1 ? 'is' : 'are'} missing from ${source} (${plural(keys, 'distinct key')}).`;
}

export const checkMissingKeys = defineOperation({
  id: 'check-missing-keys',
  title: 'Check Missing Keys',
  summary: 'Find the rows of a target that have no match in a source.',
  warns: true,
  settings: matchingFields,
  reads: matchingReads,
  async run(settings, step) {
    const { anomalies, rowsChecked, notes, remembered } = await findMissing(step, settings);
    return {
      status: rowsChecked > 0 && anomalies.count === 0 ? 'success' : 'warning',
      messages: [verdict(settings.target, settings.source, rowsChecked, anomalies.count, anomalies.keyCount), ...notes],
      counts: {
        rowsIn: anomalies.table.rowCount,
        rowsChecked,
        missingRows: anomalies.count,
        missingKeys: anomalies.keyCount,
      },
      anomalies: [anomalies],
      remembered,
    };
  },
});
