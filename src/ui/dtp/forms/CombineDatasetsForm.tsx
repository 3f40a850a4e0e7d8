import { Autocomplete, Group, Stack, TextInput } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { IconButton } from '../../shared/buttons';
import { Part } from '../../shared/Screen';
import { type FormProps, useSurroundings } from './context';
import { AddButton, DatasetPicker, FieldPicker, without } from './pickers';

export function CombineDatasetsForm({ value: { target, sources }, change }: FormProps<'combine-datasets'>) {
  const { fields } = useSurroundings();
  const known = [...new Set(sources.flatMap(({ source }) => fields.get(source) ?? []))];
  return (
    <>
      <TextInput label="New dataset" value={target} onChange={(event) => change({ target: event.target.value })} />
      <Part order={3} title="Rows from" hint="Fields of the same name go together. Map the others by hand.">
        {sources.map(({ source, match = [] }, at) => {
          const edit = (part: Partial<(typeof sources)[0]>) =>
            change({ sources: sources.with(at, { source, match: match.length ? match : undefined, ...part }) });
          return (
            <Stack key={at} className="card" gap={6} p={10}>
              <Group gap={6} wrap="nowrap" align="end" grow preventGrowOverflow={false}>
                <DatasetPicker
                  label={`Dataset ${at + 1}`}
                  value={source}
                  onChange={(name) => edit({ source: name, match: undefined })}
                />
                <div style={{ flex: 'none' }}>
                  <IconButton
                    icon={IconX}
                    label={`Remove dataset ${at + 1}`}
                    onClick={() => change({ sources: sources.toSpliced(at, 1) })}
                  />
                </div>
              </Group>
              {match.map((pair, i) => (
                <div key={i} className="form-row">
                  <FieldPicker
                    label={`Field ${i + 1} of dataset ${at + 1}`}
                    dataset={source}
                    value={pair.source}
                    onChange={(field) => edit({ match: match.with(i, { ...pair, source: field }) })}
                  />
                  <Autocomplete
                    size="xs"
                    aria-label={`Field ${i + 1} of dataset ${at + 1} becomes`}
                    leftSection="→"
                    placeholder="Left out"
                    data={known}
                    value={pair.target}
                    onChange={(name) => edit({ match: match.with(i, { ...pair, target: name }) })}
                  />
                  <IconButton
                    icon={IconX}
                    label={`Remove mapping ${i + 1} of dataset ${at + 1}`}
                    onClick={() => edit({ match: without(match, i) })}
                  />
                </div>
              ))}
              <AddButton
                label="Map a field"
                onClick={() => edit({ match: [...match, { target: '', source: fields.get(source)?.at(-1) ?? '' }] })}
              />
            </Stack>
          );
        })}
        <AddButton label="Add dataset" onClick={() => change({ sources: [...sources, { source: '' }] })} />
      </Part>
    </>
  );
}
