import type { Files } from '../base/store';
import { freeName, looseName } from '../base/words';
import type { Cell } from '../tables/body';
import { groupByKey, type RowList } from '../tables/row-list';
import { readRows } from '../tables/rows';
import { type Field, findField, only, shownFields } from '../tables/table';
import { abs, amountText, currencyWords, net, Totals } from '../values/money';
import type { Anomalies } from './anomalies';
import { type Cause, type Explanation, type Hint, hintAt, nearestHeading } from './hints';

/**
 * A cell of a sheet. A user's cells are always text, and only our own columns, such as lines and counts, are numbers.
 */
export type Entry = Cell | number;

/** A table of results that can be read a range at a time. Screens and every report format are fed by these. */
export interface Sheet {
  /** Columns that we add, such as `Line`. */
  about: string[];
  fields: string[];
  /** Positions of our columns that hold exact decimals as text. */
  decimals?: number[];
  length: number;
  read(from: number, to: number): Promise<Entry[][]>;
  /**
   * A faster `read` for text output. A row that needs no quotes comes as one joined line, and any other as its cells.
   */
  readLines?(from: number, to: number, separator: string): Promise<(string | Entry[])[]>;
}

/** A sheet's headings. If one of our columns, such as `Line`, has the name of a user's field, ours gets a number. */
export const headings = ({ about, fields }: Pick<Sheet, 'about' | 'fields'>): string[] => [
  ...about.map((name) =>
    freeName(name, (candidate) => fields.some((field) => looseName(field) === looseName(candidate))),
  ),
  ...fields,
];

export const keyFieldsOf = ({ table, keyFields }: Anomalies): Field[] =>
  keyFields.flatMap((name) => findField(table, name) ?? []);

/** Our columns for a key's cause and the key that it nearly matches. Without an explanation there are none. */
function hintColumns(explanation: Explanation | undefined) {
  const { parts = [], hints = new Map<number, Hint>() } = explanation ?? {};
  const near = [...hints.values()].some(({ nearest }) => nearest) ? [...new Set(parts)] : [];
  const cause = ({ cause, absentParts }: Hint) =>
    absentParts ? `${cause}: ${absentParts.map((part) => parts[part]).join(', ')}` : cause;
  return {
    about: explanation ? ['Cause', ...near.map((part) => nearestHeading(part, near))] : [],
    cells: (hint: Hint | undefined): Entry[] =>
      explanation
        ? [hint ? cause(hint) : null, ...near.map((part) => hint?.nearest?.[parts.indexOf(part)] ?? null)]
        : [],
  };
}

/**
 * A sheet of every anomaly, with its file, its line and all its fields. Where `isShown` is false for a key's first row
 * (its lead), the columns that point to that row are left empty.
 */
export function anomalySheet(
  files: Files,
  found: Anomalies,
  list: RowList,
  causes?: Explanation,
  isShown = (_lead: number) => true,
): Sheet {
  const table = only(found.table, shownFields(found.table));
  const lead = found.leadHeading ? [`${found.leadHeading} line`] : [];
  const leadFile = lead.length && table.origins.length > 1 ? [`${found.leadHeading} file`] : [];
  const numbered = found.findingHeading ? [found.findingHeading] : [];
  const hinted = hintColumns(causes);
  return {
    about: ['Finding', 'Input file', 'Line', ...lead, ...leadFile, ...numbered, ...hinted.about],
    fields: table.fields.map(({ name }) => name),
    length: list.rows.length,
    async read(from, to) {
      const rows = await readRows(files, table, list.rows.subarray(from, to));
      const allLeads = lead.length ? await readRows(files, only(table, []), list.leads.subarray(from, to)) : [];
      const leads = allLeads.map((row) => (isShown(row.number) ? row : undefined));
      return rows.map(({ origin, line, cells }, at) => [
        found.labels[list.labels[from + at] as number] ?? '',
        (line && table.origins[origin]) || null,
        line || null,
        ...lead.map(() => leads[at]?.line || null),
        ...leadFile.map(() => table.origins[leads[at]?.origin ?? -1] ?? null),
        ...numbered.map(() => (list.findings?.[from + at] as number) + 1),
        ...hinted.cells(causes && hintAt(causes, found, list, from + at)),
        ...cells,
      ]);
    },
  };
}

