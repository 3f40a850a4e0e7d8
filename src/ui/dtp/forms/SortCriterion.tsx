import { Select } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { findName } from '../../../core/base/words';
import { nameInFormula, parseSort } from '../../../core/sql/formula';
import { IconButton } from '../../shared/buttons';
import { Part } from '../../shared/Screen';
import { useSurroundings } from './context';
import { AddButton, FieldPicker } from './pickers';
import { SqlEditor } from './SqlEditor';

interface Term {
  field: string;
  descending: boolean;
}

const DIRECTIONS = [
  { value: 'asc', label: 'Lowest or earliest' },
  { value: 'desc', label: 'Highest or latest' },
];

/** The criterion as fields and directions, if it is no more than that. */
function simpleTerms(criterion: string, names: string[]): Term[] | undefined {
  try {
    const terms = (criterion.trim() ? parseSort(criterion) : []).map(
      ({ tokens: [token, more], descending, nullsFirst }) => ({
        field:
          !more && !nullsFirst && (token?.kind === 'word' || token?.kind === 'name') && findName(names, token.value),
        descending,
      }),
    );
    return terms.every(({ field }) => field) ? (terms as Term[]) : undefined;
  } catch {
    return undefined;
  }
}

/** Pickers that write the SQL, and the SQL itself. */
export function SortCriterion({
  dataset,
  value = '',
  onChange,
}: {
  dataset: string;
  value?: string;
  onChange(sort: string | undefined): void;
}) {
  const names = useSurroundings().fields.get(dataset) ?? [];
  const terms = simpleTerms(value, names);
  const write = (next: Term[]) =>
    onChange(
      next.map(({ field, descending }) => nameInFormula(field) + (descending ? ' desc' : '')).join(', ') || undefined,
    );
  const unused = names.findLast((name) => !terms?.some(({ field }) => field === name));
  return (
    <Part
      order={3}
      title="Sort criterion"
      hint={
        value.trim()
          ? 'The first row of each key stays. Ties go to the earlier row.'
          : 'None given: rows sort by all fields, ascending, and the first of each key stays.'
      }
    >
      {terms?.map((term, at) => (
        <div key={at} className="form-row">
          <FieldPicker
            label={`Sort field ${at + 1}`}
            dataset={dataset}
            value={term.field}
            onChange={(field) => write(terms.with(at, { ...term, field }))}
          />
          <Select
            aria-label={`Row to keep by sort field ${at + 1}`}
            data={DIRECTIONS}
            value={term.descending ? 'desc' : 'asc'}
            onChange={(direction) => write(terms.with(at, { ...term, descending: direction === 'desc' }))}
          />
          <IconButton
            icon={IconX}
            label={`Remove sort field ${at + 1}`}
            onClick={() => write(terms.toSpliced(at, 1))}
          />
        </div>
      ))}
      {terms && unused && (
        <AddButton label="Add sort field" onClick={() => write([...terms, { field: unused, descending: true }])} />
      )}
      <SqlEditor
        label="Sort criterion as SQL"
        example="Or as SQL: Modified desc, Amount"
        sides={{ target: dataset }}
        value={value}
        onChange={(text) => onChange(text || undefined)}
      />
    </Part>
  );
}
