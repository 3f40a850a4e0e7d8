import { Group, TextInput } from '@mantine/core';
import type { SavedDtp } from '../../core/workspace/manifest';
import { saveLater, useLatest } from '../backend/unsaved';

/** The current values of a DTP's parameters. They are the same wherever it can be run. */
export function ParameterInputs({ saved }: { saved: SavedDtp }) {
  const { id, dtp, values = {} } = useLatest(saved);
  const parameters = Object.entries(dtp.parameters ?? {});
  if (parameters.length === 0) return null;
  return (
    <Group gap={8}>
      {parameters.map(([name, { type, default: usual }]) => (
        <TextInput
          key={name}
          w={140}
          label={name}
          type={type === 'date' ? 'date' : 'text'}
          value={values[name] ?? usual ?? ''}
          onChange={(event) => saveLater(id, { values: { ...values, [name]: event.target.value } })}
        />
      ))}
    </Group>
  );
}
