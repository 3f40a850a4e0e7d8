/** Amounts are whole numbers of their last decimal place, so sums are exact. */
export const sum = (amounts: Iterable<bigint> = []): bigint => {
  let total = 0n;
  for (const amount of amounts) total += amount;
  return total;
};

export function amountText(amount: bigint, places: number): string {
  const digits = (amount < 0n ? -amount : amount).toString().padStart(places + 1, '0');
  return `${amount < 0n ? '-' : ''}${places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits}`;
}

/** For sentences. */
export const grouped = (amount = '0'): string =>
  amount.replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));
