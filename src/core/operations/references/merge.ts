import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { count, list, plural, quoted } from '../../base/words';
import { cellCopier, commonFormat } from '../../query/common-format';
import type { DatasetSql } from '../../query/dataset-sql';
import type { Step } from '../../steps/step';
import type { Use } from '../../steps/use';
import type { Cell } from '../../tables/body';
import { rewriteTable, type Written } from '../../tables/rewrite';
import { type Row, readRows, rowsWhere, streamRows } from '../../tables/rows';
import { type Field, findField, type NewField, numberedRows, only, type Table, userFields } from '../../tables/table';
import { datasetName } from '../definition/operation';
import { expectedKinds, fieldPair, rememberComparisons } from '../matching/matching-fields';
import {
  checkSameKey,
  checkUnique,
  compareBusinessKey,
  EMPTY_KEY,
  findPartners,
  inheritOptions,
  NO_PARTNER,
} from './business-key';
import {
  ADDED,
  BY_FILE,
  BY_HAND,
  NO_RUN,
  PLACEHOLDER,
  RETIRED,
  STATE_HEADING,
  STATES,
  systemColumns,
  UPDATED,
} from './records';
import { keysForNewRecords } from './surrogate-keys';

export const mergeSettings = z.strictObject({
  target: datasetName,
  source: datasetName,
  match: z.array(fieldPair),
  /** If set, only placeholders are filled. Any other row that would add or change a record is reported, not loaded. */
  openKeysOnly: z.boolean().optional(),
});
type Settings = z.infer<typeof mergeSettings>;

export const mergeReads = ({ target, source, match }: Settings): Record<string, Use> => ({
  target: { dataset: target, fields: match.map((pair) => pair.target).filter(Boolean), allFields: true },
  source: {
    dataset: source,
    fields: match.map((pair) => pair.source).filter(Boolean),
    allFields: true,
    ifPresent: () => [],
    expected: expectedKinds(match, 'source'),
  },
});

/**
 * - `some`: the source has some records, and the others stay as they are.
 * - `full`: it has all of them, so those that it lacks are retired, and its new fields are added.
 * - `refresh`: the same, but records that came by Load Records stay.
 */
type Extent = 'some' | 'full' | 'refresh';

/** Whether a field is the column of record states that Tieout adds to an export, which must not be loaded as data. */
const isState = (source: DatasetSql, { name }: Field) =>
  name === STATE_HEADING && !!source.firstCells.get(name)?.every((cell) => STATES.includes(cell ?? ''));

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
        (field) => !sourceKeyFields.includes(field) && !findField(target.table, field.name) && !isState(source, field),
      );
      const moves = userFields(target.table).flatMap((field) => {
        const part = keyFields.indexOf(field);
        const from = sourceKeyFields[part] ?? findField(source.table, field.name);
        if (!from || from.role) return [];
        const holder = { side: source, field: from };
        const { notation, convention } = commonFormat(
          pairs[part]?.as === 'text' ? [] : [{ side: target, field }, holder],
        );
        return [
          { column: target.table.fields.indexOf(field), isKey: part >= 0, convention, ...cellCopier(holder, notation) },
        ];
      });
      const newFields = full ? unmapped : [];
      for (const [at, field] of newFields.entries())
        moves.push({
          column: target.table.fields.length + at,
          isKey: false,
          convention: commonFormat([{ side: source, field }]).convention,
          ...cellCopier({ side: source, field }, undefined),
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

/** Merges the source's records into the target by business key, and returns the new table. */
export async function mergeRecords(step: Step, settings: Settings, extent: Extent) {
  const full = extent !== 'some';
  const { files, job, datasets } = step;
  const [table, incoming] = [datasets.table(settings.target), datasets.table(settings.source)];
  const { pairs, partners, moves, newFields, onlyKeys, leftOut } = await matchRecords(step, settings, full);
  await checkAllKeyed(step, settings.source, incoming, partners);
  const arrivals = new Int32Array(numberedRows(table)).fill(NO_PARTNER);
  for (const [row, partner] of partners.entries()) if (partner >= 0) arrivals[partner] = row;

  const columns = systemColumns(
    table,
    newFields.map(({ name, format, declared, storedNumbers }): NewField => ({ name, format, declared, storedNumbers })),
  );
  const run = String(datasets.run);
  const counts = { filledRecords: 0, updatedRecords: 0, addedRecords: 0, unchangedRecords: 0, retiredRecords: 0 };
  const take = (record: Written, { cells, line, origin }: Row) => {
    for (const { column, cell } of moves)
      record.cells[column] = cell(cells) ?? (settings.openKeysOnly ? (record.cells[column] ?? null) : null);
    return Object.assign(record, { line, file: incoming.origins[origin] });
  };
  const hasContent = (arrival: Row) =>
    onlyKeys || moves.some((move) => !move.isKey && move.cell(arrival.cells) !== null);
  /** Source rows that `openKeysOnly` passes over. */
  const refused: number[] = [];

  const update = (record: Written, arrival: Row | undefined): keyof typeof counts | undefined => {
    const { cells } = record;
    const mark = cells[columns.mark] ?? null;
    if (!arrival) {
      // Records stored in format 1 have no `cameBy`, so it is inferred from the name of the file that the row came
      // from.
      const cameBy = cells[columns.cameBy] ?? (incoming.origins.includes(record.file ?? '') ? BY_FILE : BY_HAND);
      if (!full || mark !== null || (extent === 'refresh' && cameBy === BY_HAND)) return undefined;
      cells[columns.mark] = RETIRED;
      return 'retiredRecords';
    }
    if (full && mark !== PLACEHOLDER) cells[columns.cameBy] = BY_FILE;
    if (!hasContent(arrival) && !(full && mark === RETIRED)) return 'unchangedRecords';
    // A cell that holds the name of the incoming file differs every month, so it does not count as a change.
    const isChange = (cell: Cell, column: number) =>
      cell !== (cells[column] ?? null) && cell !== incoming.origins[arrival.origin];
    const differs = mark !== null || moves.some(({ cell, column }) => isChange(cell(arrival.cells), column));
    if (settings.openKeysOnly && mark !== PLACEHOLDER) {
      if (differs) refused.push(arrival.number);
      return 'unchangedRecords';
    }
    if (hasContent(arrival)) take(record, arrival);
    if (mark !== null) cells[columns.cameBy] = full ? BY_FILE : BY_HAND;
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
      if (!outcome || outcome === 'unchangedRecords') continue;
      // A record stays marked as added, not updated, until a run has reported it.
      const isUnreported = [run, NO_RUN].includes(record.cells[columns.changedIn] ?? '');
      if (!isUnreported || !record.cells[columns.change]) record.cells[columns.change] = UPDATED;
      record.cells[columns.changedIn] = run;
    }
  };

  const unknown = rowsWhere(partners, (partner) => partner === NO_PARTNER);
  const newRows = settings.openKeysOnly ? new Int32Array() : unknown;
  for await (const rows of settings.openKeysOnly ? streamRows(files, incoming, job, 'Reading records', unknown) : [])
    for (const row of rows.filter(hasContent)) refused.push(row.number);
  const { keys, renumbered } = await keysForNewRecords(step, settings.target, incoming, newRows);
  async function* added() {
    for await (const rows of streamRows(files, incoming, job, 'Adding records', newRows)) {
      yield rows.map((row) => {
        const cells: Cell[] = [];
        Object.assign(cells, {
          [columns.changedIn]: run,
          [columns.change]: ADDED,
          [columns.cameBy]: full ? BY_FILE : BY_HAND,
        });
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
    refused: Int32Array.from(refused).sort(),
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
