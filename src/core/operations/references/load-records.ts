import { plural } from '../../base/words';
import { saveAnomalies } from '../../findings/anomalies';
import { requireField } from '../../tables/table';
import { defineOperation } from '../definition/operation';
import { LISTED_ROWS } from '../definition/presentations';
import { describeMerge, mergeReads, mergeRecords, mergeSettings } from './merge';

export const loadRecords = defineOperation({
  id: 'load-records',
  title: 'Load Records',
  summary: 'Merge a source into a target by business key, filling placeholders.',
  warns: true,
  settings: mergeSettings,
  reads: mergeReads,
  async run(settings, step) {
    const { target, source } = settings;
    const { table, counts, notes, refused, remembered } = await mergeRecords(step, settings, 'some');
    const { retiredRecords, ...loaded } = counts;
    const before = step.datasets.table(target);
    const changed = loaded.filledRecords + loaded.updatedRecords + loaded.addedRecords > 0;
    step.datasets.replace(target, changed ? table : before, { carryOver: true });
    const incoming = step.datasets.table(source);
    const keyFields = settings.match.map((pair) => requireField(incoming, source, pair.source).name);
    const about = {
      ...LISTED_ROWS,
      dataset: source,
      table: incoming,
      keyFields,
      labels: ['not an open key'],
    };
    const rows = { rows: refused, leads: refused, labels: new Int32Array(refused.length) };
    const passedOver = refused.length
      ? ` ${plural(refused.length, 'row is', 'rows are')} for no open key, and changed nothing.`
      : '';
    return {
      status: refused.length ? 'warning' : 'success',
      messages: [`Loaded ${source} into ${target}: ${describeMerge(counts)}.${passedOver}`, ...notes],
      counts: { rowsIn: before.rowCount, rowsOut: table.rowCount, ...loaded },
      anomalies: refused.length ? [await saveAnomalies(step.files, about, rows)] : [],
      remembered,
    };
  },
});
