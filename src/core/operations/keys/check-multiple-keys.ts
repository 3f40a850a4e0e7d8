import { count, plural } from '../../base/words';
import { review } from '../../findings/reviewed';
import { exceptionsSetting, withReview } from '../../findings/settings';
import type { RowList } from '../../tables/row-list';
import { concatenated } from '../../tables/scan/growing';
import { numberedRows } from '../../tables/table';
import { defineOperation } from '../definition/operation';
import { REPEATED_ROWS } from '../definition/presentations';
import { ignoringInKeys, keyFields, keyReads } from '../matching/key-fields';
import { findRepeated } from '../matching/repeated-rows';

/** The rows found and the first row of each of their keys, in order. */
function withLeads({ rows, leads }: RowList, rowCount: number): RowList {
  const leadOf = new Int32Array(rowCount);
  for (let at = 0; at < rows.length; at++)
    leadOf[rows[at] as number] = leadOf[leads[at] as number] = leads[at] as number;
  const all = concatenated([rows, leads])
    .sort()
    .filter((row, at, sorted) => row !== sorted[at - 1]);
  return { rows: all, leads: all.map((row) => leadOf[row] as number), labels: new Int32Array(all.length) };
}

export const checkMultipleKeys = defineOperation({
  id: 'check-multiple-keys',
  title: 'Check Multiple Keys',
  summary: 'Warn of rows that share a key, and change nothing.',
  warns: true,
  remoteQueries: () => [],
  settings: keyFields.extend(exceptionsSetting),
  ignoring: ignoringInKeys,
  reads: (settings) => withReview(settings, { target: keyReads(settings) }),
  async run(settings, step) {
    const { target } = settings;
    const { table, list, rowsIn, about, measured, notes } = await findRepeated(step, settings, async () => []);
    const { found, anomalies, counts, figures, worth, detail, ...reviewed } = await review(
      step,
      settings,
      { ...REPEATED_ROWS, ...about, labels: ['repeated key'] },
      { list: withLeads(list, numberedRows(table)), measured, totalsRepeats: true },
    );
    const clean = rowsIn
      ? `No key repeats in ${target}${counts.acceptedRows ? ' but what was accepted' : ''}: ${plural(rowsIn, 'row')} checked${worth}.`
      : `No rows of ${target} were checked.`;
    const repeats = `${count(found.count)} of ${plural(rowsIn, 'row')} in ${target} share a key (${plural(found.keyCount, 'repeated key')})${worth}.`;
    return {
      status: found.count === 0 && rowsIn > 0 ? 'success' : 'warning',
      messages: [(found.count ? repeats : clean) + detail, ...reviewed.notes, ...notes],
      counts: { rowsIn, repeatedRows: found.count, repeatedKeys: found.keyCount, ...counts },
      ...figures,
      anomalies,
    };
  },
});
