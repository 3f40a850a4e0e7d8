import { z } from 'zod';
import { fieldPair, rememberComparisons } from '../matching/matching-fields';
import { datasetName, type Use } from '../operations/operation';
import { Refusal } from '../problem';
import type { Step } from '../runs/step';
import { mover, receiving } from '../tables/moving';
import { rewriteTable, type Written } from '../tables/rewrite';
import { type Row, readRows, rowsWhere, streamRows } from '../tables/rows';
import type { NewField } from '../tables/stack';
import { type Cell, findField, only, type Table, userFields } from '../tables/table';
import { count, list, plural, quoted } from '../words';
import {
  checkSameKey,
  checkUnique,
  compareBusinessKey,
  EMPTY_KEY,
  findPartners,
  inheritOptions,
  NO_PARTNER,
} from './business-key';
import { PLACEHOLDER, RETIRED, systemColumns } from './records';
import { keysForNewRecords } from './surrogate-keys';

export const mergeSettings = z.strictObject({ target: datasetName, source: datasetName, match: z.array(fieldPair) });
type Settings = z.infer<typeof mergeSettings>;

export const mergeReads = ({ target, source, match }: Settings): Record<string, Use> => ({
  target: { dataset: target, fields: match.map((pair) => pair.target).filter(Boolean), allFields: true },
  source: { dataset: source, fields: match.map((pair) => pair.source).filter(Boolean), allFields: true },
});

function matchRecords(step: Step, settings: Settings, full: boolean) {
  return step.settle(
    async (scope) => {
      const [target, source] = [scope.side('target'), scope.side('source')];
      const match = inheritOptions(settings.match, target.table, 'target');
      const pairs = await compareBusinessKey(scope, target, source, match);
      const [keys, sourceKeys] = [pairs.map((pair) => pair.target), pairs.map((pair) => pair.source)];
      const [keyFields, sourceKeyFields] = [
        match.map((pair) => target.field(pair.target)),
        match.map((pair) => source.field(pair.source)),
      ];
      checkSameKey(target, keyFields);
      const advice = full
        ? 'Mend the file, or add it as a dataset of its own, then use Delete Multiple Keys and Load Records.'
        : `Put Delete Multiple Keys on ${source.dataset} before this operation.`;
      await checkUnique(step.files, scope, source, sourceKeyFields, sourceKeys, advice);
      await checkUnique(
        step.files,
        scope,
        target,
        keyFields,
        keys,
        `Put Delete Multiple Keys on ${target.dataset} before this operation.`,
      );
      const partners = await findPartners(scope, source, sourceKeys, target, keys);

      const unmapped = userFields(source.table).filter(
        (field) => !sourceKeyFields.includes(field) && !findField(target.table, field.name),
      );
      const moves = userFields(target.table).flatMap((field) => {
        const part = keyFields.indexOf(field);
        const from = sourceKeyFields[part] ?? findField(source.table, field.name);
        if (!from || from.role) return [];
        const holder = { side: source, field: from };
        const { reading, convention } = receiving(pairs[part]?.as === 'text' ? [] : [{ side: target, field }, holder]);
        return [
          { column: target.table.fields.indexOf(field), isKey: part >= 0, convention, ...mover(holder, reading) },
        ];
      });
      const newFields = full ? unmapped : [];
      for (const [at, field] of newFields.entries())
        moves.push({
          column: target.table.fields.length + at,
          isKey: false,
          convention: receiving([{ side: source, field }]).convention,
          ...mover({ side: source, field }, undefined),
        });
      const onlyKeys = userFields(target.table).length + newFields.length === new Set(keyFields).size;
      return { pairs, partners, moves, newFields, onlyKeys, leftOut: full ? [] : unmapped.map(({ name }) => name) };
    },
    ({ partners, moves }) => [partners, moves.map(({ change }) => change)],
  );
}

async function checkAllKeyed(step: Step, dataset: string, table: Table, partners: Int32Array): Promise<void> {
  const empty = rowsWhere(partners, (partner) => partner === EMPTY_KEY);
  if (empty.length === 0) return;
  const lines = (await readRows(step.files, only(table, []), empty.subarray(0, 8))).map(({ line }) => line);
  const message = `In ${dataset}, ${plural(empty.length, 'record has', 'records have')} an empty business key (${empty.length > 1 ? 'lines' : 'line'} ${list(lines, 8, empty.length)}). Every incoming record needs one.`;
  throw new Refusal('data', message, { place: { dataset, line: lines[0] } });
}

