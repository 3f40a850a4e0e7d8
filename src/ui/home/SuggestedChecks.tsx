import { Text, UnstyledButton } from '@mantine/core';
import type { Suggestion } from '../../core/suggestions/checks';
import { matchShare } from '../../core/words';
import { useQuery } from '../backend/use-query';
import { startCheck } from './starting';

function Suggested({ suggestion }: { suggestion: Suggestion }) {
  const { target, source, match } = suggestion;
  const { data: counts } = useQuery('matchRate', suggestion);
  const pairs = match.map((pair) => (pair.target === pair.source ? pair.target : `${pair.target} → ${pair.source}`));
  return (
    <UnstyledButton className="suggestion" onClick={() => startCheck(() => suggestion)}>
      <span className="clip">
        <b className="clip">{target}</b> against <b className="clip">{source}</b> <span className="muted">on</span>{' '}
        {pairs.join(', ')}
      </span>
      <span className="muted">{counts && matchShare(counts.rowsChecked, counts.missingRows)}</span>
    </UnstyledButton>
  );
}

/** Relations among the files just added, each one click from a check. */
export function SuggestedChecks({ datasets, target }: { datasets: string[]; target?: string }) {
  const { data } = useQuery('suggestChecks', datasets.length > 1 ? { datasets, target } : undefined);
  if (!data?.length) return null;
  return (
    <section aria-label="Suggested checks" className="card">
      <Text size="xs" c="dimmed" fw={500} px={12} py={7} bg="var(--panel)">
        Suggested checks, from the fields’ names and values
      </Text>
      {data.map((suggestion) => (
        <Suggested key={JSON.stringify(suggestion)} suggestion={suggestion} />
      ))}
    </section>
  );
}
