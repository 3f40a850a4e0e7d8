/** The two operations as one would write them for DuckDB. Each returns one count. */
export const missingSql = (target, source, keys) =>
  `SELECT count(*)::INTEGER FROM ${target} AS t ANTI JOIN ${source} AS s USING (${keys})`;

export const repeatsSql = (target, keys) =>
  `SELECT (sum(n) - count(kept))::INTEGER FROM (SELECT count(*) AS n, arg_max(Document, Amount) AS kept FROM ${target} GROUP BY ${keys})`;

/** The same count, with the totals of the missing rows and of all. */
export const monthEndSql = (target, source, keys) =>
  `SELECT count(*) FILTER (s.Account IS NULL)::INTEGER, sum(Amount) FILTER (s.Account IS NULL), sum(Amount) FROM ${target} AS t LEFT JOIN ${source} AS s USING (${keys})`;
