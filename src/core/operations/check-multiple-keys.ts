import { keyFields, keyReads } from '../matching/key-fields';
import { findRepeated } from '../matching/repeated-rows';
import { review } from '../review/reviewed';
import { exceptionsSetting, withReview } from '../review/settings';
import type { RowList } from '../runs/anomalies';
import { count, plural } from '../words';
import { defineOperation } from './operation';

/** The rows found and the first row of each of their keys, in order. */
function withLeads({ rows, leads }: RowList, rowCount: number): RowList {
  const leadOf = new Int32Array(rowCount).fill(-1);
  for (const [at, lead] of leads.entries()) leadOf[rows[at] as number] = leadOf[lead] = lead;
  const all = leadOf.map((lead, row) => (lead < 0 ? -1 : row)).filter((row) => row >= 0);
  return { rows: all, leads: all.map((row) => leadOf[row] as number), labels: new Int32Array(all.length) };
}

export const checkMultipleKeys = defineOperation({
  id: 'check-multiple-keys',
  title: 'Check Multiple Keys',
  summary: 'Warn of rows that share a key, and change nothing.',
  warns: true,
  settings: keyFields.extend(exceptionsSetting),
  reads: (settings) => withReview(settings, { target: keyReads(settings) }),
  async run(settings, step) {
    const { target, keys, groupEmptyKeys } = settings;
    const table = step.datasets.table(target);
    const { list, parts, notes } = await findRepeated(step, settings, async () => []);
    const about = {
      dataset: target,
      table,
      keyFields: parts.map(({ field }) => field.name),
      keys: { target, keys, groupEmptyKeys },
    };
    const { found, anomalies, counts, amounts, worth, ...reviewed } = await review(
      step,
      settings,
      { ...about, kind: 'repeated', labels: ['repeated key'] },
      { list: withLeads(list, table.bodies[0].rowCount), parts },
    );
    const clean = table.rowCount
      ? `No key repeats in ${target}${counts.acceptedRows ? ' but what was accepted' : ''}: ${plural(table.rowCount, 'row')} checked${worth}.`
      : `No rows of ${target} were checked.`;
    const repeats = `${count(found.count)} of ${plural(table.rowCount, 'row')} in ${target} share a key (${plural(found.keyCount, 'repeated key')})${worth}.`;
    return {
      status: found.count === 0 && table.rowCount > 0 ? 'success' : 'warning',
      messages: [found.count ? repeats : clean, ...reviewed.notes, ...notes],
      counts: { rowsIn: table.rowCount, repeatedRows: found.count, repeatedKeys: found.keyCount, ...counts },
      amounts,
      anomalies,
    };
  },
});
