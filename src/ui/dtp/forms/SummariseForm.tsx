import { Autocomplete, Select, Stack, TextInput } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { TOTAL_WORDS, totalName } from '../../../core/operations/shaping/summarise';
import { IconButton } from '../../shared/buttons';
import { Part } from '../../shared/Screen';
import type { FormProps } from './context';
import { useSurroundings } from './context';
import { KeyFields } from './KeyFields';
import { AddButton, DatasetPicker, Flag } from './pickers';

const HINTS = {
  some: 'Rows with the same values in these fields become one.',
  none: 'None ticked: one row for the whole dataset.',
};
const PLACEHOLDERS: Record<string, string> = { sum: 'Amount, or Debit - Credit', count: 'All rows' };
const TAKES = Object.entries(TOTAL_WORDS).map(([value, label]) => ({ value, label }));

export function SummariseForm({ value: { target, source, by, totals, currency }, change }: FormProps<'summarise'>) {
  const { fields } = useSurroundings();
  return (
    <>
      <DatasetPicker label="Rows from" value={source} onChange={(name) => change({ source: name, by: undefined })} />
      <KeyFields
        title="A row for each"
        hints={HINTS}
        dataset={source}
        keys={by}
        onChange={(keys) => change({ by: keys })}
      />
      <Part order={3} title="Totals">
        {totals.map((total, at) => {
          const edit = (part: Partial<typeof total>) => change({ totals: totals.with(at, { ...total, ...part }) });
          return (
            <Stack key={at} className="card" gap={6} p={10}>
              <div className="form-row">
                <Select
                  aria-label={`Total ${at + 1}`}
                  data={TAKES}
                  value={total.take}
                  onChange={(take) => edit({ take: take as typeof total.take })}
                />
                <Autocomplete
                  size="xs"
                  aria-label={`Field of total ${at + 1}`}
                  placeholder={PLACEHOLDERS[total.take] ?? 'A field'}
                  data={fields.get(source) ?? []}
                  value={total.of ?? ''}
                  onChange={(field) => edit({ of: field || undefined })}
                />
                <IconButton
                  icon={IconX}
                  label={`Remove total ${at + 1}`}
                  onClick={() => change({ totals: totals.toSpliced(at, 1) })}
                />
              </div>
              <TextInput
                aria-label={`Name of total ${at + 1}`}
                placeholder={totalName(total)}
                value={total.as ?? ''}
                onChange={(event) => edit({ as: event.target.value || undefined })}
              />
            </Stack>
          );
        })}
        <AddButton label="Add total" onClick={() => change({ totals: [...totals, { take: 'sum' }] })} />
      </Part>
      <Flag
        label="The amounts are all in one currency"
        value={currency === false}
        onChange={(on) => change({ currency: on ? false : undefined })}
      />
      <TextInput label="New dataset" value={target} onChange={(event) => change({ target: event.target.value })} />
    </>
  );
}
