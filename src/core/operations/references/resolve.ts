import { z } from 'zod';
import { findRows } from '../../planner/row-questions';
import { cellCopier, commonFormat } from '../../query/common-format';
import type { DatasetSql } from '../../query/dataset-sql';
import { allOf } from '../../sql/quoting';
import type { Step } from '../../steps/step';
import type { Use } from '../../steps/use';
import type { Cell } from '../../tables/body';
import { rewriteTable, type Written } from '../../tables/rewrite';
import type { RowList } from '../../tables/row-list';
import { readRows, rowsWhere } from '../../tables/rows';
import { type Field, numberedRows, only, requireField, type Table } from '../../tables/table';
import type { Format } from '../../values/formats';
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
import { ADDED, BY_FILE, NO_RUN, PLACEHOLDER, RETIRED, systemColumns } from './records';
import { surrogateKeys } from './surrogate-keys';

export const reference = z.strictObject({
  source: datasetName,
  match: z.array(fieldPair),
  /** The target's field for the surrogate key. */
  as: z.string().optional(),
  /** A field of the source to use as its surrogate key, in place of a new one. */
  surrogateKey: z.string().optional(),
});
export type Reference = z.infer<typeof reference>;

export const referenceReads = (
  target: string,
  { source, match, surrogateKey }: Reference,
): Record<'target' | 'source', Use> => ({
  target: {
    dataset: target,
    fields: match.map((pair) => pair.target).filter(Boolean),
    expected: expectedKinds(match, 'target'),
    asks: 'row-by-row',
  },
  source: { dataset: source, fields: [...match.map((pair) => pair.source), surrogateKey ?? ''].filter(Boolean) },
});

export const WAITING_LABELS = [PLACEHOLDER, 'empty key', 'retired record'];

export interface Resolved {
  /** Each fact's surrogate key, by row number. Empty where it has none. */
  keyOf(row: number): string;
  /** Facts that point at a placeholder or a retired record, or have an empty key. Labelled from `WAITING_LABELS`. */
  waiting: RowList;
  placeholdersAdded: number;
  /** The placeholders that facts point at. */
  open: { record: string; key: Cell[]; facts: number }[];
  notes: string[];
  remembered: Reference;
}

/** The format to fix for a business key's field, so that adding placeholders cannot change its type. */
function typeToKeep(source: DatasetSql, field: Field): Format | undefined {
  const { type, filled } = source.profile(field);
  return filled === 0
    ? undefined
    : type === 'text'
      ? source.profile(field).notation
        ? undefined
        : 'text'
      : source.notation(field)?.format;
}

/**
 * Fixes the formats of the business key's fields. Otherwise a placeholder such as `tbc` would turn a field of numbers
 * into text, and change which facts match.
 */
const withKeyTypes = (table: Table, types: Map<string, Format | undefined>): Table => ({
  ...table,
  fields: table.fields.map((field) => {
    const declared = field.role || field.declared || field.format ? undefined : types.get(field.name);
    return declared ? { ...field, declared, strict: true } : field;
  }),
});

function matchFacts(step: Step, settings: Reference) {
  return step.settle(
    async (scope) => {
      const [target, source] = [scope.side('target'), scope.side('source')];
      const match = inheritOptions(settings.match, source.table, 'source');
      const pairs = await compareBusinessKey(scope, target, source, match);
      const [keys, sourceKeys] = [pairs.map((pair) => pair.target), pairs.map((pair) => pair.source)];
      const sourceFields = match.map((pair) => source.field(pair.source));
      checkSameKey(source, sourceFields);
      await checkUnique(
        step.files,
        scope,
        source,
        sourceFields,
        sourceKeys,
        `Put Delete Multiple Keys on ${source.dataset} before this operation.`,
      );

      // A placeholder in the target is not resolved as a fact: its other fields are unknown, rather than empty.
      const isFact = `${target.mark()} IS DISTINCT FROM '${PLACEHOLDER}'`;
      const partners = await findPartners(scope, target, keys, source, sourceKeys, isFact);
      const { rows, leads } = partners.includes(NO_PARTNER)
        ? await findRows(scope, target, {
            unmatched: { source, pairs },
            where: allOf([isFact, ...keys.map((key) => `${key} IS NOT NULL`)]),
            key: keys,
          })
        : { rows: new Int32Array(), leads: new Int32Array() };
      const copiers = match.map((pair, at) => {
        const from = { side: target, field: target.field(pair.target) };
        const byValue = pairs[at]?.as !== 'text';
        const { notation, convention } = commonFormat(
          byValue ? [{ side: source, field: source.field(pair.source) }, from] : [],
        );
        return { ...cellCopier(from, notation), convention };
      });
      return {
        pairs,
        match,
        sourceFields,
        partners,
        rows,
        leads,
        copiers,
        keyTypes: new Map(sourceFields.map((field) => [field.name, typeToKeep(source, field)])),
      };
    },
    ({ partners, copiers }) => [partners, copiers.map(({ change }) => change)],
  );
}

