import type { Files } from '../../base/store';
import { plural } from '../../base/words';
import { rowsThatMayRepeat } from '../../planner/repeats';
import type { DatasetSql } from '../../query/dataset-sql';
import { optionsOf } from '../../query/keys';
import type { Measured } from '../../query/measured';
import { isRemote } from '../../query/remote';
import type { Scope } from '../../query/scope';
import { allOf, anyOf } from '../../sql/quoting';
import type { Step } from '../../steps/step';
import type { RowList } from '../../tables/row-list';
import { withoutRows } from '../../tables/rows';
import type { Table } from '../../tables/table';
import { compareKeyFields, type KeyFields } from './key-fields';
import { repeatedRemotely } from './remote-rows';

export type Order = (scope: Scope, target: DatasetSql) => Promise<{ sql: string; order: string }[]>;

/** The label of a row that ties with its key's lead on the sort criterion, and ranks lower only by its position. */
export const TIED = 1;

export interface RepeatPlan {
  keys: ReturnType<typeof compareKeyFields>;
  terms: Awaited<ReturnType<Order>>;
  /** SQL for whether a row is compared at all. */
  compared: string;
}

export interface FoundRepeated {
  /** The table that the list's rows are in. */
  table: Table;
  /** Every row that shares its key, but for the first of each key, which is its lead. */
  list: RowList;
  rowsIn: number;
  /** Rows that were not compared. */
  empty: number;
  measured?: Measured;
  /** The target without the listed rows. */
  without(): Promise<Table>;
}

/** SQL for whether a part of a key holds more than spaces. */
const isFilled = ({ target, operands: [{ text, dialect }] }: RepeatPlan['keys'][number]) =>
  `(${target} IS NOT NULL AND NOT ${dialect.isBlank(text)})`;

/** Only repeated keys are ranked. Ties go to the earlier row. */
async function repeatedHere(files: Files, scope: Scope, { keys, terms, compared }: RepeatPlan): Promise<FoundRepeated> {
  const target = scope.side('target');
  const ranking = terms.map((term) => `${term.sql} ${term.order}`);
  const byKey = `PARTITION BY ${keys.map((key) => key.target).join(', ')}`;
  const tied = ranking.length ? `rank() OVER (${byKey} ORDER BY ${ranking.join(', ')}) = 1` : 'true';
  const [rows, leads, labels] = await scope.integers(`WITH repeated AS (
  SELECT ${keys.map((key, at) => `${key.target} AS "#k${at}"`).join(', ')} FROM ${target.from()}
  WHERE ${compared} GROUP BY ALL HAVING count(*) > 1
)
SELECT * FROM (
  SELECT ${target.row} AS "#this", first_value(${target.row}) OVER (${byKey} ORDER BY ${[...ranking, target.row].join(', ')}) AS "#lead", (${tied})::INTEGER
  FROM ${target.from()}
  SEMI JOIN repeated ON ${allOf(keys.map((key, at) => `${key.target} IS NOT DISTINCT FROM repeated."#k${at}"`))}
) WHERE "#this" <> "#lead" ORDER BY 1`);
  const mayBeEmpty =
    compared !== 'true' && keys.every(({ field }) => target.profile(field).type === 'text' || target.mayBeNull(field));
  const [empty] = mayBeEmpty
    ? await scope.one<[number]>(`SELECT count(*) FROM ${target.from()} WHERE NOT ${compared}`)
    : [0];
  const { table } = target;
  const list = { rows, leads, labels } as RowList;
  return { table, list, rowsIn: table.rowCount, empty, without: () => withoutRows(files, table, list.rows) };
}

/** Finds the rows that share a key, ranked by `order`. */
export async function findRepeated(whole: Step, settings: KeyFields, order: Order) {
  const mayRepeat = () => {
    const target = whole.scope().side('target');
    return rowsThatMayRepeat(whole.services, target.table, compareKeyFields(target, settings), whole.job);
  };
  const step = whole.remote ? whole : await whole.only({ target: await mayRepeat() }, whole.statements);
  step.job.report({ label: 'Looking for repeated keys' });
  return step.settle(
    async (scope) => {
      const target = scope.side('target');
      const keys = compareKeyFields(target, settings);
      const compared = settings.groupEmptyKeys ? 'true' : anyOf(keys.map(isFilled));
      const plan = { keys, terms: await order(scope, target), compared };
      const found = await (isRemote(scope)
        ? repeatedRemotely(step.files, scope, plan, settings)
        : repeatedHere(step.files, scope, plan));
      const notes = [
        found.empty
          ? `${plural(found.empty, 'row has', 'rows have')} an empty key; such rows are kept and not compared.`
          : [],
        ...keys.map((key) => key.notes),
      ];
      const { target: dataset, groupEmptyKeys } = settings;
      const about = {
        dataset,
        table: found.table,
        keyFields: keys.map(({ field }) => field.name),
        compared: keys.map(optionsOf),
        ...(step.remote ? { hints: undefined } : { keys: { target: dataset, keys: settings.keys, groupEmptyKeys } }),
      };
      return { ...found, about, notes: notes.flat() };
    },
    ({ list }) => list.rows,
  );
}
