import { Text, UnstyledButton } from '@mantine/core';
import { count, matchShare } from '../../core/base/words';
import type { Check, Suggestion } from '../../core/suggestions/checks';
import { useQuery } from '../backend/use-query';

function Suggested({ suggestion: { sure, ...check }, onPick }: { suggestion: Suggestion; onPick(check: Check): void }) {
  const { target, source, match } = check;
  const { data: counts } = useQuery('matchRate', check);
  const pairs = match.map((pair) => (pair.target === pair.source ? pair.target : `${pair.target} → ${pair.source}`));
  return (
    <UnstyledButton className="suggestion" onClick={() => onPick(check)}>
      <span className="wrap">
        <b>{target}</b> against <b>{source}</b> <span className="muted">on</span> {pairs.join(', ')}
        {!sure && <span className="muted"> (a guess)</span>}
      </span>
      <span className="muted">
        {counts && `${matchShare(counts.rowsChecked, counts.missingRows)}, ${count(counts.missingRows)} missing`}
      </span>
    </UnstyledButton>
  );
}

interface Props {
  label: string;
  heading: string;
  suggestions: Suggestion[];
  onPick(check: Check): void;
}

/** Checks to pick from, each with what it would find. */
export const SuggestionList = ({ label, heading, suggestions, onPick }: Props) => (
  <section aria-label={label} className="card">
    <Text size="xs" c="dimmed" fw={500} px={12} py={7} bg="var(--panel)">
      {heading}
    </Text>
    {suggestions.map((suggestion) => (
      <Suggested key={JSON.stringify(suggestion)} suggestion={suggestion} onPick={onPick} />
    ))}
  </section>
);
