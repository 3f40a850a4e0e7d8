// Ways to write "the rows that match nothing" so that the engine does not hold every row against every other.

import type { Scope } from '../query/scope';
import { allOf } from '../sql/quoting';

/** Rows for a FROM clause, and SQL for a row's number among them. */
export interface NumberedRows {
  from: string;
  row: string;
}

const without = ({ row }: NumberedRows, matched: string) =>
  `ANTI JOIN (${matched}) AS matched("#matched") ON "#matched" = ${row}`;

async function comparesAllPairs(scope: Scope, from: string): Promise<boolean> {
  return /NL_JOIN|NESTED_LOOP_JOIN/.test(await scope.explain(`SELECT 1 FROM ${from}`));
}

/**
 * A join that leaves the rows of `left` that meet no row of `right` on the condition. DuckDB gives up on the keys of an
 * anti join as soon as one condition is not a plain comparison, and on ranges too. An inner join has no such limit.
 */
export async function antiJoinOn(scope: Scope, left: NumberedRows, right: string, condition: string): Promise<string> {
  const [anti, inner] = [`ANTI JOIN ${right}\nON ${condition}`, `${left.from} JOIN ${right}\nON ${condition}`];
  if (!(await comparesAllPairs(scope, `${left.from} ${anti}`)) || (await comparesAllPairs(scope, inner))) return anti;
  return without(left, `SELECT DISTINCT ${left.row} FROM ${inner}`);
}

/** A value of the left side that must lie between two of the right, both included. A NULL bound is open. */
export interface Between {
  value: string;
  first: string;
  last: string;
}

/**
 * The same for equal keys and one range. Both sides are sorted together by key and start, and a row is inside a range
 * if the furthest end so far reaches it. So it does not matter how many ranges a key has, or how they overlap.
 */
export function antiJoinBetween(
  left: NumberedRows,
  right: string,
  keys: [left: string, right: string][],
  { value, first, last }: Between,
): string {
  const [own, theirs] = [keys.map(([key]) => key), keys.map(([, key]) => key)];
  const names = keys.map((_, at) => `k${at}`);
  const filled = allOf([...own, value].map((part) => `${part} IS NOT NULL`));
  return without(
    left,
    `SELECT r FROM (
  SELECT ${[...own, value, 'NULL', left.row].join(', ')} FROM ${left.from} WHERE ${filled}
  UNION ALL SELECT ${[...theirs, first, last, 'NULL'].join(', ')} FROM ${right}
) AS points(${[...names, 'place', 'reach', 'r'].join(', ')})
WINDOW earlier AS (${keys.length ? `PARTITION BY ${names.join(', ')} ` : ''}ORDER BY place NULLS FIRST, r NULLS FIRST ROWS UNBOUNDED PRECEDING)
QUALIFY r IS NOT NULL AND (max(reach) OVER earlier >= place OR bool_or(r IS NULL AND reach IS NULL) OVER earlier)`,
  );
}
