import { describeMerge, mergeReads, mergeRecords, mergeSettings } from '../references/merge';
import { defineOperation } from './operation';

export const loadRecords = defineOperation({
  id: 'load-records',
  title: 'Load Records',
  summary: 'Merge a source into a target by business key, filling placeholders.',
  settings: mergeSettings,
  reads: mergeReads,
  async run(settings, step) {
    const { target, source } = settings;
    const { table, counts, notes, remembered } = await mergeRecords(step, settings, false);
    const { retiredRecords, ...loaded } = counts;
    const before = step.datasets.table(target);
    const changed = loaded.filledRecords + loaded.updatedRecords + loaded.addedRecords > 0;
    step.datasets.replace(target, changed ? table : before, { carryOver: true });
    return {
      status: 'success',
      messages: [`Loaded ${source} into ${target}: ${describeMerge(counts)}.`, ...notes],
      counts: { rowsIn: before.rowCount, rowsOut: table.rowCount, ...loaded },
      remembered,
    };
  },
});
