import type { DatasetSummary } from '../../core/api/overview';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { SuggestionList } from '../shared/SuggestionList';
import { useArrivals } from './arrivals';
import { hasCopy, startSuggested } from './starting';

/** Checks among the files just added, each one click from a DTP. They show while the files are still being stored. */
export function SuggestedChecks({ added }: { added: DatasetSummary[] }) {
  const { early, adding, isStarting } = useArrivals();
  const { datasets } = useOverview();
  const { data, problem } = useQuery(
    'secondLook',
    adding || isStarting || added.length === 0 ? undefined : { datasets: added.map(({ name }) => name) },
    { version: JSON.stringify(datasets.map(({ versions }) => versions.at(-1)?.id)) },
  );
  const { suggestions = [], counted } = data ?? (problem ? undefined : early) ?? {};
  // The rows of a file that was dropped twice would count twice.
  if (suggestions.length === 0 || suggestions.some((suggested) => hasCopy(added, suggested))) return null;
  return (
    <SuggestionList
      label="Suggested checks"
      heading="Suggested checks, from the fields’ names and values"
      suggestions={suggestions}
      counted={counted}
      isEarly={!data}
      onPick={startSuggested}
    />
  );
}
