import { cellTaker } from '../tables/body';
import type { Field, NewField } from '../tables/table';
import { conversionBetween, isSettled, showsConvention } from '../values/conversion';
import type { Format } from '../values/formats';
import type { Notation } from '../values/profile';
import type { DatasetSql } from './dataset-sql';

export interface DatasetField {
  side: DatasetSql;
  field: Field;
}

const valuesOf = ({ side, field }: DatasetField) =>
  side.profile(field).codes === 'leading-zeros' ? undefined : side.notation(field);

/**
 * The notation for a field that is filled from `parts`: that of the first part whose format is evident. List the
 * receiving field first. It should store `convention`, as its new cells alone may not show the format.
 */
export function commonFormat(parts: DatasetField[]): { notation?: Notation; convention?: Format } {
  const withValues = parts.flatMap((part) => {
    const notation = valuesOf(part);
    return notation ? [{ notation, settled: isSettled(part.side.profile(part.field)) }] : [];
  });
  const first =
    withValues.find(({ notation, settled }) => settled || notation.kind === 'date' || showsConvention(notation)) ??
    withValues[0];
  return { notation: first?.notation, convention: first?.settled ? first.notation.format : undefined };
}

/**
 * Whether a conversion from a notation changes any cell. Whole numbers with no grouping are the same in both formats.
 */
export const changesCells = (from: Notation): boolean =>
  from.kind === 'date' || from.style !== 'plain' || from.places > 0;

/**
 * How to copy a field's cells into a field with the notation `to`: as a `rule` that can be stored, and as the function
 * `cell`. `change` names the conversion, so that `Step.settle` can tell whether two notations copy differently.
 */
export function cellCopier(part: DatasetField, to: Notation | undefined) {
  const from = valuesOf(part);
  const { side, field } = part;
  const rule = {
    column: side.table.fields.indexOf(field),
    nulls: side.profile(field).nulls,
    conversion: conversionBetween(from, to),
  };
  const rewrites = !!(rule.conversion && from && changesCells(from));
  // A field with a rival always gets a `change`, so that the user is asked: the copy would not keep the rival.
  return {
    rule,
    cell: cellTaker(rule),
    rewrites,
    change: rewrites || field.rival ? `${from?.format} to ${to?.format}` : '',
  };
}

/** The settings of a new field that is filled from these, and the format that their cells are to be written in. */
export function commonField(parts: DatasetField[]): { field: Omit<NewField, 'name'>; notation?: Notation } {
  const { notation, convention = 'open' } = commonFormat(parts);
  const formats = parts.map(({ field }) => field.format ?? field.declared);
  const format = formats.every(Boolean)
    ? formats.find((each) => each === 'text' || each === notation?.format)
    : undefined;
  const storedNumbers =
    (notation?.format === 'number-point' && parts.some(({ field }) => field.storedNumbers)) || undefined;
  return { field: { storedNumbers, convention, format }, notation };
}
