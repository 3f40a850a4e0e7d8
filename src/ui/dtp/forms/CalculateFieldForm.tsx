import { TextInput } from '@mantine/core';
import { Part } from '../../shared/Screen';
import type { FormProps } from './context';
import { DatasetPicker } from './pickers';
import { SqlEditor } from './SqlEditor';

export function CalculateFieldForm({ value, change }: FormProps<'calculate-field'>) {
  return (
    <>
      <DatasetPicker label="Target" value={value.target} onChange={(target) => change({ target })} />
      <TextInput
        label="Field"
        description="A new name adds a field. An existing one is replaced."
        value={value.field}
        onChange={(event) => change({ field: event.target.value })}
      />
      <Part order={3} title="Formula">
        <SqlEditor
          label="Formula"
          example="Quantity * Price"
          sides={{ target: value.target }}
          value={value.formula}
          onChange={(formula) => change({ formula })}
        />
      </Part>
    </>
  );
}
