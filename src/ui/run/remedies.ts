import type { Anomalies } from '../../core/findings/anomalies';
import type { Operation } from '../../core/operations/registry';
import { definitionOf } from '../../core/operations/registry';
import type { Question } from '../../core/query/question';
import { mergeOptions, type ReadOptions } from '../../core/reading/settings';
import type { OperationAudit } from '../../core/runs/audit';
import type { Dtp } from '../../core/runs/dtp';
import type { Format } from '../../core/values/formats';
import type { Ignorable } from '../../core/values/key-options';
import { LOADED } from '../../core/workspace/starts';

export type Mend = (dtp: Dtp) => Dtp;

const reading =
  (dataset: string, read: ReadOptions): Mend =>
  (dtp) => {
    const known = dtp.datasets?.[dataset];
    return { ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...known, read: mergeOptions(known?.read, read) } } };
  };

/** Has the DTP read the field that was asked about in this format. */
export const answer = ({ dataset, field }: Question, as: Format): Mend => reading(dataset, { types: [{ field, as }] });

export const startFrom =
  (dataset: string, from: string | undefined): Mend =>
  (dtp) => ({ ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...dtp.datasets?.[dataset], from } } });

export const startWords = (from: string): string => (from === LOADED ? 'The rows as loaded' : `The result of ${from}`);

/** Changes to the DTP that would get past an operation's error: an answer to its question, or an operation before it. */
export function remedies({ problem, index }: OperationAudit): { label: string; mend: Mend }[] {
  const { question, readings, repeatedKey: keys, starts, place } = problem ?? {};
  if (readings) return readings.map(({ label, read }) => ({ label, mend: reading(place?.dataset ?? '', read) }));
  if (starts) return starts.map((from) => ({ label: startWords(from), mend: startFrom(place?.dataset ?? '', from) }));
  if (keys && place?.dataset) {
    const dedupe = { operation: 'delete-multiple-keys' as const, target: place.dataset, keys };
    return [
      {
        label: `Add Delete Multiple Keys on ${place.dataset}`,
        mend: (dtp) => ({ ...dtp, operations: dtp.operations.toSpliced(index, 0, dedupe) }),
      },
    ];
  }
  return question ? question.choices.map(({ format, label }) => ({ label, mend: answer(question, format) })) : [];
}

/** How to have an operation ignore more in each part of its key, if it can be told to. */
export function ignoreRemedy({ settings, index }: OperationAudit, { keyFields }: Anomalies) {
  const { ignoring } = definitionOf(settings);
  if (!ignoring) return undefined;
  return (more: Ignorable[][]): Mend =>
    (dtp) => {
      const mended = { ...dtp.operations[index], ...ignoring(settings, more, keyFields) } as Operation;
      return { ...dtp, operations: dtp.operations.with(index, mended) };
    };
}
