import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { OperationAudit } from '../../core/runs/audit';
import { AnswerButton } from '../shared/buttons';
import { DatePatternInput } from '../shared/DatePatternInput';
import { type Look, Notice } from '../shared/Status';
import { answer, type Mend, remedies } from './remedies';

interface Props {
  status: Look;
  /** The verdict, then what goes with it. */
  messages: string[];
  /** The operation that decided it. */
  step?: OperationAudit;
  large?: boolean;
  action?: ReactNode;
  onMend?(mend: Mend): void;
}

export function Verdict({ status, messages: [verdict, ...notes], step, large, action, onMend }: Props) {
  const problem = step?.problem;
  const question = problem?.question;
  const offers = step ? remedies(step) : [];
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
      {offers.length > 0 && onMend && (
        <Group gap={8} mt={4}>
          {offers.map(({ mend, label }) => (
            <AnswerButton key={label} onClick={() => onMend(mend)}>
              {label}
            </AnswerButton>
          ))}
        </Group>
      )}
      {question?.takesPattern && onMend && <DatePatternInput onUse={(pattern) => onMend(answer(question, pattern))} />}
      {action}
    </Notice>
  );
}
