import { Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { FindingsId } from '../../core/api/views';
import type { ParameterValues } from '../../core/sql/parameters';
import { RowPicker } from '../grid/RowPicker';
import { FormDialog, useUserName } from '../shared/FormDialog';
import { runDtp } from './run-dtp';

interface Props {
  findings: FindingsId & { audit: number };
  dtpId: string;
  parameters: ParameterValues;
  onClose(): void;
}

export function AcceptDialog({ findings, dtpId, parameters, onClose }: Props) {
  const [keys, setKeys] = useState<number[]>([]);
  const [name, setName] = useUserName();
  const [reason, setReason] = useState('');
  const [expires, setExpires] = useState('');
  return (
    <FormDialog
      title="Accept exceptions"
      verb="Accept and run again"
      size={680}
      ready={keys.length > 0 && !!reason.trim() && !!name.trim()}
      onSubmit={() => runDtp(dtpId, parameters, (job) => job.call('accept', { findings, keys, reason, name, expires }))}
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
    </FormDialog>
  );
}
