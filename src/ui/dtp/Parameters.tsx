import { Button, Code, Group, Select, TextInput } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { useState } from 'react';
import type { Dtp } from '../../core/runs/dtp';
import { PARAMETER_NAME, type Parameter, parameter } from '../../core/sql/parameters';
import { IconButton } from '../shared/buttons';
import { Part } from '../shared/Screen';
import type { Edit } from './edits';

export function Parameters({ dtp: { parameters = {} }, edit }: { dtp: Dtp; edit: Edit }) {
  const [name, setName] = useState('');
  const set = (key: string, value: Parameter | undefined) =>
    edit((before) => {
      const all = Object.entries({ ...before.parameters, [key]: value }).filter(
        (entry): entry is [string, Parameter] => entry[1] !== undefined,
      );
      return { ...before, parameters: Object.fromEntries(all) };
    });
  const wrong =
    name &&
    (!PARAMETER_NAME.test(name)
      ? 'Use a letter, then letters, digits or _'
      : Object.hasOwn(parameters, name) && 'There is one of this name');
  return (
    <Part
      title="Parameters"
      hint="Values that change from run to run, such as a cut-off date. Write ${NAME} in any formula; its current value is shown wherever the DTP can be run."
    >
      {Object.entries(parameters).map(([key, value]) => (
        <Group key={key} gap={8} wrap="nowrap">
          <Code w={200} className="clip" fz={13} py={5}>{`\${${key}}`}</Code>
          <Select
            w={120}
            aria-label={`Type of ${key}`}
            data={parameter.shape.type.options}
            value={value.type}
            onChange={(type) => set(key, { type: type as Parameter['type'] })}
          />
          <TextInput
            flex={1}
            aria-label={`Default of ${key}`}
            placeholder="Default value"
            type={value.type === 'date' ? 'date' : 'text'}
            value={value.default ?? ''}
            onChange={(event) => set(key, { ...value, default: event.target.value || undefined })}
          />
          <IconButton icon={IconX} label={`Remove ${key}`} onClick={() => set(key, undefined)} />
        </Group>
      ))}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          set(name, { type: 'text' });
          setName('');
        }}
      >
        <Group gap={8} align="start">
          <TextInput
            w={200}
            aria-label="Name of a new parameter"
            placeholder="Name, such as CUTOFF"
            error={wrong}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <Button type="submit" h={30} disabled={!name || !!wrong}>
            Add parameter
          </Button>
        </Group>
      </form>
    </Part>
  );
}
