import { Button, Checkbox, Select, Stack, Text } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { findName } from '../../../core/base/words';
import { IGNORABLE, IGNORE_WORDS, type Ignorable } from '../../../core/values/key-options';
import { useQuery } from '../../backend/use-query';
import { CellText } from '../../grid/CellText';
import { useSurroundings } from './context';

/** An emptied list is left out of the DTP. */
export const without = <T,>(items: T[], at: number): T[] | undefined =>
  items.length > 1 ? items.toSpliced(at, 1) : undefined;

export function DatasetPicker({
  label,
  hint,
  value,
  onChange,
}: {
  label: string;
  hint?: string;
  value: string;
  onChange(name: string): void;
}) {
  const names = [...useSurroundings().fields.keys()];
  const absent = value !== '' && !names.includes(value);
  return (
    <Select
      label={label}
      description={hint}
      inputWrapperOrder={['label', 'input', 'description', 'error']}
      placeholder="Choose a dataset"
      data={absent ? [value, ...names] : names}
      error={absent && 'Not in the workspace yet'}
      value={value || null}
      onChange={(name) => name && onChange(name)}
    />
  );
}

/** A few of a field's cells. */
export function Samples({ dataset, field }: { dataset: string; field?: string }) {
  const version = useSurroundings().versions.get(dataset);
  const { data } = useQuery(
    'page',
    version === undefined ? undefined : { view: { table: { dataset, version } }, from: 0, to: 12 },
  );
  const at = data?.fields.indexOf(findName(data.fields, field ?? '') ?? '') ?? -1;
  const cells =
    at < 0
      ? []
      : [...new Set(data?.rows.map((row) => row[data.about.length + at]))].filter((cell) => cell !== null).slice(0, 4);
  return (
    <Text span display="block" fz={11} c="dimmed" className="clip" mih={17} px={2}>
      {cells.map((cell, i) => (
        <span key={i}>
          {i > 0 && ' | '}
          <CellText cell={cell} />
        </span>
      ))}
    </Text>
  );
}

interface FieldPickerProps {
  label: string;
  dataset: string;
  value: string | undefined;
  onChange(field: string): void;
  /** What to show for no field. It can then be cleared. */
  optional?: string;
  samples?: boolean;
}

export function FieldPicker({ label, dataset, value, onChange, optional, samples }: FieldPickerProps) {
  const names = useSurroundings().fields.get(dataset) ?? [];
  const known = value ? findName(names, value) : undefined;
  const absent = !!value && known === undefined;
  return (
    <div style={{ minWidth: 0 }}>
      <Select
        aria-label={label}
        searchable
        selectFirstOptionOnChange
        allowDeselect={!!optional}
        placeholder={optional ?? 'Choose a field'}
        nothingFoundMessage="No such field"
        data={absent ? [value, ...names] : names}
        error={absent && `Not in ${dataset}`}
        value={known ?? (value || null)}
        onChange={(field) => onChange(field ?? '')}
        onFocus={(event) => event.target.select()}
      />
      {samples && <Samples dataset={dataset} field={value} />}
    </div>
  );
}

export const AddButton = ({ label, onClick }: { label: string; onClick(): void }) => (
  <Button
    variant="subtle"
    px={6}
    h={26}
    style={{ alignSelf: 'start' }}
    leftSection={<IconPlus size={13} />}
    onClick={onClick}
  >
    {label}
  </Button>
);

export function IgnoreChoices({
  value = [],
  onChange,
}: {
  value?: Ignorable[];
  onChange(ignore: Ignorable[] | undefined): void;
}) {
  const toggle = (option: Ignorable, on: boolean) => {
    const next = IGNORABLE.filter((other) => (other === option ? on : value.includes(other)));
    onChange(next.length ? next : undefined);
  };
  return (
    <Stack gap={9}>
      {IGNORABLE.map((option) => (
        <Checkbox
          key={option}
          label={`Ignore ${IGNORE_WORDS[option]}`}
          checked={value.includes(option)}
          onChange={(event) => toggle(option, event.target.checked)}
        />
      ))}
    </Stack>
  );
}

export const Flag = ({
  label,
  hint,
  value,
  onChange,
}: {
  label: string;
  hint?: string;
  value?: boolean;
  onChange(on: true | undefined): void;
}) => (
  <Checkbox
    label={label}
    description={hint}
    checked={!!value}
    onChange={(event) => onChange(event.target.checked || undefined)}
  />
);
