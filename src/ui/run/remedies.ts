import type { Format } from '../../core/fields/formats';
import { keysIgnoring } from '../../core/matching/key-fields';
import { type Ignorable, withIgnored } from '../../core/matching/options';
import type { Operation } from '../../core/operations/registry';
import type { Question } from '../../core/problem';
import type { Anomalies } from '../../core/runs/anomalies';
import type { OperationAudit } from '../../core/runs/audit';
import type { Dtp } from '../../core/workspace/dtp';
import { LOADED } from '../../core/workspace/starts';

export type Mend = (dtp: Dtp) => Dtp;

/** Has the DTP read the field that was asked about in this format. */
export const answer =
  ({ dataset, field }: Question, as: Format): Mend =>
  (dtp) => {
    const known = dtp.datasets?.[dataset];
    const types = [...(known?.read?.types ?? []).filter((type) => type.field !== field), { field, as }];
    return { ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...known, read: { ...known?.read, types } } } };
  };

export const startFrom =
  (dataset: string, from: string | undefined): Mend =>
  (dtp) => ({ ...dtp, datasets: { ...dtp.datasets, [dataset]: { ...dtp.datasets?.[dataset], from } } });

export const startWords = (from: string): string => (from === LOADED ? 'The rows as loaded' : `The result of ${from}`);

/** Changes to the DTP that would get past an operation's error: an answer to its question, or an operation before it. */
export function remedies({ problem, index }: OperationAudit): { label: string; mend: Mend }[] {
  const { question, repeatedKey: keys, starts, place } = problem ?? {};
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
  const mend =
    (part: object): Mend =>
    (dtp) => ({ ...dtp, operations: dtp.operations.with(index, { ...dtp.operations[index], ...part } as Operation) });
  if (settings.operation === 'check-missing-keys' || settings.operation === 'delete-missing-keys') {
    return (more: Ignorable[][]) =>
      mend({ match: settings.match?.map((pair, at) => ({ ...pair, ignore: withIgnored(pair.ignore, more[at]) })) });
  }
  if (settings.operation !== 'check-multiple-keys' && settings.operation !== 'delete-multiple-keys') return undefined;
  return (more: Ignorable[][]) => mend({ keys: keysIgnoring(settings.keys?.length ? settings.keys : keyFields, more) });
}
