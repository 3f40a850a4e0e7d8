import type { ComponentType } from 'react';
import type { Operation, OperationId } from '../../../core/operations/registry';
import { CalculateFieldForm } from './CalculateFieldForm';
import { CombineDatasetsForm } from './CombineDatasetsForm';
import type { FormProps } from './context';
import { ExpectationForm } from './ExpectationForm';
import { FilterRowsForm } from './FilterRowsForm';
import { LoadRecordsForm } from './LoadRecordsForm';
import { MissingKeysForm } from './MissingKeysForm';
import { CheckMultipleKeysForm, DeleteMultipleKeysForm } from './MultipleKeysForm';
import { ReferencesForm } from './ReferencesForm';
import { SummariseForm } from './SummariseForm';

/** What a new operation starts from: the dataset last worked on, and another with Matching Fields that suit the two. */
export interface Start {
  target: string;
  source: string;
  match: { target: string; source: string }[];
}

interface Entry<Id extends OperationId> {
  Form: ComponentType<FormProps<Id>>;
  create(start: Start): Omit<Operation<Id>, 'operation'>;
  /** Whether it needs `source` and `match` looked for. */
  paired?: boolean;
}

export const FORMS: { [Id in OperationId]: Entry<Id> } = {
  'check-missing-keys': { Form: MissingKeysForm, create: (start) => start, paired: true },
  'delete-multiple-keys': { Form: DeleteMultipleKeysForm, create: ({ target }) => ({ target }) },
  'check-multiple-keys': { Form: CheckMultipleKeysForm, create: ({ target }) => ({ target }) },
  'delete-missing-keys': { Form: MissingKeysForm, create: (start) => start, paired: true },
  'filter-rows': { Form: FilterRowsForm, create: ({ target }) => ({ target, formula: '' }) },
  'calculate-field': { Form: CalculateFieldForm, create: ({ target }) => ({ target, field: '', formula: '' }) },
  'combine-datasets': {
    Form: CombineDatasetsForm,
    create: ({ target }) => ({ target: 'Combined', sources: [{ source: target }] }),
  },
  summarise: {
    Form: SummariseForm,
    create: ({ target }) => ({ target: `${target} summary`, source: target, totals: [{ take: 'count' }] }),
  },
  'resolve-missing-references': {
    Form: ReferencesForm,
    create: ({ target, ...reference }) => ({ target, references: [reference] }),
    paired: true,
  },
  'load-records': { Form: LoadRecordsForm, create: (start) => start, paired: true },
  expectation: {
    Form: ExpectationForm,
    create: ({ target }) => ({ expect: 'contains', first: { dataset: target }, second: { dataset: '' } }),
  },
};
