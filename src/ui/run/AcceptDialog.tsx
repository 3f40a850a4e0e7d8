import { Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { FindingsId } from '../../core/api/views';
import type { SavedDtp } from '../../core/workspace/manifest';
import { RowPicker } from '../grid/RowPicker';
import { FormDialog, useUserName } from '../shared/FormDialog';
import { ParameterInputs } from '../shared/ParameterInputs';
import { runDtp } from './run-dtp';

interface Props {
  findings: FindingsId & { audit: number };
  saved: SavedDtp;
  hasAmount: boolean;
  onClose(): void;
}

const LIMITS = [
  { value: 'now', label: 'What each key is worth now' },
  { value: 'other', label: 'Another amount' },
  { value: 'none', label: 'Any amount' },
];

export function AcceptDialog({ findings, saved, hasAmount, onClose }: Props) {
  const [keys, setKeys] = useState<number[]>([]);
  const [name, setName] = useUserName();
  const [reason, setReason] = useState('');
  const [expires, setExpires] = useState('');
  const [limit, setLimit] = useState('now');
  const [amount, setAmount] = useState('');
  const upTo = { none: '', other: amount }[limit];
  return (
    <FormDialog
      title="Accept exceptions"
      verb="Accept and run again"
      size={680}
      ready={
        keys.length > 0 &&
        !!reason.trim() &&
        !!name.trim() &&
        (limit !== 'other' || /^\d+(?:\.\d+)?$/.test(amount.trim()))
      }
      onSubmit={() =>
        runDtp({ dtp: saved.id, again: findings.audit, accepting: { findings, keys, reason, name, expires, upTo } })
      }
      onClose={onClose}
    >
      <Text c="dimmed">
        Rows with an accepted key are counted apart and listed in the report, and raise no warning.
      </Text>
      <RowPicker
        view={{ findings, show: 'keys' }}
        noun="key"
        hidden={['First line']}
        chosen={keys}
        onChange={setKeys}
      />
      <TextInput label="Reason" value={reason} onChange={(event) => setReason(event.target.value)} />
      {hasAmount && (
        <Group grow align="start">
          <NativeSelect
            size="xs"
            label="Up to"
            description="Past this, the key is open again. Debits and credits both count."
            inputWrapperOrder={['label', 'input', 'description']}
            data={LIMITS}
            value={limit}
            onChange={(event) => setLimit(event.target.value)}
          />
          {limit === 'other' && (
            <TextInput
              label="Limit"
              description="A plain number, such as 12500.00"
              inputWrapperOrder={['label', 'input', 'description']}
              inputMode="decimal"
              value={amount}
              onChange={(event) => setAmount(event.target.value)}
            />
          )}
        </Group>
      )}
      <Group grow align="start">
        <TextInput label="Your name" value={name} onChange={(event) => setName(event.target.value)} />
        <TextInput
          type="date"
          label="Last day (optional)"
          max="9999-12-31"
          value={expires}
          onChange={(event) => setExpires(event.target.value)}
        />
      </Group>
      <ParameterInputs saved={saved} />
    </FormDialog>
  );
}
