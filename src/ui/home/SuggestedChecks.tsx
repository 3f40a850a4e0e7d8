import { useQuery } from '../backend/use-query';
import { SuggestionList } from '../shared/SuggestionList';
import { startCheck } from './starting';

/** Relations among the files just added, each one click from a check. */
export function SuggestedChecks({ datasets, involving }: { datasets: string[]; involving?: string }) {
  const { data } = useQuery('suggestChecks', datasets.length > 1 ? { datasets, involving } : undefined);
  if (!data?.length) return null;
  return (
    <SuggestionList
      label="Suggested checks"
      heading="Suggested checks, from the fields’ names and values"
      suggestions={data}
      onPick={(check) => startCheck(() => check)}
    />
  );
}
