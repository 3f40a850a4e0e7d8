import { z } from 'zod';
import { findName } from '../base/words';
import type { Use } from '../steps/use';
import type { FirstCells } from '../tables/rows';
import { suggestCurrency } from './currency-field';

export const amountSetting = {
  /** A field, or a formula over the target's fields, that the verdict and the report total. */
  amount: z.string().optional(),
  /** The field that holds each row's currency. If absent, it is guessed. `false` means that there is none. */
  currency: z.union([z.string(), z.literal(false)]).optional(),
};
/** The dataset that lists the accepted exceptions. */
export const exceptionsSetting = { exceptions: z.string().optional() };

export interface Review {
  amount?: string;
  currency?: string | false;
  exceptions?: string;
}

/** The name of the field that holds each row's currency. */
export const currencyOf = ({ amount = '', currency }: Review, firstCells: FirstCells): string | undefined =>
  currency === false ? undefined : currency || suggestCurrency(amount, firstCells);

/** Adds to an operation's uses the fields that its amount reads, and its dataset of exceptions. */
export function withReview(settings: Review, uses: { target: Use }): Record<string, Use> {
  const { amount, currency, exceptions } = settings;
  const { target } = uses;
  const totalled = (text: string): Use => ({
    ...target,
    fields: [...(target.fields ?? []), ...(currency ? [currency] : [])],
    fieldsOrFormulas: [text],
    ifPresent: (firstCells) => [currencyOf(settings, firstCells) ?? []].flat(),
  });
  return {
    ...uses,
    ...(amount?.trim() && { target: totalled(amount) }),
    ...(exceptions && { exceptions: { dataset: exceptions } }),
  };
}

/**
 * The names of the fields that a dataset of exceptions has beside the key. One that a key field has gets ` 2` added.
 */
export function exceptionFields(keyFields: string[]) {
  const own = (name: string) => (findName(keyFields, name) === undefined ? name : `${name} 2`);
  return {
    reason: own('Reason'),
    by: own('Accepted by'),
    on: own('Accepted on'),
    expires: own('Expires'),
    upTo: own('Up to'),
  };
}
