import type { Anomalies, RowList } from '../runs/anomalies';
import type { Files } from '../store';
import { readRows } from '../tables/rows';
import { type Cell, type Field, findField, only, shownFields } from '../tables/table';
import { freeName, looseName } from '../words';

/** Numbers are ours: lines and counts. Users' cells are always text. */
export type Entry = Cell | number;

/** A table of results that can be read a range at a time. Screens and every report format are fed by these. */
export interface Sheet {
  /** Columns that we add, such as `Line`. */
  about: string[];
  fields: string[];
  length: number;
  read(from: number, to: number): Promise<Entry[][]>;
}

/** Users' fields keep their own names, so where one is called `Line`, ours gives way. */
export const headings = ({ about, fields }: Pick<Sheet, 'about' | 'fields'>): string[] => [
  ...about.map((name) =>
    freeName(name, (candidate) => fields.some((field) => looseName(field) === looseName(candidate))),
  ),
  ...fields,
];

/** Whether these anomalies are worth listing by key too. */
export const hasKeys = ({ kind }: Anomalies): boolean => kind === 'missing' || kind === 'repeated';

export const keyFieldsOf = ({ table, keyFields }: Anomalies): Field[] =>
  keyFields.flatMap((name) => findField(table, name) ?? []);

/** Every anomaly, with where it is and all its fields. */
export function anomalySheet(files: Files, found: Anomalies, list: RowList): Sheet {
  const table = only(found.table, shownFields(found.table));
  const lead = { missing: [], different: [], deleted: ['Kept line'], repeated: ['First line'] }[found.kind];
  const leadFile = lead.length && table.origins.length > 1 ? [lead[0]?.replace('line', 'file') as string] : [];
  return {
    about: ['Finding', 'Input file', 'Line', ...lead, ...leadFile],
    fields: table.fields.map(({ name }) => name),
    length: list.rows.length,
    async read(from, to) {
      const rows = await readRows(files, table, list.rows.subarray(from, to));
      const leads = lead.length ? await readRows(files, only(table, []), list.leads.subarray(from, to)) : [];
      return rows.map(({ origin, line, cells }, at) => [
        found.labels[list.labels[from + at] as number] ?? '',
        (line && table.origins[origin]) || null,
        line || null,
        ...lead.map(() => leads[at]?.line ?? null),
        ...leadFile.map(() => table.origins[leads[at]?.origin ?? 0] ?? null),
        ...cells,
      ]);
    },
  };
}

/** For each key, the position of its first row in the list and how many rows it has. The commonest key comes first. */
function groupByKey({ leads }: RowList): { at: number; rows: number }[] {
  const groups = new Map<number, { at: number; rows: number }>();
  for (let at = 0; at < leads.length; at++) {
    const group = groups.get(leads[at] as number);
    if (group) group.rows++;
    else groups.set(leads[at] as number, { at, rows: 1 });
  }
  return [...groups.values()].sort((a, b) => b.rows - a.rows);
}

/** Each distinct key, with how many of the anomalies have it. */
export function keySheet(files: Files, found: Anomalies, list: RowList): Sheet {
  const table = only(found.table, keyFieldsOf(found));
  const groups = groupByKey(list);
  return {
    about: ['Rows', 'Finding', 'First line'],
    fields: table.fields.map(({ name }) => name),
    length: groups.length,
    async read(from, to) {
      const wanted = groups.slice(from, to);
      const rows = await readRows(
        files,
        table,
        wanted.map(({ at }) => list.rows[at] as number),
      );
      return wanted.map(({ at, rows: count }, i) => [
        count,
        found.labels[list.labels[at] as number] ?? '',
        rows[i]?.line ?? null,
        ...(rows[i]?.cells ?? []),
      ]);
    },
  };
}

/** Deleted rows under the row that stays for their key. */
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
      return read.map(({ line, cells }, at) => [wanted[at]?.row === -1 ? 'stays' : 'goes', line, ...cells]);
    },
  };
}
