import { Group, TextInput } from '@mantine/core';
import type { Parameter, ParameterValues } from '../../core/sql/parameters';

/** A DTP's parameters for one run, starting from their defaults. */
export function ParameterInputs({
  parameters = {},
  values,
  onChange,
}: {
  parameters?: Record<string, Parameter>;
  values: ParameterValues;
  onChange(values: ParameterValues): void;
}) {
  if (Object.keys(parameters).length === 0) return null;
  return (
    <Group gap={8}>
      {Object.entries(parameters).map(([name, { type, default: usual }]) => (
        <TextInput
          key={name}
          w={140}
          label={name}
          type={type === 'date' ? 'date' : 'text'}
          value={values[name] ?? usual ?? ''}
          onChange={(event) => onChange({ ...values, [name]: event.target.value })}
        />
      ))}
    </Group>
  );
}
