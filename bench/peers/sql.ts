/** The two operations as one would write them for DuckDB. Each returns one count. */
export const missingSql = (target, source, keys) =>
  `SELECT count(*)::INTEGER FROM ${target} AS t ANTI JOIN ${source} AS s USING (${keys})`;

export const repeatsSql = (target, keys) =>
  `SELECT (sum(n) - count(kept))::INTEGER FROM (SELECT count(*) AS n, arg_max(Document, Amount) AS kept FROM ${target} GROUP BY ${keys})`;
