import type { Value } from '../engine';
import { checkpoint } from '../job';
import type { ComparedPair } from '../matching/matching-fields';
import type { Scope } from '../runs/scope';
import type { Side } from '../runs/side';
import type { Step } from '../runs/step';
import { count } from '../words';
import { causeOf, type Difference, type Hint, type Search } from './causes';
import { differencesOf, skeleton } from './differences';
import { keyColumns, normalised, sidesOf } from './key-parts';
import { datesIn, numbersIn } from './spelled-values';

const MOST_CELLS = 40_000_000;
const MOST_KEYS = 500_000;
/** A key is held against this many earlier ones that look like it. */
const MOST_ALIKE = 8;

/** The same for texts that may differ only by a cause. */
function look(text: string, format: string | undefined): string {
  const bare = skeleton(text);
  if (bare.length === text.length) return bare;
  const trimmed = text.trim();
  return (
    datesIn(trimmed, format)[0] ??
    (/[.,]\d*0$/.test(trimmed) && text.length < 40 ? skeleton(numbersIn(trimmed, format)[0] ?? text) : bare)
  );
}

/** Rows whose keys look like another's. Only a 52-bit hash of each key is held. */
async function rowsAlike({ job }: Step, scope: Scope, target: Side, parts: ComparedPair[], most: number) {
  const texts = parts.filter(({ as }) => as === 'text');
  const formats = texts.map((part) => sidesOf(part).formats[0]);
  const values = parts.filter(({ as }) => as !== 'text').map((part) => part.target);
  const [hashes, rows] = [new Float64Array(most), new Int32Array(most)];
  const sql = `SELECT ${texts.map(({ operands }) => operands[0].text).join(', ')}, (hash(${values.join(', ') || 0}) >> 33)::INTEGER, ${target.row}
    FROM ${target.from()} LIMIT ${most}`;
  let size = 0;
  for await (const batch of scope.batches(sql)) {
    for (const cells of batch) {
      let [high, low] = [cells[texts.length] as number, 0];
      for (let part = 0; part < texts.length; part++) {
        const text = cells[part] === null ? '' : look(normalised(cells[part]), formats[part]);
        for (let at = 0; at <= text.length; at++) {
          const code = at < text.length ? text.charCodeAt(at) : 0;
          high = Math.imul(high ^ code, 0x01000193);
          low = Math.imul(low ^ (low >>> 15) ^ code, 0x5bd1e995);
        }
      }
      hashes[size] = (high >>> 0) * 2 ** 20 + (low >>> 12);
      rows[size++] = cells[texts.length + 1] as number;
      if (size % 50_000 === 0) await checkpoint(job, 'Looking for near duplicates', size / most);
    }
  }
  const sorted = hashes.slice(0, size).sort();
  const shared = sorted.filter((hash, at) => hash === sorted[at - 1] && hash !== sorted[at - 2]).subarray(0, MOST_KEYS);
  const wanted = new Set(shared);
  const hashOf = new Map<number, number>();
  for (let at = 0; at < size && wanted.size > 0; at++)
    if (wanted.has(hashes[at] as number)) hashOf.set(rows[at] as number, hashes[at] as number);
  return { hashOf, complete: shared.length < MOST_KEYS };
}

/** Keys that differ from an earlier one only by a cause. The step's target should hold one row for each key. */
export async function findNearDuplicates(step: Step, compare: (scope: Scope) => ComparedPair[]): Promise<Search> {
  const hints = new Map<number, Hint>();
  const scope = step.scope();
  const [target, parts] = [scope.side('target'), compare(scope)];
  const textParts = parts.filter(({ as }) => as === 'text').length;
  if (textParts === 0) return { hints, notes: [] };
  const most = Math.min(target.table.rowCount, Math.floor(MOST_CELLS / textParts));
  const { hashOf, complete } = await rowsAlike(step, scope, target, parts, most);

  const narrow = (await step.only({ target: Int32Array.from(hashOf.keys()) })).scope();
  const [alike, columns, sides] = [narrow.side('target'), keyColumns(compare(narrow), 'target'), parts.map(sidesOf)];
  const differ = (a: Value[], b: Value[]) =>
    sides.map((side, at) => {
      const key = columns.keyAt[at] as number;
      if (a[key] === null || b[key] === null) return a[key] === b[key] ? [] : undefined;
      if (normalised(a[key]) === normalised(b[key])) return [];
      return skeleton(a[at] as string) ? differencesOf(normalised(a[at]), normalised(b[at]), side) : undefined;
    });
  const earlier = new Map<number, Value[][]>();
  for await (const rows of narrow.batches(
    `SELECT ${columns.sql}, ${alike.row} FROM ${alike.from()} ORDER BY ${alike.row}`,
  )) {
    for (const cells of rows) {
      const row = cells[columns.width] as number;
      const group = earlier.get(hashOf.get(row) as number) ?? [];
      earlier.set(hashOf.get(row) as number, group);
      for (const other of group) {
        const differences = differ(cells, other) as Difference[][];
        if (!differences.every(Boolean) || differences.flat().length === 0) continue;
        const [nearest, nearestRow] = [other.slice(0, parts.length) as string[], other[columns.width] as number];
        hints.set(row, { cause: causeOf(differences), nearest, nearestRow, differences });
        break;
      }
      if (!hints.has(row) && group.length < MOST_ALIKE) group.push(cells);
    }
  }
  const whole = complete && most === target.table.rowCount;
  const cut = `The search for near duplicates was cut short after ${count(complete ? most : MOST_KEYS)} keys.`;
  return { hints, notes: whole ? [] : [cut] };
}
