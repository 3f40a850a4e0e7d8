import { Button, Text, Textarea, TextInput } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { useState } from 'react';
import type { SignOff } from '../../core/runs/audit';
import { act } from '../backend/act';
import { download } from '../shared/buttons';
import { FormDialog, useUserName } from '../shared/FormDialog';
import { Notice } from '../shared/Status';
import { when } from '../shared/when';

const NOT_CRYPTOGRAPHIC = 'This is a record of who reviewed the run, not a cryptographic signature.';

export const downloadEvidence = (run: number) => download((job) => job.call('evidence', { run }));

export function SignDialog({ run, outdated, onClose }: { run: number; outdated: string[]; onClose(): void }) {
  const [name, setName] = useUserName();
  const [comment, setComment] = useState('');
  return (
    <FormDialog
      title={`Sign off run ${run}`}
      verb="Sign off"
      ready={!!name.trim()}
      onSubmit={() => act('Signing off', (job) => job.call('sign', { run, name, comment }))}
      onClose={onClose}
    >
      <Text c="dimmed">
        From then on the run cannot be undone or deleted, and nor can the files that it read. {NOT_CRYPTOGRAPHIC}
      </Text>
      {outdated.length > 0 && <Notice status="warning">Since this run: {outdated.join(' ')}</Notice>}
      <TextInput label="Your name" value={name} onChange={(event) => setName(event.target.value)} data-autofocus />
      <Textarea
        size="xs"
        label="Comment"
        rows={3}
        value={comment}
        onChange={(event) => setComment(event.target.value)}
      />
    </FormDialog>
  );
}

export function Signed({ run, signed: { name, time, comment } }: { run: number; signed: SignOff }) {
  const evidence = (
    <Button leftSection={<IconDownload size={15} />} onClick={() => downloadEvidence(run)}>
      Evidence
    </Button>
  );
  return (
    <Notice status="info" action={evidence}>
      <Text>
        <b style={{ fontWeight: 600 }}>Signed off by {name}</b>, {when(time)}
        {comment && `: ${comment}`}
      </Text>
      <Text size="xs">{NOT_CRYPTOGRAPHIC}</Text>
    </Notice>
  );
}
