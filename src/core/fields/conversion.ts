import type { DateSpelling } from './dates';
import type { DayPart } from './day-spellings';
import { ENGLISH_MONTHS } from './month-names';
import { MAGNITUDE, numberRegExp } from './numbers';
import type { Profile, ValueReading } from './profile';
import { dayParts } from './spellings';

type Convert = (cell: string) => string;

/** Whether a reading's cells show which mark is the decimal one, or whether the day or the month comes first. */
export function showsConvention(reading: ValueReading): boolean {
  if (reading.kind === 'number') return !!reading.hasDecimalMark;
  return reading.days.some(({ only }) => only === 'date-dmy' || only === 'date-mdy');
}

/** Whether it is known which of two rival formats a field has. */
export const isSettled = ({ reading, rival, codes, inferred }: Profile): boolean =>
  reading !== undefined && !rival && codes !== 'leading-zeros' && (!!inferred || showsConvention(reading));

const ISO_LAYOUT = '%Y-%m-%d';
const padded = (number: number | string, length = 2) => String(number).padStart(length, '0');

/** The cell with its day written in `layout`. Any time after it stays as it is. */
export function rewriteDay(cell: string, from: Pick<DateSpelling, 'days' | 'names'>, layout = ISO_LAYOUT): string {
  const found = dayParts(cell, from);
  if (!found || found.day.layout === layout) return cell;
  const part = (...names: DayPart[]) => found.values[found.day.parts.findIndex((name) => names.includes(name))];
  const [short, quarter, hour] = [part('yy'), part('quarter'), part('hour')];
  const year = short ? Number(short) + (Number(short) < 69 ? 2000 : 1900) : Number(part('yyyy', 'recent'));
  const month = quarter
    ? Number(quarter) * 3 - 2
    : Number(part('m', 'mm') ?? from.names?.months.get(part('name')?.toUpperCase() ?? ''));
  const codes: Record<string, string | undefined> = {
    '%Y': padded(year, 4),
    '%y': year >= 1969 && year <= 2068 ? padded(year % 100) : padded(year, 4),
    '%m': padded(month),
    '%d': padded(part('d', 'dd') ?? 1),
    '%b': ENGLISH_MONTHS[month - 1]?.slice(0, 3),
  };
  const time = hour ? ` ${padded(hour)}:${part('minute') ?? '00'}:${part('second') ?? '00'}` : '';
  return cell.replace(found.text, layout.replace(/%./g, (code) => codes[code] ?? code) + time);
}

/** Rewrites cells read as `from` in the format of `to`. Cells that are no values stay. Nothing if the formats agree. */
export function converter(from: ValueReading | undefined, to: ValueReading | undefined): Convert | undefined {
  if (from?.kind === 'date' && to?.kind === 'date') {
    const layout = to.days.find((day) => day.layout)?.layout;
    const agree = from.days.every((day) =>
      layout ? day.layout === layout : to.days.some(({ pattern }) => pattern === day.pattern),
    );
    return agree ? undefined : (cell) => rewriteDay(cell, from, layout);
  }
  if (from?.kind !== 'number' || to?.kind !== 'number' || from.format === to.format) return undefined;
  const [fits, magnitude] = [numberRegExp(from), new RegExp(MAGNITUDE)];
  const [decimal, group] = from.format === 'number-point' ? ['.', ','] : [',', '.'];
  return (cell) =>
    fits.test(cell) ? cell.replace(magnitude, (digits) => digits.replaceAll(group, '').replace(decimal, group)) : cell;
}
