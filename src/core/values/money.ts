/** Parses an amount as a whole number of its last decimal place, so that sums are exact: `1.5` at 2 places is 150. */
export function scaled(text: string | null | undefined, places: number): bigint {
  const [whole = '0', fraction = ''] = (text ?? '0').split('.');
  return BigInt(whole + fraction.padEnd(places, '0'));
}

export const abs = (amount: bigint): bigint => (amount < 0n ? -amount : amount);

export function amountText(amount: bigint, places: number): string {
  const digits = abs(amount)
    .toString()
    .padStart(places + 1, '0');
  return `${amount < 0n ? '-' : ''}${places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits}`;
}

/** Adds thousands separators to an amount, for use in a sentence. */
export const grouped = (amount = '0'): string =>
  amount.replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));

/** Rows' amounts, and their currencies where those are known. A row with none has `''`. */
export interface Amounts {
  amounts?: bigint[];
  currencies?: string[];
}

/** Positive amounts are debits and negative ones credits. Both sums are positive. */
export interface Sum {
  debits: bigint;
  credits: bigint;
}
export const net = (sum?: Sum): bigint => (sum ? sum.debits - sum.credits : 0n);

/** Sums by currency, which are never added to each other. */
export class Totals extends Map<string, Sum> {
  /** Totals all the rows, or only those at the given positions. */
  static of({ amounts = [], currencies }: Amounts, positions: Iterable<number> = amounts.keys()): Totals {
    const totals = new Totals();
    for (const at of positions) totals.add(currencies?.[at] ?? '', amounts[at] ?? 0n);
    return totals;
  }

  static join(all: Totals[]): Totals {
    const totals = new Totals();
    for (const [currency, { debits, credits }] of all.flatMap((each) => [...each]))
      for (const amount of [debits, -credits]) totals.add(currency, amount);
    return totals;
  }

  add(currency: string, amount: bigint): void {
    const sum = this.get(currency) ?? { debits: 0n, credits: 0n };
    if (!this.has(currency)) this.set(currency, sum);
    if (amount < 0n) sum.credits -= amount;
    else sum.debits += amount;
  }

  /** In the order of the alphabet, with rows that have no currency last. */
  get currencies(): string[] {
    return [...this.keys()].sort((a, b) => Number(!a) - Number(!b) || (a < b ? -1 : 1));
  }
}

/** The words for a currency, after an amount or in a column's heading, where there are several currencies. */
export const currencyWords = (currency: string): string => currency || 'with no currency';
