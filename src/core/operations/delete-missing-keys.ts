import { matchingFields, matchingReads } from '../matching/matching-fields';
import { findMissing } from '../matching/missing-rows';
import { Refusal } from '../problem';
import { withoutRows } from '../tables/rows';
import { count, plural } from '../words';
import { defineOperation } from './operation';

export const deleteMissingKeys = defineOperation({
  id: 'delete-missing-keys',
  title: 'Delete Missing Keys',
  summary: 'Delete the rows of a target that have no match in a source.',
  settings: matchingFields,
  reads: matchingReads,
  async run(settings, step) {
    const { target, source } = settings;
    const { list, anomalies, sourceEmpty, notes, remembered } = await findMissing(step, settings);
    if (sourceEmpty)
      throw new Refusal('data', `${source} has no rows to match against, so every row of ${target} would be deleted.`);
    const { table, count: deletedRows, keyCount } = anomalies;
    const result = await withoutRows(step.files, table, list.rows);
    step.datasets.replace(target, result, { spoils: 'rows' });
    return {
      status: 'success',
      messages: [
        `Deleted ${count(deletedRows)} of ${plural(table.rowCount, 'row')} from ${target}, as missing from ${source}.`,
        ...notes,
      ],
      counts: { rowsIn: table.rowCount, rowsOut: result.rowCount, deletedRows, missingKeys: keyCount },
      anomalies: [{ ...anomalies, labels: anomalies.labels.map((label) => `deleted: ${label}`) }],
      remembered,
    };
  },
});
