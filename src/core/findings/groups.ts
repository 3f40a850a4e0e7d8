// Findings whose members lie on several sides, such as a row and its changed twin, or a payment and three invoices.
// Each side's members are saved as that side's anomalies, so every sheet and report works on them as on any others.

import type { Files } from '../base/store';
import type { Cell } from '../tables/body';
import { readRows } from '../tables/rows';
import { fieldNames, only, shownFields } from '../tables/table';
import { amountText, grouped } from '../values/money';
import { type About, type Anomalies, type Groups, saveAnomalies } from './anomalies';
import type { Presentation } from './presentation';

export interface Finding {
  label: string;
  /** For each side, the numbers of its rows. */
  members: number[][];
  /** Positions of the fields in which the members differ. */
  marked?: number[];
  /** What it is worth, such as the difference between its sides, as a whole number of the last decimal place. */
  amount?: bigint;
}

export type FindingSide = Pick<About, 'dataset' | 'table' | 'keyFields'>;

/** This many findings are kept with their cells, to be shown side by side. */
const MOST_SHOWN = 200;

async function firstFindings(files: Files, sides: FindingSide[], findings: Finding[], places: number) {
  const cells: Cell[][][] = [];
  for (const [side, { table }] of sides.entries()) {
    const rows = await readRows(
      files,
      only(table, shownFields(table)),
      findings.flatMap(({ members }) => members[side] ?? []),
    );
    cells.push(rows.map((row) => row.cells).reverse());
  }
  return findings.map(({ label, members, marked = [], amount }) => ({
    label,
    members: members.flatMap((rows, side) => rows.map(() => ({ side, cells: cells[side]?.pop() ?? [] }))),
    marked,
    amount: amount === undefined ? undefined : amountText(amount, places),
  }));
}

/**
 * Saves findings as a set of anomalies for each side. The first set also has `groups`. `places` are those of the
 * amounts, and `markedCounts` says for each field how many findings mark it, which may count more than were saved.
 */
export async function saveFindings(
  files: Files,
  presentation: Presentation,
  sides: FindingSide[],
  findings: Finding[],
  { places = 0, markedCounts = [] as number[] } = {},
): Promise<Anomalies[]> {
  const names = sides.map(({ dataset, table }) => ({ name: dataset, fields: fieldNames(table) }));
  const labels = findings.map(({ label, marked = [], amount }) => {
    const fields = marked.map((at) => names[0]?.fields[at]).join(', ');
    return `${label}${fields && `: ${fields}`}${amount === undefined ? '' : ` (${grouped(amountText(amount, places))})`}`;
  });
  const sets: Anomalies[] = [];
  for (const [side, about] of sides.entries()) {
    const findingOf = new Map(
      findings.flatMap(({ members }, at) => (members[side] ?? []).map((row) => [row, at] as const)),
    );
    const rows = Int32Array.from(findingOf.keys()).sort();
    const numbers = rows.map((row) => findingOf.get(row) as number);
    const own = new Map<string, number>();
    const placeOf = (label: string) => own.get(label) ?? own.set(label, own.size).size - 1;
    const list = {
      rows,
      leads: numbers.map((at) => findings[at]?.members[side]?.[0] as number),
      labels: numbers.map((at) => placeOf(labels[at] as string)),
      findings: numbers,
    };
    sets.push(await saveAnomalies(files, { ...presentation, ...about, side, labels: [...own.keys()] }, list));
  }
  const first = await firstFindings(files, sides, findings.slice(0, MOST_SHOWN), places);
  const groups = { count: findings.length, sides: names, first, markedCounts };
  return sets.map((set, side) => (side ? set : { ...set, groups }));
}

/** The first findings as text, for where there is no table to show them in. */
export const findingLines = ({ sides, first }: Groups): string[] =>
  first.map(({ label, members: [lead, ...others], marked, amount }) => {
    const text = (cell: Cell | undefined) => cell ?? 'NULL';
    const cells = (lead?.cells ?? []).map((cell, at) => {
      const rivals = marked.includes(at) ? others.map(({ cells }) => ` ≠ ${text(cells[at])}`) : [];
      return `${sides[lead?.side ?? 0]?.fields[at]} = ${text(cell)}${rivals.join('')}`;
    });
    return `${label}${amount ? ` (${grouped(amount)})` : ''}: ${cells.join(', ')}`;
  });
