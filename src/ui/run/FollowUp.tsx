import { Button } from '@mantine/core';
import { definitionOf } from '../../core/operations/registry';
import type { OperationAudit } from '../../core/runs/audit';
import { startCheck } from '../home/starting';

/** Starts the further check that an operation's result suggests, if there is one. */
export function FollowUp({ step: { settings, counts } }: { step: OperationAudit }) {
  const { label, check } = definitionOf(settings).followUp?.(settings, counts) ?? {};
  if (!check) return null;
  return (
    <Button style={{ alignSelf: 'start' }} mt={4} onClick={() => startCheck(() => check)}>
      {label}
    </Button>
  );
}
