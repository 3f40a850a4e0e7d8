import { TextInput } from '@mantine/core';
import type { KeyFields as KeySettings } from '../../../core/operations/matching/key-fields';
import { useOverview } from '../../backend/client';
import type { FormProps } from './context';
import { KeyFields } from './KeyFields';
import { DatasetPicker, Flag } from './pickers';
import { ReviewSettings } from './ReviewSettings';
import { SortCriterion } from './SortCriterion';

const EmptyKeys = ({ value, change }: { value: KeySettings; change(part: Partial<KeySettings>): void }) => (
  <Flag
    label="Rows with an empty key are duplicates too"
    value={value.groupEmptyKeys}
    onChange={(groupEmptyKeys) => change({ groupEmptyKeys })}
  />
);

export function CheckMultipleKeysForm({ value, change }: FormProps<'check-multiple-keys'>) {
  return (
    <>
      <DatasetPicker label="Target" value={value.target} onChange={(target) => change({ target, keys: undefined })} />
      <KeyFields dataset={value.target} keys={value.keys} onChange={(keys) => change({ keys })} />
      <EmptyKeys value={value} change={change} />
      <ReviewSettings value={value} change={change} takesExceptions />
    </>
  );
}

export function DeleteMultipleKeysForm({ value, change }: FormProps<'delete-multiple-keys'>) {
  const isRemote = useOverview()
    .datasets.find(({ name }) => name === value.target)
    ?.versions.at(-1)?.remote;
  return (
    <>
      <DatasetPicker
        label="Target"
        value={value.target}
        onChange={(target) => change({ target, keys: undefined, sort: undefined })}
      />
      <KeyFields dataset={value.target} keys={value.keys} onChange={(keys) => change({ keys })} />
      <SortCriterion dataset={value.target} value={value.sort} onChange={(sort) => change({ sort })} />
      <EmptyKeys value={value} change={change} />
      {(isRemote || value.into) && (
        <TextInput
          label="Write the rows that stay to a new table"
          description="Optional. The connection must allow writing. The table that is read never changes."
          placeholder="catalog.schema.table"
          value={value.into ?? ''}
          onChange={(event) => change({ into: event.target.value || undefined })}
        />
      )}
      <ReviewSettings value={value} change={change} takesExceptions={false} />
    </>
  );
}
