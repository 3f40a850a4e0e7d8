import { z } from 'zod';
import { checkpoint } from '../../base/job';
import { Refusal } from '../../base/problem';
import { count, plural } from '../../base/words';
import { review } from '../../findings/reviewed';
import { withReview } from '../../findings/settings';
import type { Step } from '../../steps/step';
import { pickRows, type RowList } from '../../tables/row-list';
import { batchSize, readRows } from '../../tables/rows';
import { only, type Table, userFields } from '../../tables/table';
import { defineOperation } from '../definition/operation';
import { DELETED_ROWS } from '../definition/presentations';
import { ignoringInKeys, keyFields, keyReads } from '../matching/key-fields';
import { nonBlank } from '../matching/matching-fields';
import { findRepeated, type Order, TIED } from '../matching/repeated-rows';

/**
 * Counts the keys whose kept row tied on the sort criterion with a deleted row that has different cells. The cells are
 * read from the files, so that no more fields have to be loaded into the engine.
 */
async function countDifferingTies(step: Step, table: Table, list: RowList): Promise<number> {
  const { rows, leads } = pickRows(list, (at) => list.labels[at] === TIED);
  const cells = only(table, userFields(table));
  const differing = new Set<number>();
  for (let at = 0, size = batchSize(table) * 4; at < rows.length; at += size) {
    await checkpoint(step.job, 'Comparing tied rows', at / rows.length);
    const open = Array.from(rows.subarray(at, at + size), (row, i) => [row, leads[at + i] as number] as const).filter(
      ([, lead]) => !differing.has(lead),
    );
    const read = await readRows(step.files, cells, open.flat());
    for (const [i, [, lead]] of open.entries()) {
      if (read[2 * i]?.cells.some((cell, c) => cell !== read[2 * i + 1]?.cells[c])) differing.add(lead);
    }
  }
  return differing.size;
}

function tableWriter({ remote }: Step, table: Table, into: string) {
  if (remote && table.remote) return remote.tableWriter(table.remote.query, into);
  throw new Refusal('settings', 'A new table can only be written where the target is a query that runs on its server.');
}

export const deleteMultipleKeys = defineOperation({
  id: 'delete-multiple-keys',
  title: 'Delete Multiple Keys',
  summary: 'Keep one row for each key, chosen by a sort criterion.',
  remoteQueries: () => [],
  settings: keyFields.extend({
    sort: z.string().optional(),
    /** On a server, a new table for the rows that stay. */
    into: z.string().optional(),
  }),
  ignoring: ignoringInKeys,
  reads: (settings) => {
    const use = keyReads(settings);
    return withReview(settings, {
      target: {
        ...use,
        formulas: nonBlank(settings.sort),
        allFields: use.allFields || nonBlank(settings.sort).length === 0,
      },
    });
  },
  async run(settings, step) {
    const { target, into } = settings;
    const order: Order = async (scope, side) =>
      settings.sort?.trim()
        ? scope.sortTerms(settings.sort, side)
        : scope.fieldOrder(step.datasets.definedOrder(target), side, !!settings.keys?.length);
    const { table, rowsIn, about, notes, without, ...repeated } = await findRepeated(step, settings, order);
    const ties = await countDifferingTies(step, table, repeated.list);
    const {
      found: deleted,
      figures,
      worth,
      detail,
      ...reviewed
    } = await review(step, settings, { ...DELETED_ROWS, ...about, labels: ['deleted', 'deleted'] }, repeated);
    const [result, rowsOut] = [await without(), rowsIn - deleted.count];
    step.datasets.replace(target, result, { loses: table.ownedKeys && deleted.count ? 'rows' : undefined });
    const verdict = deleted.count
      ? `Deleted ${count(deleted.count)} of ${plural(rowsIn, 'row')} from ${target} (${plural(deleted.keyCount, 'repeated key')})${worth}; ${count(rowsOut)} ${rowsOut === 1 ? 'stays' : 'stay'}.`
      : `No key repeats in ${target}, so its ${plural(rowsIn, 'row stays', 'rows stay')}${worth}.`;
    const tieNote = `For ${plural(ties, 'key')}, rows that differ were tied on the sort criterion, and ${step.remote ? 'the first by all fields' : 'the earlier row'} was kept.`;
    return {
      status: 'success',
      messages: [
        verdict + detail,
        ...(step.remote ? [`The tables that were read on ${step.remote.engine} are unchanged.`] : []),
        ...(ties ? [tieNote] : []),
        ...reviewed.notes,
        ...notes,
      ],
      counts: { rowsIn, rowsOut, deletedRows: deleted.count, repeatedKeys: deleted.keyCount, tiedKeys: ties },
      ...figures,
      anomalies: [deleted],
      write: into?.trim()
        ? { run: tableWriter(step, result, into), done: `The rows that stay were written to ${into}.` }
        : undefined,
    };
  },
});
