import { Button, Group, Stack, Text } from '@mantine/core';
import type { VersionSummary } from '../../core/api/overview';
import { quoted } from '../../core/base/words';
import {
  agreementWords,
  agreesWithTotal,
  differenceWarnings,
  doubtsIn,
  type FileInfo,
} from '../../core/reading/file-info';
import { mergeOptions, type ReadOptions } from '../../core/reading/settings';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { arrived } from '../home/arrivals';
import { StatusIcon } from '../shared/Status';
import { Doubts } from './Doubts';

const MOST_NOTES = 4;
const MOST_SHEETS = 6;

export const setReading = (dataset: string, reading: ReadOptions) =>
  act('Reading the file again', (job) => job.call('setReading', { dataset, reading }));

const addSheet = ({ name, file }: FileInfo, sheet: string) =>
  act('Adding the sheet', async (job) =>
    arrived(await job.call('addDataset', { uploads: [{ name, file }], name: sheet, reading: { sheet } })),
  );

/** What was unusual about a dataset's files, with one click to settle a doubt or to add another sheet. */
export function FileNotes({ dataset, version }: { dataset: string; version: VersionSummary }) {
  const { files, reading, loaded } = version;
  const inUse = useOverview().datasets.flatMap(({ versions }) => versions.at(-1)?.files ?? []);
  const about = (file: FileInfo, note: string) => (files.length > 1 ? `${file.name}: ${note}` : note);
  const warnings = [...(version.warnings ?? []), ...differenceWarnings(files)];
  const agreeing = files.filter(agreesWithTotal);
  const notes = [
    ...warnings,
    ...agreeing.map((file) => about(file, `${agreementWords(file)}.`)),
    ...files.flatMap((file) => file.notes.map((note) => about(file, note))),
  ];
  const doubts = doubtsIn(files);
  const [only] = files.length === 1 ? files : [];
  const sheets =
    only?.otherTables?.filter((sheet) => !inUse.some((file) => file.sha256 === only.sha256 && file.sheet === sheet)) ??
    [];
  if (!loaded || notes.length + doubts.length + sheets.length === 0) return null;
  const status =
    doubts.length + warnings.length > 0 ? 'warning' : agreeing.length === files.length ? 'success' : 'info';
  return (
    <Group
      data-status={status}
      bg="var(--tone-soft)"
      px={12}
      py={8}
      gap={8}
      align="start"
      wrap="nowrap"
      style={{ flex: 'none' }}
    >
      <StatusIcon status={status} />
      <Stack gap={6} flex={1} miw={0}>
        <Doubts files={files} onChoose={(read) => setReading(dataset, mergeOptions(reading, read))} />
        {notes.length > 0 && (
          <div>
            {notes.slice(0, MOST_NOTES).map((note) => (
              <Text key={note} size="xs" className="wrap">
                {note}
              </Text>
            ))}
            {notes.length > MOST_NOTES && (
              <Text size="xs">{notes.length - MOST_NOTES} more under “How this file was read”.</Text>
            )}
          </div>
        )}
        {only && sheets.length > 0 && (
          <Group gap={8}>
            {sheets.slice(0, MOST_SHEETS).map((sheet) => (
              <Button key={sheet} maw="100%" onClick={() => addSheet(only, sheet)}>
                Add sheet {quoted(sheet)}
              </Button>
            ))}
          </Group>
        )}
      </Stack>
    </Group>
  );
}
