import { NativeSelect } from '@mantine/core';
import type { DatasetSummary } from '../../core/api/overview';
import type { SavedDtp } from '../../core/workspace/manifest';
import { LOADED, startingVersion } from '../../core/workspace/starts';
import { useOverview } from '../backend/client';
import { startFrom, startWords } from '../run/remedies';
import { Part } from '../shared/Screen';
import type { Edit } from './edits';

const ownsKeys = ({ versions }: DatasetSummary) => !!versions.at(-1)?.ownsKeys;

/** The version of each dataset that a DTP starts from, by the dataset's name. */
export function useStarts(saved: SavedDtp) {
  const { datasets, dtps } = useOverview();
  return new Map(
    datasets.flatMap((dataset) => {
      const version = startingVersion(dataset, saved, dtps, ownsKeys(dataset)) ?? dataset.versions.at(-1);
      return version ? [[dataset.name, version] as const] : [];
    }),
  );
}

/** What the DTP starts each of these datasets from, where another DTP has changed it or that is set. */
export function Starts({ saved, names, edit }: { saved: SavedDtp; names: string[]; edit: Edit }) {
  const { datasets, dtps } = useOverview();
  const starts = useStarts(saved);
  const pickers = datasets.flatMap((dataset) => {
    const { name, versions } = dataset;
    const from = saved.dtp.datasets?.[name]?.from;
    const makers = dtps.filter(
      ({ id }) =>
        id !== saved.id && versions.some(({ madeBy, descendsFrom }) => madeBy === id && descendsFrom.length > 0),
    );
    if (!names.includes(name) || ownsKeys(dataset) || (from === undefined && makers.length === 0)) return [];
    const start = starts.get(name);
    const newest = start?.descendsFrom.length ? makers.find(({ id }) => id === start.madeBy)?.dtp.name : undefined;
    const choices = [...new Set([LOADED, ...makers.map(({ dtp }) => dtp.name), from ?? LOADED])];
    return (
      <NativeSelect
        key={name}
        size="xs"
        label={`${name} starts from`}
        data={[
          { value: '', label: `Its newest rows${newest ? `, now the result of ${newest}` : ''}` },
          ...choices.map((value) => ({ value, label: startWords(value) })),
        ]}
        value={from ?? ''}
        onChange={(event) => edit(startFrom(name, event.target.value || undefined))}
      />
    );
  });
  return (
    pickers.length > 0 && (
      <Part order={3} title="Starts from">
        {pickers}
      </Part>
    )
  );
}
