import { Button, Group, Text } from '@mantine/core';
import type { Format } from '../../core/fields/formats';
import type { Problem, Question } from '../../core/problem';
import { type Look, Notice } from '../shared/Status';

interface Props {
  status: Look;
  /** The verdict, then what goes with it. */
  messages: string[];
  problem?: Problem;
  large?: boolean;
  onAnswer?(question: Question, format: Format): void;
}

export function Verdict({ status, messages: [verdict, ...notes], problem, large, onAnswer }: Props) {
  const question = problem?.question;
  return (
    <Notice status={status}>
      <Text size={large ? 'lg' : 'md'} fw={550} lh="20px" data-testid={large ? 'verdict' : 'preview-verdict'}>
        {verdict}
      </Text>
      {notes.map((note) => (
        <Text key={note}>{note}</Text>
      ))}
      {problem?.detail && problem.code !== 'formula' && (
        <details>
          <summary>Technical detail</summary>
          {problem.detail}
        </details>
      )}
      {question && onAnswer && (
        <Group gap={8} mt={4}>
          {question.choices.map(({ format, label }) => (
            <Button key={format} maw="100%" title={label} onClick={() => onAnswer(question, format)}>
              {label}
            </Button>
          ))}
        </Group>
      )}
    </Notice>
  );
}
