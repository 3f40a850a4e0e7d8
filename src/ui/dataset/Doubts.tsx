import { Group, Stack, Text } from '@mantine/core';
import { doubtsIn, type FileInfo } from '../../core/reading/file-info';
import type { ReadOptions } from '../../core/reading/settings';
import { AnswerButton } from '../shared/buttons';

const MOST_DOUBTS = 2;

/** The first things that could not be proven about some files, each with its answers. */
export function Doubts({ files, onChoose }: { files: FileInfo[]; onChoose(read: ReadOptions): void }) {
  return doubtsIn(files)
    .slice(0, MOST_DOUBTS)
    .map(({ file, text, choices }) => (
      <Stack key={file + text} gap={6}>
        <Text size="xs" fw={500} className="wrap">
          {files.length > 1 && `${file}: `}
          {text}
        </Text>
        <Group gap={8}>
          {choices.map(({ label, read }) => (
            <AnswerButton key={label} onClick={() => onChoose(read)}>
              {label}
            </AnswerButton>
          ))}
        </Group>
      </Stack>
    ));
}
