import type { Scope } from '../runs/scope';
import type { Step } from '../runs/step';
import { asFormula } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import { keptRows } from '../tables/rows';

export const scaled = (text: unknown) => BigInt(String(text ?? 0).replace('.', ''));

export async function amountSql(scope: Scope, amount: string): Promise<{ sql: string; places: number }> {
  const target = scope.side('target');
  const { sql, type } = await scope.formula(asFormula(amount, target.names), target);
  if (type === '"NULL"') return { sql: 'NULL::INTEGER', places: 0 };
  if (/^(?:\w*INT|INTEGER|DECIMAL.*\))$/.test(type)) return { sql, places: Number(/, ?(\d+)\)/.exec(type)?.[1] ?? 0) };
  const cause = /DOUBLE|FLOAT|REAL/.test(type)
    ? 'A division or a floating-point number is not exact, so it cannot be totalled. Round a division, as in round(Amount / Rate, 2), and cast a float to decimal(18, 2).'
    : 'The amount must be a number. If its field holds numbers, set the field’s type.';
  throw formulaError(amount, { from: 0, to: amount.length }, cause);
}

export interface Measured {
  /** Of the rows checked. */
  total: bigint;
  empty: number;
  places: number;
  amountsOf(rows: Int32Array): Promise<bigint[]>;
}

/** Totals the rows that `checked` lets through. */
export async function measureAmounts(
  step: Step,
  amount: string,
  checked: (scope: Scope) => Promise<string>,
): Promise<Measured> {
  step.job.report({ label: 'Totalling amounts' });
  const whole = await step.only(
    { target: await keptRows(step.files, step.scope().side('target').table) },
    step.statements,
  );
  const { total, places, empty } = await whole.settle(
    async (scope) => {
      const { sql, places } = await amountSql(scope, amount);
      const [total, empty] = await scope.one<[string | null, number]>(
        `SELECT sum(${sql})::VARCHAR, count(*) - count(${sql}) FROM ${scope.side('target').from()} WHERE ${await checked(scope)}`,
      );
      return { total: scaled(total), places, empty };
    },
    ({ total, places }) => [total, places],
  );
  const amountsOf = async (rows: Int32Array) =>
    (await step.only({ target: rows })).settle(
      async (scope) => {
        const [target, { sql }] = [scope.side('target'), await amountSql(scope, amount)];
        const all: bigint[] = [];
        for await (const batch of scope.batches(`SELECT ${sql}::VARCHAR FROM ${target.from()} ORDER BY ${target.row}`))
          for (const [text] of batch) all.push(scaled(text));
        return all;
      },
      (all) => all,
    );
  return { total, places, empty, amountsOf };
}
