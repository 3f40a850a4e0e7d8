import { type ComparedPair, comparePairs, type FieldPair } from '../matching/matching-fields';
import { Refusal } from '../problem';
import type { Scope } from '../runs/scope';
import type { Side } from '../runs/side';
import { allOf } from '../sql/quoting';
import type { Files } from '../store';
import { readRows } from '../tables/rows';
import { type Field, findName, only, type Table } from '../tables/table';
import { list, plural, quoted } from '../words';
import { MOST_KEY_FIELDS } from './log-name';

const LISTED = 5;

/** The pairs, compared as the records' own key was first compared wherever they do not say. */
export function inheritOptions(pairs: FieldPair[], records: Table, side: 'target' | 'source'): FieldPair[] {
  return pairs.map((pair) => {
    const known = records.ownedKeys?.businessKey.find(({ field }) => findName([field], pair[side]) !== undefined);
    return { ...pair, ignore: pair.ignore ?? known?.ignore, compare: pair.compare ?? known?.compare };
  });
}

export async function compareBusinessKey(
  scope: Scope,
  target: Side,
  source: Side,
  pairs: FieldPair[],
): Promise<ComparedPair[]> {
  if (pairs.length === 0 || pairs.length > MOST_KEY_FIELDS) {
    const message = `A business key has 1 to ${MOST_KEY_FIELDS} fields, but the one between ${target.dataset} and ${source.dataset} has ${pairs.length || 'none'}.`;
    throw new Refusal('settings', message);
  }
  return comparePairs(scope, target, source, pairs);
}

/** Records that own surrogate keys are found by one business key only; another could not find their placeholders. */
export function checkSameKey({ table, dataset }: Side, fields: Field[]): void {
  const known = table.ownedKeys?.businessKey.map(({ field }) => field);
  if (!known || (known.length === new Set(fields).size && fields.every(({ name }) => known.includes(name)))) return;
  throw new Refusal(
    'settings',
    `The business key of ${dataset} is ${list(known.map(quoted))}, so it must be matched on exactly those fields.`,
  );
}

export async function checkUnique(
  files: Files,
  scope: Scope,
  side: Side,
  fields: Field[],
  keys: string[],
  advice: string,
): Promise<void> {
  const filled = allOf(keys.map((key) => `${key} IS NOT NULL`));
  const [rows = new Int32Array()] = await scope.integers(
    `SELECT min(${side.row}) FROM ${side.from()} WHERE ${filled} GROUP BY ${keys.join(', ')} HAVING count(*) > 1 ORDER BY 1`,
  );
  if (rows.length === 0) return;
  const shown = await readRows(files, only(side.table, fields), rows.subarray(0, LISTED));
  const named = list(
    shown.map(({ cells, line }) => `${quoted(cells.join(', '))} (line ${line})`),
    LISTED,
    rows.length,
  );
  throw new Refusal('data', `${side.dataset} repeats ${plural(rows.length, 'business key')}: ${named}. ${advice}`, {
    place: { dataset: side.dataset, line: shown[0]?.line },
    repeatedKey: fields.map(({ name }) => name),
  });
}

/** For each row number of `side`: its partner's row, `NO_PARTNER`, `EMPTY_KEY`, or `NOT_LOOKED_AT`. */
export const [NO_PARTNER, EMPTY_KEY] = [-1, -2];
const NOT_LOOKED_AT = -3;

export async function findPartners(
  scope: Scope,
  side: Side,
  keys: string[],
  other: Side,
  otherKeys: string[],
  where = 'true',
): Promise<Int32Array> {
  const filled = allOf(keys.map((key) => `${key} IS NOT NULL`));
  const [rows = [], partners = []] =
    await scope.integers(`SELECT ${side.row}, coalesce(${other.row}, if(${filled}, ${NO_PARTNER}, ${EMPTY_KEY}))
FROM ${side.from()}
LEFT JOIN ${other.from()} ON ${allOf(keys.map((key, at) => `${key} = ${otherKeys[at]}`))}
WHERE ${where}`);
  const byRow = new Int32Array(side.table.bodies[0].rowCount).fill(NOT_LOOKED_AT);
  for (let at = 0; at < rows.length; at++) byRow[rows[at] as number] = partners[at] as number;
  return side.spread(byRow);
}
