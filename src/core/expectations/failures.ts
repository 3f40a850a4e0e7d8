import { type Anomalies, saveAnomalies } from '../runs/anomalies';
import type { Files } from '../store';
import { readRows } from '../tables/rows';
import { type Cell, fieldNames, only, shownFields } from '../tables/table';
import type { Compared, Named } from './compare';
import type { Differences } from './differences';
import type { Expectation } from './settings';

/** This many are set side by side. After "Find all", the rest are listed for each side. */
const MOST_SHOWN = 200;

type Found = Pick<Compared, 'first' | 'second' | 'changed' | 'key'>;
type Kind = Differences['rows'][number]['kind'];

export function kindOf({ expect }: Expectation, { first, second }: Found, at: number): Kind {
  if ((first[at] as number) >= 0 && (second[at] ?? -1) >= 0) return 'changed';
  return expect.startsWith('set ') || (expect === 'sets match' && first[at] === -1) ? 'extra' : 'missing';
}

const changedColumns = ({ changed }: Found, at: number) => changed.flatMap((column, c) => (column[at] ? [c] : []));

/** The first `limit` differences: for the screen, as lines of a message, and for the report. */
export async function logFailures(files: Files, settings: Expectation, sides: Named[], found: Found, limit: number) {
  const logged = Math.min(limit, found.first.length);
  const shown = Math.min(logged, MOST_SHOWN);
  const fields = fieldNames((sides[0] as Named).table);
  const cells: (Cell[] | null)[][] = [];
  const anomalies: Anomalies[] = [];
  for (const [side, { name, table }] of sides.entries()) {
    const numbers = (side ? found.second : found.first).subarray(0, logged);
    const read = await readRows(
      files,
      only(table, shownFields(table)),
      numbers.subarray(0, shown).filter((row) => row >= 0),
    );
    cells.push(Array.from(numbers.subarray(0, shown), (row) => (row < 0 ? null : (read.shift()?.cells ?? null))));

    const labels = new Map<string, number>();
    const labelOf = new Map<number, number>();
    for (const [at, row] of numbers.entries()) {
      const kind = kindOf(settings, found, at);
      const label =
        kind === 'changed'
          ? `changed: ${changedColumns(found, at)
              .map((c) => fields[c])
              .join(', ')}`
          : kind;
      if (!labels.has(label)) labels.set(label, labels.size);
      if (row >= 0) labelOf.set(row, labels.get(label) as number);
    }
    if (labelOf.size === 0) continue;
    const rows = Int32Array.from(labelOf.keys()).sort();
    const about = {
      kind: 'different' as const,
      dataset: name,
      table,
      keyFields: found.key.map((c) => fieldNames(table)[c] as string),
      labels: [...labels.keys()],
    };
    anomalies.push(
      await saveAnomalies(files, about, { rows, leads: rows, labels: rows.map((row) => labelOf.get(row) as number) }),
    );
  }

  const rows = Array.from({ length: shown }, (_, at) => ({
    kind: kindOf(settings, found, at),
    cells: cells.map((side) => side[at] ?? null),
    changed: changedColumns(found, at),
  }));
  const differences: Differences = {
    sides: sides.map(({ name, table }) => ({ name, fields: fieldNames(table) })),
    count: logged,
    rows,
    mismatches: found.changed.map((column) => column.reduce((sum, flag) => sum + flag, 0)),
  };
  return { differences, anomalies };
}

/** Logged rows as text, for where there is no table to show them in. */
export const differenceLines = ({ sides, rows }: Differences): string[] =>
  rows.map(({ kind, cells: [first, second], changed }) => {
    const names = sides[first ? 0 : 1]?.fields ?? [];
    const text = (cell: Cell | undefined) => cell ?? 'NULL';
    return `${kind}: ${(first ?? second ?? []).map((cell, c) => `${names[c]} = ${text(cell)}${changed.includes(c) ? ` ≠ ${text(second?.[c])}` : ''}`).join(', ')}`;
  });