/**
 * Merges the source's records into the target by business key, and returns the new table. In a `full` load, records
 * that the source lacks are retired, and its new fields are added.
 */
export async function mergeRecords(step: Step, settings: Settings, full: boolean) {
  const { files, job, datasets } = step;
  const [table, incoming] = [datasets.table(settings.target), datasets.table(settings.source)];
  const { pairs, partners, moves, newFields, onlyKeys, leftOut } = await matchRecords(step, settings, full);
  await checkAllKeyed(step, settings.source, incoming, partners);
  const arrivals = new Int32Array(table.bodies[0].rowCount).fill(NO_PARTNER);
  for (const [row, partner] of partners.entries()) if (partner >= 0) arrivals[partner] = row;

  const columns = systemColumns(
    table,
    newFields.map(({ name, format, declared, storedNumbers }): NewField => ({ name, format, declared, storedNumbers })),
  );
  const run = String(datasets.run);
  const counts = { filledRecords: 0, updatedRecords: 0, addedRecords: 0, unchangedRecords: 0, retiredRecords: 0 };
  const take = (record: Written, { cells, line, origin }: Row) => {
    for (const move of moves) record.cells[move.column] = move.cell(cells);
    return Object.assign(record, { line, file: incoming.origins[origin] });
  };

  const update = (record: Written, arrival: Row | undefined): keyof typeof counts | undefined => {
    const { cells } = record;
    const mark = cells[columns.mark] ?? null;
    if (!arrival) {
      if (!full || mark !== null) return undefined;
      cells[columns.mark] = RETIRED;
      return 'retiredRecords';
    }
    const hasContent = onlyKeys || moves.some((move) => !move.isKey && move.cell(arrival.cells) !== null);
    if (!hasContent && !(full && mark === RETIRED)) return 'unchangedRecords';
    const differs = mark !== null || moves.some((move) => move.cell(arrival.cells) !== (cells[move.column] ?? null));
    if (hasContent) take(record, arrival);
    cells[columns.mark] = null;
    if (mark === PLACEHOLDER) cells[columns.filledIn] = run;
    return mark === PLACEHOLDER ? 'filledRecords' : differs ? 'updatedRecords' : 'unchangedRecords';
  };

  const edit = async (records: (Written & { number: number })[]) => {
    const read = await readRows(
      files,
      incoming,
      records.map(({ number }) => arrivals[number] as number).filter((row) => row >= 0),
    );
    let next = 0;
    for (const record of records) {
      const outcome = update(record, (arrivals[record.number] as number) >= 0 ? read[next++] : undefined);
      if (outcome) counts[outcome]++;
      if (outcome && outcome !== 'unchangedRecords') record.cells[columns.changedIn] = run;
    }
  };

  const newRows = rowsWhere(partners, (partner) => partner === NO_PARTNER);
  const { keys, renumbered } = await keysForNewRecords(step, settings.target, incoming, newRows);
  async function* added() {
    for await (const rows of streamRows(files, incoming, job, 'Adding records', newRows)) {
      yield rows.map((row) => {
        const cells: Cell[] = [];
        cells[columns.changedIn] = run;
        if (table.ownedKeys) cells[columns.key] = keys[counts.addedRecords] ?? null;
        counts.addedRecords++;
        return take({ cells }, row);
      });
    }
  }
  const conventions = new Map(moves.map(({ column, convention }) => [column, convention]));
  const result = await rewriteTable(files, table, { fields: columns.fields, conventions, edit, added: added() }, job);

  const notes = [
    leftOut.length ? `${settings.target} has no ${list(leftOut.map(quoted))}, so those cells were not loaded.` : [],
    renumbered
      ? `${plural(renumbered, 'new record')} came with a surrogate key that was empty or may have been used, and got another.`
      : [],
    ...pairs.map((pair) => pair.notes),
  ].flat();
  return {
    table: result,
    counts,
    notes,
    remembered: { ...settings, match: rememberComparisons(settings.match, pairs) },
  };
}

export function describeMerge(counts: Awaited<ReturnType<typeof mergeRecords>>['counts']): string {
  const { filledRecords, updatedRecords, addedRecords, unchangedRecords, retiredRecords } = counts;
  const parts = [
    `${plural(filledRecords, 'placeholder')} filled`,
    `${plural(updatedRecords, 'record')} updated`,
    `${count(addedRecords)} added`,
    `${count(unchangedRecords)} unchanged`,
  ];
  return list([...parts, ...(retiredRecords ? [`${count(retiredRecords)} retired`] : [])]);
}
