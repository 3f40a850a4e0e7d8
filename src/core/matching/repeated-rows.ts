import type { KeyPart } from '../review/exceptions';
import type { RowList } from '../runs/anomalies';
import type { Scope } from '../runs/scope';
import type { Side } from '../runs/side';
import type { Step } from '../runs/step';
import { allOf, anyOf } from '../sql/quoting';
import { keptRows } from '../tables/rows';
import { plural, quoted } from '../words';
import { compareKeyFields, type KeyFields, usableHashes } from './key-fields';
import { combineHashes, rowsSharingHash } from './key-hashes';
export type Order = (scope: Scope, target: Side) => Promise<{ sql: string; order: string }[]>;

/** The label of a row that only its position ranks below its lead. */
export const TIED = 1;

export interface Repeated {
  /** Every row that shares its key, but for the first of each key, which is its lead. */
  list: RowList;
  parts: KeyPart[];
  notes: string[];
}

/** Every row that shares its key or has none, and few others. */
async function rowsThatMayRepeat(step: Step, settings: KeyFields): Promise<Int32Array> {
  const target = step.scope().side('target');
  const rows = await keptRows(step.files, target.table);
  const hashes = combineHashes(await usableHashes(step, compareKeyFields(target, settings)), rows);
  // Empty keys hash to 0, and are counted even if there is only one.
  const lone = hashes.indexOf(0);
  const found = rowsSharingHash(rows, hashes);
  return lone < 0 || found.includes(rows[lone] as number) ? found : Int32Array.from([...found, rows[lone] as number]);
}

/** Ranks the rows that share a key by `order`, then by position. Only repeated keys are ranked. */
export async function findRepeated(whole: Step, settings: KeyFields, order: Order): Promise<Repeated> {
  const step = await whole.only({ target: await rowsThatMayRepeat(whole, settings) }, whole.statements);
  step.job.report({ label: 'Looking for repeated keys' });
  return step.settle(
    async (scope) => {
      const target = scope.side('target');
      const keys = compareKeyFields(target, settings);
      const terms = await order(scope, target);

      const names = keys.map((_, at) => `k${at}`);
      const keyColumns = keys.map((key, at) => `${key.target} AS k${at}`).join(', ');
      const hasKey = anyOf(names.map((name) => `${name} IS NOT NULL`));
      const ranking = terms.map((term) => `${term.sql} ${term.order}`);
      const byKey = `PARTITION BY ${keys.map((key) => key.target).join(', ')}`;
      const tied = ranking.length ? `rank() OVER (${byKey} ORDER BY ${ranking.join(', ')}) = 1` : 'true';
      const [rows, leads, labels] = await scope.integers(`WITH repeated AS (
  SELECT ${names.map((name) => `${name} AS "#${name}"`).join(', ')} FROM (SELECT ${keyColumns} FROM ${target.from()})
  WHERE ${settings.groupEmptyKeys ? 'true' : hasKey} GROUP BY ALL HAVING count(*) > 1
)
SELECT * FROM (
  SELECT ${target.row} AS "#this", first_value(${target.row}) OVER (${byKey} ORDER BY ${[...ranking, target.row].join(', ')}) AS "#lead", (${tied})::INTEGER
  FROM ${target.from()}
  SEMI JOIN repeated ON ${allOf(keys.map((key, at) => `${key.target} IS NOT DISTINCT FROM repeated."#k${at}"`))}
) WHERE "#this" <> "#lead" ORDER BY 1`);

      const mayBeEmpty =
        !settings.groupEmptyKeys &&
        keys.every(({ field, ignored }) => ignored.includes('spaces') || target.mayBeNull(field));
      const [empty] = mayBeEmpty
        ? await scope.one<[number]>(
            `SELECT count(*) FROM (SELECT ${keyColumns} FROM ${target.from()}) WHERE NOT ${hasKey}`,
          )
        : [0];
      const notes = [
        empty ? `${plural(empty, 'row has', 'rows have')} an empty key; such rows are kept and not compared.` : [],
        ...keys.map((key) => key.notes),
        ...(rows?.length
          ? target.formulaFields.filter((field) => !target.hasValues(field) && !target.isEmpty(field.name))
          : []
        ).map(
          ({ name }) =>
            `${quoted(name)} holds text, so the criterion took it letter by letter, not as a number or date.`,
        ),
      ];
      return {
        list: { rows, leads, labels } as RowList,
        parts: keys,
        notes: notes.flat(),
      };
    },
    ({ list }) => list.rows,
  );
}
