import { Button, Group, Modal, NativeSelect, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { type Format, formatLabel, NAMED_FORMATS } from '../../core/fields/formats';
import { linesEquation } from '../../core/reading/account';
import type { Upload } from '../../core/reading/read-file';
import { mergeReadings, type Reading } from '../../core/reading/settings';
import { bytesText } from '../../core/words';
import { useQuery } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { DatePatternInput } from '../shared/DatePatternInput';
import { Part } from '../shared/Screen';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { ReadingChoices } from './ReadingChoices';

interface Props {
  uploads: Upload[];
  reading: Reading;
  onApply(reading: Reading): void;
  onClose(): void;
}

/** "How this file was read", with every choice changeable and a live preview. */
export default function ReadingDialog({ uploads, reading: saved, onApply, onClose }: Props) {
  const [reading, setReading] = useState(saved);
  const change = (part: Reading) => setReading(mergeReadings({}, { ...reading, ...part }));
  const tried = useQuery(
    'tryReading',
    { uploads: uploads.map(({ name, file }) => ({ name, file })), reading },
    { delay: 150, keep: true },
  );
  const draft = tried.data?.draft;
  const described = useQuery('describeFields', draft && !tried.job ? { draft } : undefined);
  const job = tried.job ?? described.job;
  const problem = tried.problem ?? described.problem;

  const [patternFor, askPattern] = useState<string>();
  const setType = (field: string, as?: Format) => {
    change({
      types: [...(reading.types?.filter((type) => type.field !== field) ?? []), ...(as ? [{ field, as }] : [])],
    });
    askPattern(undefined);
  };
  const typeChoice = (field: string) => {
    const chosen = reading.types?.find((type) => type.field === field)?.as;
    const found = described.data?.find(({ name }) => name === field);
    const detected = chosen || !found ? 'Auto' : `${found.type}${found.unsettled ? ', unsettled' : ''}`;
    return (
      <>
        <div className="clip">{field}</div>
        <NativeSelect
          size="xs"
          aria-label={`Type of ${field}`}
          data={[
            { value: '', label: detected },
            ...[...new Set([...NAMED_FORMATS, chosen ?? 'text'])].map((value) => ({
              value,
              label: formatLabel(value),
            })),
            { value: 'pattern', label: 'Date, in another pattern…' },
          ]}
          value={chosen ?? ''}
          onChange={({ target: { value } }) =>
            value === 'pattern' ? askPattern(field) : setType(field, (value as Format) || undefined)
          }
        />
      </>
    );
  };

  return (
    <Modal opened onClose={onClose} title="How this file was read" size={1240} yOffset="4vh">
      <div
        style={{
          display: 'grid',
          gridTemplateColumns: '370px minmax(0, 1fr)',
          gap: 20,
          height: 'min(660px, 92vh - 130px)',
        }}
      >
        <Stack gap={18} style={{ overflow: 'auto' }}>
          <ReadingChoices reading={reading} account={tried.data?.files[0]} change={change} />
          {tried.data?.files.map((file) => (
            <Part key={file.name} order={3} title={file.name} hint={bytesText(file.size)}>
              <Text fw={500}>{linesEquation(file.lines)}</Text>
              {file.notes.map((note) => (
                <Text key={note} size="xs" className="wrap">
                  {note}
                </Text>
              ))}
            </Part>
          ))}
          {described.data?.some(({ notes }) => notes.length) && (
            <Part order={3} title="Fields">
              {described.data.flatMap(({ notes }) =>
                notes.map((note) => (
                  <Text key={note} size="xs" className="wrap">
                    {note}
                  </Text>
                )),
              )}
            </Part>
          )}
        </Stack>
        <Stack gap={8} mih={0}>
          {problem && <ProblemNotice problem={problem} />}
          {patternFor && <DatePatternInput field={patternFor} onUse={(pattern) => setType(patternFor, pattern)} />}
          {draft && (
            <Stack className="card" gap={0} flex={1} mih={0}>
              <DataGrid
                view={{ table: { draft } }}
                label="Preview of the file"
                header={{ height: 66, width: 150, render: typeChoice }}
              />
            </Stack>
          )}
        </Stack>
      </div>
      <Group justify="end" gap="xs" mt="md" wrap="nowrap" h={36}>
        <div style={{ flex: 1 }}>{job && <Waiting job={job} title="Reading" />}</div>
        <Button onClick={onClose}>Discard changes</Button>
        <Button
          variant="filled"
          disabled={!!tried.problem}
          onClick={() => {
            onClose();
            if (JSON.stringify(reading) !== JSON.stringify(saved)) onApply(reading);
          }}
        >
          Apply
        </Button>
      </Group>
    </Modal>
  );
}
