import { z } from 'zod';
import { list, quoted } from '../base/words';
import type { Measured } from '../query/measured';
import { amountText, currencyWords, grouped, net, type Totals } from '../values/money';
import type { Review } from './settings';

/** What some rows of an operation are worth in one currency. The figures are exact, and so text. */
export const total = z.object({
  /** Which rows, such as `checked` or `missing`. */
  of: z.string(),
  currency: z.string().optional(),
  net: z.string(),
  debits: z.string(),
  credits: z.string(),
});
export type Total = z.infer<typeof total>;

/**
 * Puts totals into words and into the audit. A currency is named where there are several, or where its field was set.
 */
export class Worth {
  private readonly namesCurrencies: boolean;

  constructor(
    private readonly measured: Measured,
    private readonly settings: Review,
  ) {
    this.namesCurrencies = measured.totals.size > 1 || !!settings.currency;
  }

  /** Such as `1,200.00 EUR`. */
  amount(amount: bigint, currency: string): string {
    return `${this.figure(amount)}${this.namesCurrencies ? ` ${currencyWords(currency)}` : ''}`;
  }

  /** Such as `12.50 EUR and 300 JPY`, or with `among`, `12.50 of 900.00 EUR`. */
  nets(totals: Totals, among?: Totals): string {
    const each = totals.currencies.map((currency) => {
      const own = net(totals.get(currency));
      return among
        ? `${this.figure(own)} of ${this.amount(net(among.get(currency)), currency)}`
        : this.amount(own, currency);
    });
    return list(each, 12) || this.figure(0n);
  }

  /** A sentence with the debits and credits behind each net that has both, or empty text. */
  netting(totals: Totals): string {
    const each = totals.currencies.flatMap((currency) => {
      const { debits = 0n, credits = 0n } = totals.get(currency) ?? {};
      const parts = `${this.figure(debits)} in debits less ${this.figure(credits)} in credits`;
      return debits && credits ? `${this.amount(debits - credits, currency)} is ${parts}` : [];
    });
    return each.length ? ` The ${each.slice(0, 12).join('; ')}.` : '';
  }

  /** A note for the user if totals were split by a currency field that was guessed, not chosen. */
  notes(): string[] {
    const { totals, currency } = this.measured;
    if (this.settings.currency || !currency?.field || totals.size < 2) return [];
    return [
      `Totals are kept apart by ${quoted(currency.field)}, which looks like the currency. If the amounts are all in one currency, set the currency to none.`,
    ];
  }

  /** For the audit. Each of `sets` gets a total in every currency that was checked. */
  figures(sets: Record<string, Totals>): { totals: Total[]; amounts?: Record<string, string> } {
    const { places, totals: checked, currency: source } = this.measured;
    const currencies = checked.size ? checked.currencies : [''];
    const totals = Object.entries(sets).flatMap(([of, sums]) =>
      currencies.map((currency) => {
        const { debits = 0n, credits = 0n } = sums.get(currency) ?? {};
        const [net, ...parts] = [debits - credits, debits, credits].map((sum) => amountText(sum, places));
        return {
          of,
          currency: this.namesCurrencies ? currency : undefined,
          net,
          debits: parts[0],
          credits: parts[1],
        } as Total;
      }),
    );
    // Several currencies are added into one net only if their field was guessed, as it may not be a currency at all.
    const mayAddUp = currencies.length === 1 || (source?.field !== undefined && !this.settings.currency);
    const sumOf = (sums: Totals) =>
      amountText(
        [...sums.values()].reduce((all, sum) => all + net(sum), 0n),
        places,
      );
    const amounts = Object.fromEntries(Object.entries(sets).map(([of, sums]) => [of, sumOf(sums)]));
    return { totals, amounts: mayAddUp ? amounts : undefined };
  }

  private figure(amount: bigint): string {
    return grouped(amountText(amount, this.measured.places));
  }
}
