import { z } from 'zod';
import type { Use } from '../operations/operation';
import { findName } from '../tables/table';

/** A field, or a formula over the target's fields, that the verdict and the report total. */
export const amountSetting = { amount: z.string().optional() };
/** The dataset that lists the accepted exceptions. */
export const exceptionsSetting = { exceptions: z.string().optional() };

export interface Review {
  amount?: string;
  exceptions?: string;
}

/** An operation's uses, with what its amount and its exceptions add. */
export function withReview({ amount, exceptions }: Review, uses: { target: Use }): Record<string, Use> {
  const { target } = uses;
  return {
    ...uses,
    ...(amount?.trim() && { target: { ...target, fieldsOrFormulas: [amount] } }),
    ...(exceptions && { exceptions: { dataset: exceptions } }),
  };
}

/** The fields that a dataset of exceptions has beside the key's. Where a key field has one of these names, ours gives way. */
export function exceptionFields(keyFields: string[]) {
  const own = (name: string) => (findName(keyFields, name) === undefined ? name : `${name} 2`);
  return { reason: own('Reason'), by: own('Accepted by'), on: own('Accepted on'), expires: own('Expires') };
}
