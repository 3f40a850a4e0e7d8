import { IconArrowsExchange } from '@tabler/icons-react';
import { act } from '../../backend/act';
import { IconButton } from '../../shared/buttons';
import { useSurroundings } from './context';
import { DatasetPicker } from './pickers';

interface Chosen {
  target: string;
  source: string;
}

type Match = { target: string; source: string }[];

/** Fills in Matching Fields for two datasets, if the workspace has both. */
export function useSuggestedMatch(): (chosen: Chosen) => Promise<Match> {
  const { versions } = useSurroundings();
  return async ({ target, source }) =>
    (versions.has(target) &&
      versions.has(source) &&
      (await act('Looking for Matching Fields', (job) => job.call('suggestMatch', { target, source })))) ||
    [];
}

/** Target and source. Choosing either brings Matching Fields that suit the two. */
export function Sides({
  value: { target, source },
  hints,
  onChange,
}: {
  value: Chosen;
  hints: [string, string];
  onChange(part: Partial<Chosen & { match: Match }>): void;
}) {
  const suggest = useSuggestedMatch();
  const choose = async (chosen: Chosen) => onChange({ ...chosen, match: await suggest(chosen) });
  return (
    <div className="form-row">
      <DatasetPicker
        label="Target"
        hint={hints[0]}
        value={target}
        onChange={(name) => choose({ target: name, source })}
      />
      <DatasetPicker
        label="Source"
        hint={hints[1]}
        value={source}
        onChange={(name) => choose({ target, source: name })}
      />
      <div style={{ marginTop: 21 }}>
        <IconButton
          icon={IconArrowsExchange}
          label="Swap target and source"
          onClick={() => choose({ target: source, source: target })}
        />
      </div>
    </div>
  );
}
