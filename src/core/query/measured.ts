// The types for an operation's amounts and their totals, which local and remote engines share.

import { Refusal } from '../base/problem';
import { count, quoted } from '../base/words';
import type { Field } from '../tables/table';
import type { Amounts, Totals } from '../values/money';

export interface AmountSql {
  /** A decimal, or its text where no decimal can hold it. */
  sql: string;
  places: number;
  /** Set where it is one field, and no formula. */
  field?: Field;
  /**
   * Where rows have currencies: SQL for a row's, which is `''` if it has none, and the field that says so, if one does.
   */
  currency?: { sql: string; field?: string };
}

export interface Measured {
  /** The totals of the rows checked. */
  totals: Totals;
  empty: number;
  places: number;
  /** Set where rows have currencies, with the field that holds them if it is not the amount's own. */
  currency?: { field?: string };
  notes: string[];
  /** The amounts of some rows. `unknown` has the positions of those with a cell that is no number, such as `tbc`. */
  amountsOf(rows: Int32Array): Promise<Amounts & { unknown?: Set<number> }>;
}

const MOST_CURRENCIES = 200;

export function checkCurrencyCount({ size }: Totals, field = ''): void {
  if (size <= MOST_CURRENCIES) return;
  const message = `${quoted(field)} has over ${count(MOST_CURRENCIES)} values, so it does not hold currencies. Choose another field as the currency, or none.`;
  throw new Refusal('settings', message);
}
