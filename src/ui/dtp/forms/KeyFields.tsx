import { Button, Checkbox, Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { findName, looseName, plural } from '../../../core/base/words';
import { type KeyField, keyName } from '../../../core/operations/matching/key-fields';
import { useQuery } from '../../backend/use-query';
import { Part } from '../../shared/Screen';
import { useSurroundings } from './context';
import { OptionsButton } from './OptionsButton';
import { IgnoreChoices, Samples } from './pickers';

const DUPLICATES = {
  some: 'Rows with the same values in these fields are duplicates.',
  none: 'None ticked: only rows that are the same in every field are duplicates.',
};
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

export function KeyFields({
  dataset,
  keys = [],
  title = 'Key Fields',
  hints = DUPLICATES,
  onChange,
}: {
  dataset: string;
  keys?: KeyField[];
  title?: string;
  /** What it means to tick some fields, and none. */
  hints?: { some: string; none: string };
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
    <Part order={3} title={title} hint={keys.length ? hints.some : hints.none}>
      {keys.length === 0 && repeated !== undefined && <SuggestedKeys dataset={dataset} onChoose={onChange} />}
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
