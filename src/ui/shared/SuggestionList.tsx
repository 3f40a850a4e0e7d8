import { Text, UnstyledButton } from '@mantine/core';
import { count, list, matchShare, plural } from '../../core/base/words';
import { grouped } from '../../core/values/money';
import type { Counted, Suggested } from '../../core/workspace/suggested';
import { useQuery } from '../backend/use-query';
import { StatusIcon } from './Status';

function Title({ suggested: { settings, sure, joins } }: { suggested: Suggested }) {
  const side = (name: string, parts?: string[]) => (
    <>
      <b>{name}</b>
      {parts && ` (${parts.length} files)`}
    </>
  );
  const on = <span className="muted">on</span>;
  if ('keys' in settings)
    return (
      <span className="wrap">
        Duplicates in <b>{settings.target}</b> {on} {settings.keys.join(', ')}
      </span>
    );
  const pairs = settings.match.map(({ target, source }) => (target === source ? target : `${target} → ${source}`));
  return (
    <span className="wrap">
      {side(settings.target, joins?.target)} against {side(settings.source, joins?.source)} {on} {pairs.join(', ')}
      {!sure && <span className="muted"> (a guess)</span>}
    </span>
  );
}

function outcome(counted: NonNullable<Counted>): string {
  if (counted === 'asks') return 'Open it to answer a question first';
  const { counts, totals = [] } = counted;
  const { rowsIn = 0, rowsChecked, missingRows = 0, repeatedRows = 0, repeatedKeys = 0 } = counts;
  if (rowsChecked === undefined) return `${plural(rowsIn, 'row')}, ${count(repeatedRows - repeatedKeys)} repeated`;
  const nets = totals.filter(({ of, debits, credits }) => of === 'missing' && /[1-9]/.test(debits + credits));
  const worth = list(
    nets.map(({ net, currency = '' }) => `${grouped(net)} ${currency}`.trim()),
    3,
  );
  return `${matchShare(rowsChecked, missingRows)}, ${count(missingRows)} missing${worth && `, worth ${worth}`}`;
}

interface Props {
  label: string;
  heading: string;
  suggestions: Suggested[];
  /** What the first one finds, if that is known. */
  counted?: Counted;
  /** Set while the files are not stored, so that the others cannot be counted yet. */
  isEarly?: boolean;
  caveats?: string[];
  onPick(suggested: Suggested): void;
}

function Line({
  suggested,
  counted,
  isEarly,
  onPick,
}: { suggested: Suggested } & Pick<Props, 'counted' | 'isEarly' | 'onPick'>) {
  const { data = counted } = useQuery('countSuggested', counted === undefined && !isEarly ? suggested : undefined);
  return (
    <UnstyledButton className="suggestion" onClick={() => onPick(suggested)}>
      <Title suggested={suggested} />
      <span className="outcome">{data && outcome(data)}</span>
    </UnstyledButton>
  );
}

/** Checks to pick from, each with what it would find. */
export const SuggestionList = ({ label, heading, suggestions, counted, caveats = [], ...shared }: Props) => (
  <section aria-label={label} className="card">
    <Text size="xs" c="dimmed" fw={500} px={12} py={7} bg="var(--panel)">
      {heading}
    </Text>
    {suggestions.map((suggested, at) => (
      <Line key={JSON.stringify(suggested)} suggested={suggested} counted={at ? undefined : counted} {...shared} />
    ))}
    {caveats.map((text) => (
      <p key={text} className="caveat wrap" data-status="warning">
        <StatusIcon status="warning" /> {text}
      </p>
    ))}
  </section>
);
