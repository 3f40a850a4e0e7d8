import { Refusal } from '../../base/problem';
import { count, plural } from '../../base/words';
import { withReview } from '../../findings/settings';
import { withoutRows } from '../../tables/rows';
import { defineOperation } from '../definition/operation';
import { ignoringInPairs, matchingFields, matchingReads } from '../matching/matching-fields';
import { findMissing } from '../matching/missing-rows';

export const deleteMissingKeys = defineOperation({
  id: 'delete-missing-keys',
  title: 'Delete Missing Keys',
  summary: 'Delete the rows of a target that have no match in a source.',
  settings: matchingFields,
  lookUpLists: ({ source }) => [source],
  ignoring: ignoringInPairs,
  reads: (settings) => withReview(settings, matchingReads(settings)),
  async run(settings, step) {
    const { target, source } = settings;
    const { list, found, anomalies, counts, figures, worth, detail, sourceEmpty, notes, remembered } =
      await findMissing(step, settings, 'deleted');
    if (sourceEmpty)
      throw new Refusal('data', `${source} has no rows to match against, so every row of ${target} would be deleted.`);
    const { table, count: deletedRows, keyCount } = found;
    const result = await withoutRows(step.files, table, list.rows);
    step.datasets.replace(target, result, { loses: 'rows' });
    return {
      status: 'success',
      messages: [
        `Deleted ${count(deletedRows)} of ${plural(table.rowCount, 'row')} from ${target}, as missing from ${source}${worth}.${detail}`,
        ...notes,
      ],
      counts: { rowsIn: table.rowCount, rowsOut: result.rowCount, deletedRows, missingKeys: keyCount, ...counts },
      ...figures,
      anomalies: anomalies.with(0, { ...found, labels: found.labels.map((label) => `deleted: ${label}`) }),
      remembered,
    };
  },
});
