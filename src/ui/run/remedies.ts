import type { OperationAudit } from '../../core/runs/audit';
import type { Dtp } from '../../core/workspace/dtp';

export type Mend = (dtp: Dtp) => Dtp;

/** Changes to the DTP that would get past an operation's error: an answer to its question, or an operation before it. */
export function remedies({ problem, index }: OperationAudit): { label: string; mend: Mend }[] {
  const { question, repeatedKey: keys, place } = problem ?? {};
  if (keys && place?.dataset) {
    const dedupe = { operation: 'delete-multiple-keys' as const, target: place.dataset, keys };
    return [
      {
        label: `Add Delete Multiple Keys on ${place.dataset}`,
        mend: (dtp) => ({ ...dtp, operations: dtp.operations.toSpliced(index, 0, dedupe) }),
      },
    ];
  }
  return (question?.choices ?? []).map(({ format: as, label }) => ({
    label,
    mend(dtp) {
      const { dataset, field } = question as NonNullable<typeof question>;
      const known = dtp.datasets?.[dataset];
      const types = [...(known?.read?.types ?? []).filter((type) => type.field !== field), { field, as }];
      return { ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...known, read: { ...known?.read, types } } } };
    },
  }));
}
