import { z } from 'zod';
import type { Use } from '../operations/operation';
import type { FirstCells } from '../tables/rows';
import { findName } from '../tables/table';
import { suggestCurrency } from './currency-field';

export const amountSetting = {
  /** A field, or a formula over the target's fields, that the verdict and the report total. */
  amount: z.string().optional(),
  /** The field by which totals are kept apart. If absent, one is looked for. `false` is none. */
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

/** An operation's uses, with what its amount and its exceptions add. */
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

/** The fields that a dataset of exceptions has beside the key's. Where a key field has one of these names, ours gives way. */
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
