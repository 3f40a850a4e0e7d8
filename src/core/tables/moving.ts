import { converter, isSettled, showsConvention } from '../fields/conversion';
import type { Format } from '../fields/formats';
import type { ValueReading } from '../fields/profile';
import type { Side } from '../runs/side';
import type { Cell, Field } from './table';

export interface Holder {
  side: Side;
  field: Field;
}

const valuesOf = ({ side, field }: Holder) =>
  side.profile(field).codes === 'leading-zeros' ? undefined : side.reading(field);

/**
 * The format of a field that is filled from these, the receiving one first: the first that shows a convention.
 * The field should keep `convention`, as its new cells alone may not show it.
 */
export function receiving(holders: Holder[]): { reading?: ValueReading; convention?: Format } {
  const withValues = holders.flatMap((holder) => {
    const reading = valuesOf(holder);
    return reading ? [{ reading, settled: isSettled(holder.side.profile(holder.field)) }] : [];
  });
  const first =
    withValues.find(({ reading, settled }) => settled || reading.kind === 'date' || showsConvention(reading)) ??
    withValues[0];
  return { reading: first?.reading, convention: first?.settled ? first.reading.format : undefined };
}

/** How a row of the holder's dataset gives its cell to a field of that format. `change` tells one way of doing so from another. */
export function mover(holder: Holder, to: ValueReading | undefined) {
  const from = valuesOf(holder);
  const convert = converter(from, to);
  const column = holder.side.table.fields.indexOf(holder.field);
  const { nulls } = holder.side.profile(holder.field);
  const changes = convert && from && (from.kind === 'date' || from.style !== 'plain' || from.places > 0);
  // The new field does not keep a rival, so the two readings must count as different.
  const dependsOnReading = changes || holder.field.rival;
  return {
    cell(cells: Cell[]): Cell {
      const cell = cells[column] ?? null;
      return cell === null || nulls.includes(cell) ? null : convert ? convert(cell) : cell;
    },
    rewrites: !!changes,
    change: dependsOnReading ? `${from?.format} to ${to?.format}` : '',
  };
}
