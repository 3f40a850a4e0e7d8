import type { Amounts } from '../values/money';

// Some rows of a table, grouped by key, with what is said of each.

export interface RowList extends Amounts {
  /** Ascending row numbers. */
  rows: Int32Array;
  /** The row that stands for each one's key: the row kept, or else the first found. */
  leads: Int32Array;
  /** Positions among the labels of whoever holds the list. */
  labels: Int32Array;
  /** Where rows of other tables belong with these: the number of each one's finding, which those share. */
  findings?: Int32Array;
}

/** The rows at the given positions of a list. */
export function rowsAt(list: RowList, positions: Int32Array): RowList {
  const pick = (column: Int32Array) => positions.map((at) => column[at] as number);
  const { amounts, currencies } = list;
  return {
    rows: pick(list.rows),
    leads: pick(list.leads),
    labels: pick(list.labels),
    findings: list.findings && pick(list.findings),
    amounts: amounts && Array.from(positions, (at) => amounts[at] as bigint),
    currencies: currencies && Array.from(positions, (at) => currencies[at] as string),
  };
}

export const pickRows = (list: RowList, keep: (at: number) => boolean): RowList =>
  rowsAt(list, list.rows.map((_, at) => at).filter(keep));

export function countDistinct(rows: Int32Array, rowCount: number): number {
  const seen = new Uint8Array(rowCount);
  let distinct = 0;
  for (const row of rows) {
    distinct += 1 - (seen[row] as number);
    seen[row] = 1;
  }
  return distinct;
}

/** For each key, the positions of its rows in the list. The commonest key comes first. */
export function groupByKey({ leads }: RowList): [first: number, ...others: number[]][] {
  const groups = new Map<number, [number, ...number[]]>();
  for (let at = 0; at < leads.length; at++) {
    const group = groups.get(leads[at] as number);
    if (group) group.push(at);
    else groups.set(leads[at] as number, [at]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}
