import { Part } from '../../shared/Screen';
import type { FormProps } from './context';
import { DatasetPicker } from './pickers';
import { SqlEditor } from './SqlEditor';

export function FilterRowsForm({ value: { target, formula }, change }: FormProps<'filter-rows'>) {
  return (
    <>
      <DatasetPicker label="Target" value={target} onChange={(name) => change({ target: name })} />
      <Part
        order={3}
        title="Keep rows where"
        hint="Text goes in 'single quotes', and field names with spaces in &quot;double quotes&quot;."
      >
        <SqlEditor
          label="Keep rows where"
          example="Status <> 'void' and Amount > 0"
          sides={{ target }}
          value={formula}
          onChange={(text) => change({ formula: text })}
        />
      </Part>
    </>
  );
}