/** Gives the source its surrogate keys and a placeholder for each key that it lacks, and finds each fact's record. */
export async function resolveReference(
  step: Step,
  target: string,
  settings: Reference,
  skipEmptyKeys: boolean,
): Promise<Resolved> {
  const { files, job, datasets } = step;
  const inherited = inheritOptions(settings.match, datasets.table(settings.source, 'source'), 'source');
  await step.load(referenceReads(target, { ...settings, match: inherited }));
  job.report({ label: `Looking up ${settings.source}` });
  const {
    pairs,
    match,
    sourceFields,
    partners,
    rows: unmatched,
    leads,
    copiers,
    keyTypes,
  } = await matchFacts(step, settings);
  const businessKey = rememberComparisons(match, pairs).map(({ ignore, compare }, at) => ({
    field: sourceFields[at]?.name as string,
    ignore,
    compare,
  }));
  const { table, newField, states, nextKey } = await surrogateKeys(
    step,
    settings.source,
    businessKey,
    settings.surrogateKey,
  );

  const firstFacts = Int32Array.from(new Set(leads)).sort();
  const firstNew = numberedRows(table);
  const placeholderOf = new Map(Array.from(firstFacts, (lead, at) => [lead, firstNew + at]));
  for (let at = 0; at < unmatched.length; at++)
    partners[unmatched[at] as number] = placeholderOf.get(leads[at] as number) as number;

  const columns = systemColumns(table, newField ? [newField] : []);
  const keyColumns = businessKey.map(({ field }) => table.fields.indexOf(requireField(table, settings.source, field)));
  const run = String(datasets.run);
  const placeholders = (await readRows(files, datasets.table(target), firstFacts)).map((fact, at): Written => {
    const cells: Cell[] = [];
    const key = nextKey();
    for (const [part, column] of keyColumns.entries()) cells[column] = copiers[part]?.cell(fact.cells) ?? null;
    Object.assign(cells, { [columns.key]: key, [columns.mark]: PLACEHOLDER, [columns.changedIn]: run });
    states.push({ row: firstNew + at, key, mark: PLACEHOLDER, changedIn: run, filledIn: null });
    return { cells };
  });
  const byRow: (typeof states)[number][] = [];
  for (const state of states) byRow[state.row] = state;

  const newlyKeyed = !datasets.table(settings.source).ownedKeys;
  const isUnseen = (changedIn: Cell | undefined) => changedIn === null || changedIn === NO_RUN;
  if (placeholders.length > 0 || newlyKeyed || states.some(({ changedIn }) => isUnseen(changedIn))) {
    const edit = (rows: (Written & { number: number })[]) => {
      for (const { number, cells } of rows) {
        cells[columns.key] = byRow[number]?.key ?? null;
        if (newlyKeyed)
          Object.assign(cells, { [columns.change]: ADDED, [columns.cameBy]: cells[columns.cameBy] ?? BY_FILE });
        if (isUnseen(byRow[number]?.changedIn)) cells[columns.changedIn] = run;
        if (cells[columns.filledIn] === NO_RUN) cells[columns.filledIn] = run;
      }
    };
    const conventions = new Map(keyColumns.map((column, part) => [column, copiers[part]?.convention]));
    datasets.replace(
      settings.source,
      await rewriteTable(
        files,
        withKeyTypes(table, keyTypes),
        { fields: columns.fields, conventions, edit, added: [placeholders] },
        job,
      ),
    );
  }

  // Flat copies, as these are looked up once for every fact.
  const keys = Array.from(byRow, (state) => state?.key ?? '');
  const isMarked = Uint8Array.from(byRow, (state) => Number(!!state?.mark));
  const rows = rowsWhere(partners, (partner) =>
    partner === EMPTY_KEY ? !skipEmptyKeys : partner >= 0 && isMarked[partner] === 1,
  );
  const groups = new Map<number, { lead: number; facts: number }>();
  const waitingLeads = rows.map((row) => {
    const group = groups.get(partners[row] as number) ?? { lead: row, facts: 0 };
    groups.set(partners[row] as number, group);
    group.facts++;
    return group.lead;
  });
  const labels = rows.map((row) =>
    partners[row] === EMPTY_KEY ? 1 : byRow[partners[row] as number]?.mark === RETIRED ? 2 : 0,
  );
  const openRows = [...groups.keys()].filter((partner) => byRow[partner]?.mark === PLACEHOLDER);
  const records = datasets.table(settings.source);
  const openKeys = await readRows(
    files,
    only(
      records,
      businessKey.map(({ field }) => requireField(records, settings.source, field)),
    ),
    openRows,
  );
  return {
    keyOf: (row) => ((partners[row] as number) >= 0 ? (keys[partners[row] as number] as string) : ''),
    waiting: { rows, leads: waitingLeads, labels },
    placeholdersAdded: placeholders.length,
    open: openKeys.map(({ number, cells }) => ({
      record: byRow[number]?.key ?? '',
      key: cells,
      facts: groups.get(number)?.facts ?? 0,
    })),
    notes: pairs.flatMap((pair) => pair.notes),
    remembered: { ...settings, match: rememberComparisons(settings.match, pairs) },
  };
}
