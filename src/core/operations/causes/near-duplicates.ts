import type { Value } from '../../base/engine';
import { checkpoint } from '../../base/job';
import { count } from '../../base/words';
import { causeOf, type Difference, type Hint, type Search } from '../../findings/hints';
import { usableHashes } from '../../planner/repeats';
import type { Scope } from '../../query/scope';
import type { Step } from '../../steps/step';
import { combineHashes, positionsSharingHash } from '../../tables/scan/key-hashes';
import { skeleton } from '../../values/loose-text';
import type { compareKeyFields } from '../matching/key-fields';
import { differencesOf } from './differences';
import { keyColumns, normalised, sidesOf } from './key-parts';

const MOST_KEYS = 1_000_000;
/** A key is compared with at most this many earlier ones that look like it. */
const MOST_ALIKE = 8;

/** Keys that differ from an earlier one only by a cause. `firsts` holds one row for each key. */
export async function findNearDuplicates(
  step: Step,
  firsts: Int32Array,
  compare: (scope: Scope) => ReturnType<typeof compareKeyFields>,
): Promise<Search> {
  const hints = new Map<number, Hint>();
  const parts = compare(step.scope());
  if (parts.every(({ as }) => as !== 'text')) return { hints, notes: [] };
  const usable = await usableHashes(step.services, step.scope().side('target').table, parts, step.job, true);
  const candidates = positionsSharingHash(combineHashes(usable, firsts)).map((at) => firsts[at] as number);
  const searched = candidates.subarray(0, MOST_KEYS);
  const hashOf = new Map(Array.from(combineHashes(usable, searched), (hash, at) => [searched[at] as number, hash]));

  const narrow = (await step.only({ target: searched })).scope();
  const [alike, columns, sides] = [narrow.side('target'), keyColumns(compare(narrow), 'target'), parts.map(sidesOf)];
  const differ = (a: Value[], b: Value[]) =>
    sides.map((side, at) => {
      const key = columns.keyAt[at] as number;
      if (a[key] === null || b[key] === null) return a[key] === b[key] ? [] : undefined;
      if (normalised(a[key]) === normalised(b[key])) return [];
      return skeleton(a[at] as string) ? differencesOf(normalised(a[at]), normalised(b[at]), side) : undefined;
    });
  const earlier = new Map<string, Value[][]>();
  for await (const rows of narrow.batches(
    `SELECT ${columns.sql}, ${alike.row} FROM ${alike.from()} ORDER BY ${alike.row}`,
  )) {
    for (const cells of rows) {
      const row = cells[columns.width] as number;
      const look = [
        hashOf.get(row),
        ...parts.map(({ as }, at) => as !== 'text' && cells[columns.keyAt[at] as number]),
      ].join();
      const group = earlier.get(look) ?? [];
      earlier.set(look, group);
      for (const other of group) {
        const differences = differ(cells, other) as Difference[][];
        if (!differences.every(Boolean) || differences.flat().length === 0) continue;
        const [nearest, nearestRow] = [other.slice(0, parts.length) as string[], other[columns.width] as number];
        hints.set(row, { cause: causeOf(differences), nearest, nearestRow, differences });
        break;
      }
      if (!hints.has(row) && group.length < MOST_ALIKE) group.push(cells);
    }
    await checkpoint(step.job, 'Looking for near duplicates');
  }
  const cut = `The search for near duplicates was cut short after ${count(MOST_KEYS)} keys that look alike.`;
  return { hints, notes: candidates.length > MOST_KEYS ? [cut] : [] };
}
