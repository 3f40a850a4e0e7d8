import { z } from 'zod';
import { amountSetting } from '../../findings/settings';
import type { KeyPart } from '../../planner/repeats';
import type { DatasetSql } from '../../query/dataset-sql';
import { compareKeys } from '../../query/keys';
import type { Use } from '../../steps/use';
import { userFields } from '../../tables/table';
import { type Ignorable, ignore, withIgnored } from '../../values/key-options';
import { datasetName } from '../definition/operation';

const keyField = z.union([z.string(), z.strictObject({ field: z.string(), ignore: ignore.optional() })]);
export type KeyField = z.infer<typeof keyField>;

export const keyFields = z.strictObject({
  target: datasetName,
  /** The Key Fields. If this is absent or empty, the key is all the user's fields. */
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
  asks: { repeatsOf: keys.length ? keys.map(keyName) : 'all' },
});

/** Each Key Field, compared with itself. */
export function compareKeyFields(target: DatasetSql, { keys }: KeyFields): KeyPart[] {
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

export const ignoringInKeys = ({ keys }: KeyFields, more: Ignorable[][], keyFields: string[]): Partial<KeyFields> => ({
  keys: keysIgnoring(keys?.length ? keys : keyFields, more),
});
