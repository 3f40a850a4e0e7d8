import { Button, Group, Modal, NativeSelect, SegmentedControl, Stack, Text } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { useState } from 'react';
import { bytesText } from '../../core/base/words';
import {
  agreementWords,
  agreesWithTotal,
  differenceWarnings,
  type FileInfo,
  linesEquation,
} from '../../core/reading/file-info';
import type { Upload } from '../../core/reading/read-file';
import { mergeOptions, type ReadOptions } from '../../core/reading/settings';
import { type Format, formatLabel, NAMED_FORMATS } from '../../core/values/formats';
import { useQuery } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { IconButton } from '../shared/buttons';
import { DatePatternInput } from '../shared/DatePatternInput';
import { Part } from '../shared/Screen';
import { Notice, ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { Doubts } from './Doubts';
import { CHOICE_WORDS, FileLines } from './FileLines';
import { ReadingChoices } from './ReadingChoices';

const VIEWS = ['The rows', 'Every line'];

interface Props {
  uploads: Upload[];
  reading: ReadOptions;
  /** How the files stand read now, if they do. */
  accounts?: FileInfo[];
  /** Absent for files that newer ones have replaced. */
  onApply?(reading: ReadOptions): void;
  onClose(): void;
}

/** "How this file was read", with every choice changeable and a live preview. */
export default function ReadingDialog({ uploads, reading: saved, accounts, onApply, onClose }: Props) {
  const [reading, setReading] = useState(saved);
  const change = (part: ReadOptions) => setReading(mergeOptions({}, { ...reading, ...part }));
  const [showsLines, showLines] = useState(false);
  const files = uploads.map(({ name, file }) => ({ name, file }));
  const tried = useQuery('tryReading', { uploads: files, reading }, { delay: 150, keep: true });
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
          <ReadingChoices
            reading={reading}
            account={tried.data?.files[0]}
            sheets={tried.problem?.sheets}
            change={change}
          />
          {reading.lines && (
            <Part
              order={3}
              title="Your choices about lines"
              hint="They hold for next month’s file too. # stands for any number or date."
            >
              {reading.lines.map((choice) => (
                <Group key={choice.like} gap={4} justify="space-between" wrap="nowrap">
                  <Text size="xs" className="wrap">
                    <b style={{ fontWeight: 600 }}>{CHOICE_WORDS[choice.as]}:</b> {choice.like.replaceAll('|', ' | ')}
                  </Text>
                  <IconButton
                    icon={IconX}
                    label={`Forget ${choice.like}`}
                    onClick={() => change({ lines: reading.lines?.filter((other) => other !== choice) })}
                  />
                </Group>
              ))}
            </Part>
          )}
          <Doubts files={tried.data?.files ?? []} onChoose={(read) => setReading(mergeOptions(reading, read))} />
          {tried.data?.files.map((file) => (
            <Part key={file.name} order={3} title={file.name} hint={bytesText(file.size)}>
              <Text fw={500}>{linesEquation(file.lines)}</Text>
              {file.differences && (
                <Notice status={agreesWithTotal(file) ? 'success' : 'warning'}>
                  <Text size="xs">{differenceWarnings([file])[0] ?? `${agreementWords(file)}.`}</Text>
                </Notice>
              )}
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
          {tried.data?.files[0]?.kind !== 'parquet' && (
            <SegmentedControl
              size="xs"
              aria-label="What to show"
              style={{ alignSelf: 'start', flex: 'none' }}
              data={VIEWS}
              value={VIEWS[Number(showsLines)]}
              onChange={(view) => showLines(view === VIEWS[1])}
            />
          )}
          {showsLines && !tried.problem && <FileLines uploads={files} reading={reading} onChange={setReading} />}
          {problem && <ProblemNotice problem={problem} />}
          {patternFor && <DatePatternInput field={patternFor} onUse={(pattern) => setType(patternFor, pattern)} />}
          {draft && !showsLines && (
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
        <div style={{ flex: 1 }}>
          {job ? (
            <Waiting job={job} title="Reading" />
          ) : (
            !onApply && (
              <Text c="dimmed">These files have been replaced. Restore their version to read them in another way.</Text>
            )
          )}
        </div>
        <Button onClick={onClose}>Discard changes</Button>
        <Button
          variant="filled"
          disabled={!onApply || !!problem || !!tried.job || (reading.types !== saved.types && !!job)}
          onClick={() => {
            onClose();
            // An earlier release may have read the same files in another way.
            const linesOf = (of?: FileInfo[]) => of?.map(({ lines }) => linesEquation(lines));
            const [before, now] = [
              [saved, linesOf(accounts)],
              [reading, linesOf(tried.data?.files)],
            ];
            if (JSON.stringify(before) !== JSON.stringify(now)) onApply?.(reading);
          }}
        >
          Apply
        </Button>
      </Group>
    </Modal>
  );
}
