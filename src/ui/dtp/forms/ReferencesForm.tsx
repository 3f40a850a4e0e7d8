import { Input, Stack, TextInput } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import type { Reference } from '../../../core/operations/references/resolve';
import { IconButton } from '../../shared/buttons';
import { Part } from '../../shared/Screen';
import { Candidates } from './Candidates';
import type { FormProps } from './context';
import { Pairs } from './Pairs';
import { AddButton, DatasetPicker, FieldPicker, Flag } from './pickers';

export function ReferencesForm({ value, change }: FormProps<'resolve-missing-references'>) {
  const { target, references } = value;
  return (
    <>
      <DatasetPicker
        label="Target"
        hint="The facts, such as orders"
        value={target}
        onChange={(name) => change({ target: name })}
      />
      {references.map((reference, at) => {
        const { source, match, as, surrogateKey } = reference;
        const edit = (part: Partial<Reference>) =>
          change({ references: references.with(at, { ...reference, ...part }) });
        const remove = (
          <IconButton
            icon={IconX}
            label={`Remove reference ${at + 1}`}
            onClick={() => change({ references: references.toSpliced(at, 1) })}
          />
        );
        const choose = (name: string) => edit({ source: name, surrogateKey: undefined });
        return (
          <Part key={at} order={3} title={`Reference ${at + 1}`} actions={remove}>
            <Stack className="card" gap={10} p={10}>
              <DatasetPicker label="Source" hint="The records, such as products" value={source} onChange={choose} />
              <Candidates
                target={target}
                source={source}
                pairs={match}
                onPick={(check) => edit({ match: check.match })}
              />
              <Pairs target={target} source={source} pairs={match} onChange={(pairs) => edit({ match: pairs })} />
              <div className="form-row">
                <TextInput
                  label="Key’s name in the target"
                  placeholder="Chosen for you"
                  value={as ?? ''}
                  onChange={(event) => edit({ as: event.target.value || undefined })}
                />
                <Input.Wrapper size="xs" label="Surrogate key" labelElement="div">
                  <FieldPicker
                    label="Surrogate key"
                    dataset={source}
                    optional="New, from 1"
                    value={surrogateKey}
                    onChange={(field) => edit({ surrogateKey: field || undefined })}
                  />
                </Input.Wrapper>
              </div>
            </Stack>
          </Part>
        );
      })}
      <AddButton
        label="Add reference"
        onClick={() => change({ references: [...references, { source: '', match: [] }] })}
      />
      <Flag
        label="Skip facts with an empty key"
        hint="They get no surrogate key, and raise no warning."
        value={value.skipEmptyKeys}
        onChange={(skipEmptyKeys) => change({ skipEmptyKeys })}
      />
    </>
  );
}
