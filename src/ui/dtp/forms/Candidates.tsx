import { findName } from '../../../core/base/words';
import { type MatchingFields, nonBlank, type Pair } from '../../../core/operations/matching/matching-fields';
import type { Operation } from '../../../core/operations/registry';
import { definitionOf } from '../../../core/operations/registry';
import type { Check, Suggestion } from '../../../core/suggestions/checks';
import type { Suggested } from '../../../core/workspace/suggested';
import { useQuery } from '../../backend/use-query';
import { SuggestionList } from '../../shared/SuggestionList';
import { useSurroundings } from './context';

/** Whether an operation waits for the user to say how its two datasets match. */
export function lacksMatchingFields(operation: Operation): boolean {
  if (operation.disabled) return false;
  if ('references' in operation) return operation.references.some(({ match }) => match.length === 0);
  if (!('match' in definitionOf(operation).settings.shape)) return false;
  const { match = [], validBetween = [], conditions = [] } = operation as MatchingFields;
  return match.length + validBetween.length + nonBlank(...conditions).length === 0;
}

interface Props {
  target: string;
  source: string;
  pairs: Pair[] | undefined;
  /** Whether checks of the source against the target are offered too. */
  eitherWay?: boolean;
  onPick(check: Check): void;
}

/** Ways to match two datasets, while the form has no pair, or one whose field is gone. */
export function Candidates({ target, source, pairs = [], eitherWay, onPick }: Props) {
  const { versions, fields } = useSurroundings();
  const isGone = (dataset: string, name?: string) => !!name && !findName(fields.get(dataset) ?? [], name);
  const isOpen = pairs.length === 0 || pairs.some((pair) => isGone(target, pair.target) || isGone(source, pair.source));
  const datasets = isOpen && versions.has(target) && versions.has(source) ? [target, source] : undefined;
  const { data: likeliest } = useQuery(
    'suggestChecks',
    datasets && { datasets, target: eitherWay ? undefined : target },
  );
  // The user may mean the less usual way round, such as customers with no order.
  const lacksOwnWay = likeliest?.every((check) => check.target !== target);
  const { data: ownWay = [] } = useQuery('suggestChecks', datasets && lacksOwnWay ? { datasets, target } : undefined);
  const data = [...(likeliest ?? []), ...(lacksOwnWay ? ownWay.slice(0, 1) : [])];
  if (data.length === 0) return null;
  const heading =
    data[0]?.sure && !lacksOwnWay
      ? 'Pick this check, or add pairs of your own.'
      : 'The files do not show which check you mean. Pick one, or add pairs of your own.';
  const suggestions = data.map(
    ({ sure, ...check }): Suggested => ({ settings: { operation: 'check-missing-keys', ...check }, sure }),
  );
  const pick = (picked: Suggested) => {
    const { sure, ...check } = data[suggestions.indexOf(picked)] as Suggestion;
    onPick(check);
  };
  return <SuggestionList label="Possible checks" heading={heading} suggestions={suggestions} onPick={pick} />;
}
