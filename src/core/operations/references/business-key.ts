import { Refusal } from '../../base/problem';
import type { Files } from '../../base/store';
import { findName, list, plural, quoted } from '../../base/words';
import type { ComparedPair } from '../../planner/hashes';
import { valueOfEach } from '../../planner/row-questions';
import type { DatasetSql } from '../../query/dataset-sql';
import type { Scope } from '../../query/scope';
import { allOf } from '../../sql/quoting';
import { MOST_KEY_FIELDS } from '../../steps/log-name';
import { readRows } from '../../tables/rows';
import { type Field, only, type Table } from '../../tables/table';
import { comparePairs, type FieldPair } from '../matching/matching-fields';

const LISTED = 5;

/** Fills in the options that a pair does not set, from those stored with the records' business key. */
export function inheritOptions(pairs: FieldPair[], records: Table, side: 'target' | 'source'): FieldPair[] {
  return pairs.map((pair) => {
    const known = records.ownedKeys?.businessKey.find(({ field }) => findName([field], pair[side]) !== undefined);
    return { ...pair, ignore: pair.ignore ?? known?.ignore, compare: pair.compare ?? known?.compare };
  });
}

export async function compareBusinessKey(
  scope: Scope,
  target: DatasetSql,
  source: DatasetSql,
  pairs: FieldPair[],
): Promise<ComparedPair[]> {
  if (pairs.length === 0 || pairs.length > MOST_KEY_FIELDS) {
    const message = `A business key has 1 to ${MOST_KEY_FIELDS} fields, but the one between ${target.dataset} and ${source.dataset} has ${pairs.length || 'none'}.`;
    throw new Refusal('settings', message);
  }
  return comparePairs(scope, target, source, pairs);
}

/**
 * Refuses to match records that own surrogate keys on fields other than their business key. Placeholders have only
 * those fields, so no other key could find them.
 */
export function checkSameKey({ table, dataset }: DatasetSql, fields: Field[]): void {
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
  side: DatasetSql,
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
  side: DatasetSql,
  keys: string[],
  other: DatasetSql,
  otherKeys: string[],
  where = 'true',
): Promise<Int32Array> {
  const filled = allOf(keys.map((key) => `${key} IS NOT NULL`));
  return valueOfEach(scope, side, {
    value: `coalesce(${other.row}, if(${filled}, ${NO_PARTNER}, ${EMPTY_KEY}))`,
    otherwise: NOT_LOOKED_AT,
    joins: `LEFT JOIN ${other.from()} ON ${allOf(keys.map((key, at) => `${key} = ${otherKeys[at]}`))}`,
    where,
  });
}
