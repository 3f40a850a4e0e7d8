import type { Files } from '../../base/store';
import { amountSql } from '../../findings/amounts';
import type { Review } from '../../findings/settings';
import { textColumn } from '../../query/loader';
import type { RemoteScope } from '../../query/remote';
import { allOf, identifier } from '../../sql/quoting';
import { withOnlyRows } from '../../tables/rows';
import { LABELS, type MatchPlan } from './match-plan';
import type { FoundMissing } from './missing-rows';
import type { FoundRepeated, RepeatPlan } from './repeated-rows';

// How the plans for missing and repeated keys find their rows on a server, where a row has no number to report back.

const amountOf = (scope: RemoteScope, settings: Review) =>
  settings.amount?.trim() ? amountSql(scope, settings) : undefined;

export async function missingRemotely(scope: RemoteScope, plan: MatchPlan, settings: Review): Promise<FoundMissing> {
  const [FILTERED, SKIPPED, MATCHED, MISSING] = [0, 1, 2, 3];
  const missing = LABELS.map((_, at) => MISSING + at);
  const { pairs, conditions, keys, label, targetFilter, checked, sourceFilter } = plan;
  const [target, source] = [scope.side('target'), scope.side('source')];
  const sourceRows = `${source.from()} WHERE ${allOf(sourceFilter)}`;
  // A server plans a join far better than it does EXISTS over expressions.
  const lookup = `LEFT JOIN (SELECT DISTINCT ${pairs.map((pair, at) => `${pair.source} AS "#k${at}"`).join(', ')} FROM ${sourceRows}) AS known
    ON ${allOf(pairs.map((pair, at) => `${pair.target} = known."#k${at}"`))}`;
  const matched = conditions.length
    ? `EXISTS (SELECT 1 FROM ${sourceRows} AND ${allOf([...pairs.map((pair) => `${pair.target} = ${pair.source}`), ...conditions])})`
    : 'known."#k0" IS NOT NULL';
  const { fetched, rowsIn, measured } = await scope.classify(
    {
      from: `${target.from()} ${conditions.length ? '' : lookup}`,
      state: `CASE WHEN NOT coalesce(${allOf(targetFilter)}, false) THEN ${FILTERED} WHEN NOT (${allOf(checked)}) THEN ${SKIPPED}
      WHEN ${matched} THEN ${MATCHED} ELSE ${MISSING} + ${label} END`,
      fetched: missing,
      sideOf: () => target,
      cells: target.cells,
      key: keys,
      rest: target.order,
      amount: await amountOf(scope, settings),
    },
    [target],
  );
  const { table, states, leads } = fetched[0] as (typeof fetched)[0];
  let sourceEmpty = rowsIn([MATCHED]) === 0;
  for await (const rows of sourceEmpty ? scope.batches(`SELECT 1 FROM ${sourceRows} LIMIT 1`) : [])
    sourceEmpty &&= rows.length === 0;
  return {
    table,
    list: {
      rows: Int32Array.from(leads.keys()),
      leads: Int32Array.from(leads),
      labels: Int32Array.from(states, (state) => state - MISSING),
    },
    rowsIn: rowsIn(),
    rowsChecked: rowsIn([MATCHED, ...missing]),
    filtered: rowsIn([FILTERED]),
    skipped: rowsIn([SKIPPED]),
    respelled: 0,
    sourceEmpty,
    measured: measured([MATCHED, ...missing]),
  };
}

export async function repeatedRemotely(
  files: Files,
  scope: RemoteScope,
  { keys, terms, compared }: RepeatPlan,
  settings: Review,
): Promise<FoundRepeated> {
  const [EMPTY, ALONE, REPEATED] = [0, 1, 2];
  const target = scope.side('target');
  const key = keys.map((part) => part.target);
  const byKey = `PARTITION BY ${key.join(', ')}`;
  const { fetched, rowsIn, measured } = await scope.classify(
    {
      from: target.from(),
      state: `CASE WHEN NOT ${compared} THEN ${EMPTY} WHEN count(*) OVER (${byKey}) > 1 THEN ${REPEATED} ELSE ${ALONE} END`,
      fetched: [REPEATED],
      sideOf: () => target,
      cells: target.cells,
      key,
      terms,
      rest: target.order,
      amount: await amountOf(scope, settings),
    },
    [target],
  );
  const { table, leads, tied } = fetched[0] as (typeof fetched)[0];
  const rows = Int32Array.from(leads.keys()).filter((row) => leads[row] !== row);
  const { fields, remote } = target.table;
  const ranking = [...terms.map(({ sql, order }) => `${sql} ${order}`), ...target.order].join(', ');
  const query = `SELECT ${fields.map((field) => `${textColumn(field)} AS ${identifier(field.name)}`).join(', ')}
FROM (SELECT target.*, NOT ${compared} OR row_number() OVER (${byKey} ORDER BY ${ranking}) = 1 AS "#stays" FROM ${target.from()})
WHERE "#stays"`;
  return {
    table,
    list: { rows, leads: rows.map((row) => leads[row] as number), labels: rows.map((row) => Number(tied[row])) },
    rowsIn: rowsIn(),
    empty: rowsIn([EMPTY]),
    measured: measured(),
    // The rows that stay are a query too. Which rows of the sample they are is not known, so it shows none.
    without: async () => ({
      ...(await withOnlyRows(files, target.table, new Int32Array())),
      remote: remote && { ...remote, query },
    }),
  };
}
