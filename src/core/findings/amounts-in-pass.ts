// Totals of an amount that is one field of simple numbers, from what the pass read. No row goes to the engine.

import { numbersOf, textsOf } from '../planner/numbers';
import { valueOfEach } from '../planner/row-questions';
import { type AmountSql, checkCurrencyCount } from '../query/measured';
import type { Scope } from '../query/scope';
import { keptRows } from '../tables/rows';
import { Totals } from '../values/money';

/** One more amount still leaves a sum of this size exact in a double. */
const LARGEST_SUM = 8e15;

/** Nothing unless the planner can vouch for the numbers. `checked` is SQL for the rows to total. */
export async function amountsInPass(scope: Scope, { field, places, currency }: AmountSql, checked: string) {
  const target = scope.side('target');
  const values = field && (await numbersOf(scope, target, field, places));
  const currencyField = currency?.field === undefined ? undefined : target.field(currency.field);
  if (!values || (currency && (!currencyField || currencyField.rival || currencyField === field))) return undefined;
  const { texts = [''], placeOf = undefined } =
    currency && currencyField ? await textsOf(scope, target, currencyField, currency.sql) : {};
  const isChecked =
    checked === 'true' ? undefined : await valueOfEach(scope, target, { value: '1', otherwise: 0, where: checked });
  const rows = await keptRows(scope.context.loader.files, target.table);

  // Debits, then credits, for each currency as it is spelled.
  const [sums, isUsed, totals] = [new Float64Array(texts.length * 2), new Uint8Array(texts.length * 2), new Totals()];
  const carry = (at: number) => {
    totals.add(texts[at >> 1] as string, BigInt(sums[at] as number));
    sums[at] = 0;
  };
  let empty = 0;
  for (let next = 0; next < rows.length; next++) {
    const row = rows[next] as number;
    const value = values[row] as number;
    if (isChecked && !isChecked[row]) continue;
    if (Number.isNaN(value)) {
      empty++;
      continue;
    }
    const at = (placeOf ? placeOf(row) * 2 : 0) + (value < 0 ? 1 : 0);
    const sum = (sums[at] as number) + value;
    sums[at] = sum;
    isUsed[at] = 1;
    if (Math.abs(sum) > LARGEST_SUM) carry(at);
  }
  for (const [at, used] of isUsed.entries()) if (used) carry(at);
  checkCurrencyCount(totals, currency?.field);

  const amountsOf = (some: Int32Array) => ({
    amounts: Array.from(some, (row) => BigInt(values[row] || 0)),
    currencies: placeOf && Array.from(some, (row) => texts[placeOf(row)] as string),
  });
  return { totals, empty, amountsOf };
}
