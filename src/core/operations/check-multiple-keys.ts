import { findRepeated, keyFields, keyReads } from '../matching/repeated-rows';
import { type RowList, saveAnomalies } from '../runs/anomalies';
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
  settings: keyFields,
  reads: (settings) => ({ target: keyReads(settings) }),
  async run(settings, step) {
    const { target } = settings;
    const table = step.datasets.table(target);
    const { list, keyFields, notes } = await findRepeated(step, settings, async () => []);
    const about = { dataset: target, table, keyFields: keyFields.map(({ name }) => name), labels: ['repeated key'] };
    const repeated = await saveAnomalies(
      step.files,
      { ...about, kind: 'repeated' },
      withLeads(list, table.bodies[0].rowCount),
    );
    const clean = table.rowCount
      ? `No key repeats in ${target}: ${plural(table.rowCount, 'row')} checked.`
      : `No rows of ${target} were checked.`;
    const found = `${count(repeated.count)} of ${plural(table.rowCount, 'row')} in ${target} share a key (${plural(repeated.keyCount, 'repeated key')}).`;
    return {
      status: repeated.count === 0 && table.rowCount > 0 ? 'success' : 'warning',
      messages: [repeated.count ? found : clean, ...notes],
      counts: { rowsIn: table.rowCount, repeatedRows: repeated.count, repeatedKeys: repeated.keyCount },
      anomalies: [repeated],
    };
  },
});
