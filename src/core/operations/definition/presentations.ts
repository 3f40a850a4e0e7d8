import type { Presentation } from '../../findings/presentation';
import { ACCEPTED_ROWS } from '../../findings/presentation';

const ALL_ROWS = { label: 'All rows', show: 'rows' } as const;
const BY_AMOUNT = { label: 'By amount', show: 'amounts' } as const;
const CAUSES = { title: 'Why they are missing', plural: 'Causes', fact: 'Cause', explainRows: true };
const NEAR_DUPLICATES = {
  title: 'Near duplicates',
  plural: 'Near duplicates',
  fact: 'Near duplicates',
  explainRows: false,
};

export const MISSING_ROWS: Presentation = {
  kind: 'missing',
  sheets: [ALL_ROWS, { label: 'Missing keys', show: 'keys' }, BY_AMOUNT],
  workbookSheets: ['Anomalies', 'Missing keys'],
  blankIsEmpty: true,
  hints: CAUSES,
};

export const REPEATED_ROWS: Presentation = {
  kind: 'repeated',
  sheets: [ALL_ROWS, { label: 'Repeated keys', show: 'keys' }, BY_AMOUNT],
  workbookSheets: ['Anomalies', 'Repeated keys'],
  leadHeading: 'First',
  hints: NEAR_DUPLICATES,
};

export const DELETED_ROWS: Presentation = {
  kind: 'deleted',
  sheets: [
    { label: 'By key', show: 'groups' },
    { label: 'Deleted rows', show: 'rows' },
  ],
  workbookSheets: ['Deleted rows'],
  leadHeading: 'Kept',
  hints: NEAR_DUPLICATES,
};

export const LISTED_ROWS: Presentation = { kind: 'different', sheets: [ALL_ROWS], workbookSheets: ['Anomalies'] };

/** Upgrades stored findings that have only a `kind`, by adding the presentation for that kind. */
export function withPresentation(stored: {
  kind: string;
  sheets?: unknown;
  matching?: unknown;
  keys?: unknown;
}): object {
  if (stored.sheets) return stored;
  const own: Presentation | undefined = [MISSING_ROWS, REPEATED_ROWS, DELETED_ROWS, LISTED_ROWS, ACCEPTED_ROWS].find(
    ({ kind }) => kind === stored.kind,
  );
  return { ...own, ...stored, hints: stored.matching || stored.keys ? own?.hints : undefined };
}
