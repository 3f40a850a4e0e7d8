import { Button, Group, Stack, Text } from '@mantine/core';
import type { VersionSummary } from '../../core/api/overview';
import type { Reading } from '../../core/reading/settings';
import { act } from '../backend/act';
import { StatusIcon } from '../shared/Status';

const MOST_NOTES = 4;

export const setReading = (dataset: string, reading: Reading) =>
  act('Reading the file again', (job) => job.call('setReading', { dataset, reading }));

/** What was unusual about a dataset's files, with one click to leave out a total or a footer. */
export function FileNotes({
  dataset,
  version: { files, reading, loaded, warnings = [] },
}: {
  dataset: string;
  version: VersionSummary;
}) {
  const notes = [
    ...warnings,
    ...files.flatMap((file) => file.notes.map((note) => (files.length > 1 ? `${file.name}: ${note}` : note))),
  ];
  const total = files.some(({ likelyTotal }) => likelyTotal) && !reading.total;
  const footer = files.some(({ likelyFooter }) => likelyFooter) && !reading.footer;
  if (!loaded || notes.length === 0) return null;
  const status = total || footer || warnings.length ? 'warning' : 'info';
  return (
    <Group data-status={status} bg="var(--tone-soft)" px={12} py={8} gap={8} style={{ flex: 'none' }}>
      <StatusIcon status={status} />
      <Stack gap={0} flex="1 1 200px">
        {notes.slice(0, MOST_NOTES).map((note) => (
          <Text key={note} size="xs" className="wrap">
            {note}
          </Text>
        ))}
        {notes.length > MOST_NOTES && (
          <Text size="xs">{notes.length - MOST_NOTES} more under “How this file was read”.</Text>
        )}
      </Stack>
      {total && <Button onClick={() => setReading(dataset, { ...reading, total: 'skip' })}>Leave out the total</Button>}
      {footer && (
        <Button onClick={() => setReading(dataset, { ...reading, footer: 'skip' })}>Leave out the notes</Button>
      )}
    </Group>
  );
}
