import { z } from 'zod';
import { datasetName, type Use } from '../operations/operation';
import { amountSetting } from '../review/settings';
import type { Side } from '../runs/side';
import type { Step } from '../runs/step';
import { type Field, userFields } from '../tables/table';
import { compareKeys } from './keys';
import type { ComparedPair } from './matching-fields';
import { type Ignorable, ignore, withIgnored } from './options';

const keyField = z.union([z.string(), z.strictObject({ field: z.string(), ignore: ignore.optional() })]);
export type KeyField = z.infer<typeof keyField>;

export const keyFields = z.strictObject({
  target: datasetName,
  /** None means all user fields. */
  keys: z.array(keyField).optional(),
  groupEmptyKeys: z.boolean().optional(),
  ...amountSetting,
});
export type KeyFields = z.infer<typeof keyFields>;

export const keyName = (key: KeyField): string => (typeof key === 'string' ? key : key.field);

/** The keys, each ignoring `more` beside what it ignores already. */
export const keysIgnoring = (keys: KeyField[], more: Ignorable[][]): KeyField[] =>
  keys.map((key, at) => {
    const ignored = withIgnored(typeof key === 'string' ? [] : key.ignore, more[at]);
    return ignored ? { field: keyName(key), ignore: ignored } : key;
  });

export const keyReads = ({ target, keys = [] }: KeyFields): Use => ({
  dataset: target,
  fields: keys.map(keyName),
  allFields: keys.length === 0,
  rows: 'later',
  hashed: keys.length ? keys.map(keyName) : 'all',
});

/** Each Key Field, compared with itself. */
export function compareKeyFields(target: Side, { keys }: KeyFields): (ComparedPair & { field: Field })[] {
  const chosen = keys?.length
    ? keys.map((key) => ({ field: target.field(keyName(key)), ignore: typeof key === 'string' ? [] : key.ignore }))
    : userFields(target.table).map((field) => ({ field, ignore: [] }));
  return chosen.map(({ field, ignore }) => {
    const operand = target.operand(field);
    // A key of one field is an identifier. Beside other fields, `400.5` and `400.50` may as well be one amount.
    const asNumbers =
      chosen.length > 1 && operand.profile.codes === 'decimal-places' && target.takesOther(field, 'codes');
    const comparison = compareKeys(operand, operand, { ignore, compare: asNumbers ? 'number' : undefined });
    return { ...comparison, field, operands: [operand, operand] };
  });
}

/**
 * The hashes of the parts whose equal keys are sure to have equal hashes. Those of the others, such as dates that are
 * spelled in several ways, are left out. `loosely` also takes those that are only likely to.
 */
export async function usableHashes(
  step: Step,
  parts: ReturnType<typeof compareKeyFields>,
  loosely = false,
): Promise<Int32Array[]> {
  const { table } = step.scope().side('target');
  const { hashes } = await step.services.loader.gatherer.gather(
    table,
    { hashes: parts.map(({ field }) => field) },
    step.job,
  );
  return hashes.flatMap(({ hashes: column, ascii }, at) => {
    const {
      as,
      ignored,
      spellingVaries,
      operands: [{ profile }],
    } = parts[at] as ComparedPair;
    // The hash drops zeros that end a fraction, and these options can change what a fraction is.
    const keepsMarks = !ignored.includes('punctuation') && !ignored.includes('inner-spaces');
    const sureAsText = (ascii || ignored.length === 0) && keepsMarks && profile.codes !== 'decimal-places';
    const sure = as === 'text' ? sureAsText : !spellingVaries && !profile.odd;
    return (sure && profile.nulls.length === 0) || (loosely && as === 'text') ? [column] : [];
  });
}
