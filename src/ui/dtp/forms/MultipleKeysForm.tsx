import { Button, Checkbox, Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type KeyField, keyName } from '../../../core/matching/key-fields';
import { findName } from '../../../core/tables/table';
import { looseName, plural } from '../../../core/words';
import { useOverview } from '../../backend/client';
import { useQuery } from '../../backend/use-query';
import { Part } from '../../shared/Screen';
import { type FormProps, useSurroundings } from './context';
import { OptionsButton } from './OptionsButton';
import { DatasetPicker, Flag, IgnoreChoices, Samples } from './pickers';
import { ReviewSettings } from './ReviewSettings';
import { SortCriterion } from './SortCriterion';

const SEARCH_FROM = 12;
const MOST_SHOWN = 60;

function SuggestedKeys({ dataset, onChoose }: { dataset: string; onChoose(keys: string[]): void }) {
  const version = useSurroundings().versions.get(dataset);
  const { data } = useQuery('suggestKeys', version === undefined ? undefined : { dataset, version });
  if (!data?.length) return null;
  return (
    <Group role="group" aria-label="Suggested Key Fields" gap={6}>
      {data.map(({ fields, repeats }) => (
        <Button key={fields.join()} h={26} px={8} maw="100%" fw={400} onClick={() => onChoose(fields)}>
          <span className="clip">
            {fields.join(' + ')} <span className="muted">· {repeats ? plural(repeats, 'repeat') : 'unique'}</span>
          </span>
        </Button>
      ))}
    </Group>
  );
}

function KeyFields({
  dataset,
  keys = [],
  onChange,
}: {
  dataset: string;
  keys?: KeyField[];
  onChange(keys: KeyField[] | undefined): void;
}) {
  const { fields, previewed } = useSurroundings();
  const [search, setSearch] = useState('');
  const names = fields.get(dataset) ?? [];
  const nameOf = (key: KeyField) => findName(names, keyName(key)) ?? keyName(key);
  const listed = [...new Set([...keys.map(nameOf).filter((name) => !names.includes(name)), ...names])].filter((name) =>
    looseName(name).includes(looseName(search)),
  );
  const shown = listed.filter((name, at) => at < MOST_SHOWN || keys.some((key) => nameOf(key) === name));
  const repeated = previewed?.counts.repeatedKeys;
  return (
    <Part
      order={3}
      title="Key Fields"
      hint={
        keys.length
          ? 'Rows with the same values in these fields are duplicates.'
          : 'None ticked: only rows that are the same in every field are duplicates.'
      }
    >
      {keys.length === 0 && previewed && <SuggestedKeys dataset={dataset} onChoose={onChange} />}
      {names.length > SEARCH_FROM && (
        <TextInput
          type="search"
          aria-label="Find a field"
          placeholder="Find a field"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className="card" style={{ maxHeight: 276, overflowY: 'auto', padding: '3px 4px 3px 10px' }}>
        {shown.map((name) => {
          const at = keys.findIndex((key) => nameOf(key) === name);
          const key = keys[at];
          const ignore = typeof key === 'object' ? key.ignore : undefined;
          const toggle = () =>
            onChange(key === undefined ? [...keys, name] : keys.length > 1 ? keys.toSpliced(at, 1) : undefined);
          return (
            <div
              key={name}
              style={{
                display: 'grid',
                gridTemplateColumns: 'minmax(0, 1fr) minmax(0, 1fr) 28px',
                alignItems: 'center',
                gap: 6,
                minHeight: 30,
              }}
            >
              <Checkbox
                label={name}
                title={name}
                styles={{ labelWrapper: { minWidth: 0 } }}
                classNames={{ label: 'clip' }}
                error={!names.includes(name) && 'No such field'}
                checked={key !== undefined}
                onChange={toggle}
              />
              <Samples dataset={dataset} field={name} />
              {key !== undefined && (
                <OptionsButton label={`Options for ${name}`} active={!!ignore}>
                  <IgnoreChoices
                    value={ignore}
                    onChange={(next) => onChange(keys.with(at, next ? { field: name, ignore: next } : name))}
                  />
                </OptionsButton>
              )}
            </div>
          );
        })}
        {listed.length > shown.length && (
          <Text size="xs" c="dimmed" py={6}>
            {plural(listed.length - shown.length, 'more field')}: search to find one.
          </Text>
        )}
      </div>
      {repeated !== undefined && (
        <Text size="xs" fw={500}>
          {repeated ? `${plural(repeated, 'key repeats', 'keys repeat')}` : 'No key repeats'}
        </Text>
      )}
    </Part>
  );
}

export function MultipleKeysForm({ value, change }: FormProps<'delete-multiple-keys' | 'check-multiple-keys'>) {
  const isRemote = useOverview()
    .datasets.find(({ name }) => name === value.target)
    ?.versions.at(-1)?.remote;
  return (
    <>
      <DatasetPicker
        label="Target"
        value={value.target}
        onChange={(target) => change({ target, keys: undefined, ...('sort' in value && { sort: undefined }) })}
      />
      <KeyFields dataset={value.target} keys={value.keys} onChange={(keys) => change({ keys })} />
      {value.operation === 'delete-multiple-keys' && (
        <SortCriterion dataset={value.target} value={value.sort} onChange={(sort) => change({ sort })} />
      )}
      <Flag
        label="Rows with an empty key are duplicates too"
        value={value.groupEmptyKeys}
        onChange={(groupEmptyKeys) => change({ groupEmptyKeys })}
      />
      {value.operation === 'delete-multiple-keys' && (isRemote || value.into) && (
        <TextInput
          label="Write the rows that stay to a new table"
          description="Optional. The connection must allow writing. The table that is read never changes."
          placeholder="catalog.schema.table"
          value={value.into ?? ''}
          onChange={(event) => change({ into: event.target.value || undefined })}
        />
      )}
      <ReviewSettings value={value} change={change} takesExceptions={value.operation === 'check-multiple-keys'} />
    </>
  );
}
