import { amountText, grouped, type Totals } from '../values/money';
import type { Exception } from './exceptions';

/** The result of applying a key's exceptions: the key is accepted, or it stays open and `lapsed` says why. */
export type Cover = { accepted: string } | { lapsed: string; expired?: Exception };

/**
 * Decides whether a key's exceptions accept it. An exception applies up to its last day, and while the sum of the key's
 * absolute amounts in each currency is within its limit. A limit that names no currency does not apply to a key that
 * has several.
 */
export function coverOf(
  exceptions: Exception[],
  totals: Totals | undefined,
  places: number,
  isUnknown: boolean,
): Cover {
  const live = exceptions.filter(({ expired }) => !expired);
  const [first] = exceptions as [Exception];
  if (live.length === 0) return { lapsed: `its exception expired on ${first.expires}`, expired: first };

  if (isUnknown && live.every(({ upTo }) => upTo))
    return { lapsed: 'it was accepted up to a limit, and one of its amounts is not known' };

  const holding: Exception[] = [];
  for (const currency of totals?.currencies ?? []) {
    const { debits = 0n, credits = 0n } = totals?.get(currency) ?? {};
    const applying = live.filter((each) =>
      each.currency ? each.currency === currency : !each.upTo || !currency || totals?.size === 1,
    );
    const holds = applying.find(
      ({ upTo }) => !upTo || (debits + credits) * 10n ** BigInt(upTo.places) <= upTo.amount * 10n ** BigInt(places),
    );
    if (holds) holding.push(holds);
    else {
      const now = `${grouped(amountText(debits + credits, places))}${currency && ` ${currency}`}`;
      const limit = applying[0]?.upTo;
      return {
        lapsed: limit
          ? `it was accepted up to ${grouped(amountText(limit.amount, limit.places))}, and now has ${now}`
          : `no exception covers its ${now}`,
      };
    }
  }
  const limits = [...new Set(holding)].flatMap(({ upTo, currency }) =>
    upTo ? `${grouped(amountText(upTo.amount, upTo.places))}${currency && ` ${currency}`}` : [],
  );
  const { label } = holding[0] ?? (live.at(-1) as Exception);
  return { accepted: limits.length ? `${label} (up to ${limits.join(', ')})` : label };
}
