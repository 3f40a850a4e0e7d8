import { Button } from '@mantine/core';
import { swapped } from '../../core/matching/matching-fields';
import type { OperationAudit } from '../../core/runs/audit';
import { startCheck } from '../home/starting';

/** After a clean check whose source has keys that nothing used, starts a DTP that lists those. */
export function OtherWay({ step: { settings, counts } }: { step: OperationAudit }) {
  if (!counts.unusedSourceKeys || settings.operation !== 'check-missing-keys') return null;
  if (settings.match?.some(({ formula }) => formula)) return null;
  const { target, source, match } = swapped(settings);
  return (
    <Button style={{ alignSelf: 'start' }} mt={4} onClick={() => startCheck(() => ({ target, source, match }))}>
      Check the other way
    </Button>
  );
}