/** The columns that hold totals of some anomalies: none without an amount, and one for each of several currencies. */
export function totalColumns({ amounts }: Anomalies) {
  const names = amounts?.currency?.names ?? [];
  const several = names.length > 1;
  const currencies = several ? names : amounts ? [names[0] ?? ''] : [];
  return {
    /** To follow the word `Total`. */
    suffixes: currencies.map((currency) => (several ? ` ${currencyWords(currency)}` : '')),
    cells: (totals: Totals): Cell[] =>
      currencies.map((currency) =>
        several && !totals.has(currency) ? null : amountText(net(totals.get(currency)), amounts?.places ?? 0),
      ),
  };
}

function largestFirst(list: RowList, groups: ReturnType<typeof groupByKey>) {
  const largest = (group: number[]) =>
    [...Totals.of(list, group).values()].reduce((most, sum) => (abs(net(sum)) > most ? abs(net(sum)) : most), 0n);
  return groups
    .map((group) => ({ group, amount: largest(group) }))
    .sort((a, b) => Number(b.amount - a.amount))
    .map(({ group }) => group);
}

/** Each distinct key, with how many of the anomalies have it and their total. The commonest or largest comes first. */
export function keySheet(files: Files, found: Anomalies, list: RowList, causes?: Explanation, byAmount = false): Sheet {
  const table = only(found.table, keyFieldsOf(found));
  const groups = byAmount ? largestFirst(list, groupByKey(list)) : groupByKey(list);
  const hinted = hintColumns(causes);
  const totals = totalColumns(found);
  return {
    about: ['Rows', ...totals.suffixes.map((suffix) => `Total${suffix}`), 'Finding', 'First line', ...hinted.about],
    fields: table.fields.map(({ name }) => name),
    decimals: totals.suffixes.map((_, at) => at + 1),
    length: groups.length,
    async read(from, to) {
      const wanted = groups.slice(from, to);
      const rows = await readRows(
        files,
        table,
        wanted.map(([at]) => list.rows[at] as number),
      );
      return wanted.map((group, i) => [
        group.length,
        ...totals.cells(Totals.of(list, found.amounts ? group : [])),
        found.labels[list.labels[group[0]] as number] ?? '',
        rows[i]?.line || null,
        ...hinted.cells(causes && hintAt(causes, found, list, group[0])),
        ...(rows[i]?.cells ?? []),
      ]);
    },
  };
}

/** Keys that differ from an earlier one only by a cause. */
export function nearDuplicateSheet(files: Files, found: Anomalies, explanation: Explanation, cause?: Cause): Sheet {
  const table = only(found.table, keyFieldsOf(found));
  const hints = [...explanation.hints].filter(([, hint]) => !cause || hint.cause === cause);
  const hinted = hintColumns(explanation);
  return {
    about: ['Line', 'Like line', ...hinted.about],
    fields: table.fields.map(({ name }) => name),
    length: hints.length,
    async read(from, to) {
      const wanted = hints.slice(from, to);
      const rows = await readRows(
        files,
        table,
        wanted.flatMap(([row, { nearestRow }]) => [row, nearestRow as number]),
      );
      return wanted.map(([, hint], at) => [
        rows[2 * at]?.line ?? null,
        rows[2 * at + 1]?.line ?? null,
        ...hinted.cells(hint),
        ...(rows[2 * at]?.cells ?? []),
      ]);
    },
  };
}

/** A sheet that lists, for each key, the row that is kept (its lead), followed by the rows that are deleted. */
export function groupSheet(files: Files, found: Anomalies, { rows, leads }: RowList): Sheet {
  const table = only(found.table, shownFields(found.table));
  const pairs = new BigInt64Array(rows.length + found.keyCount);
  const seen = new Set<number>();
  let size = 0;
  // Sorted as (lead, row + 1), with 0 for the lead itself.
  for (const [at, lead] of leads.entries()) {
    pairs[size++] = (BigInt(lead) << 32n) + BigInt((rows[at] as number) + 1);
    if (!seen.has(lead)) pairs[size++] = BigInt(lead) << 32n;
    seen.add(lead);
  }
  pairs.sort();
  return {
    about: ['Outcome', 'Line'],
    fields: table.fields.map(({ name }) => name),
    length: size,
    async read(from, to) {
      const wanted = Array.from(pairs.subarray(from, to), (pair) => ({
        lead: Number(pair >> 32n),
        row: Number(pair & 0xffffffffn) - 1,
      }));
      const read = await readRows(
        files,
        table,
        wanted.map(({ lead, row }) => (row < 0 ? lead : row)),
      );
      return read.map(({ line, cells }, at) => [wanted[at]?.row === -1 ? 'stays' : 'goes', line || null, ...cells]);
    },
  };
}
