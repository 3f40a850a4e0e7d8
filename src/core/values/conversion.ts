import { z } from 'zod';
import type { DateSpelling } from './dates';
import type { DayPart, DaySpelling } from './day-spellings';
import { ENGLISH_MONTHS } from './month-names';
import { MAGNITUDE, numberRegExp } from './numbers';
import type { Notation, Profile } from './profile';
import { dayParts } from './spellings';

/** Whether a notation's cells show which mark is the decimal one, or whether the day or the month comes first. */
export function showsConvention(notation: Notation): boolean {
  if (notation.kind === 'number') return !!notation.hasDecimalMark;
  return notation.days.some(({ only }) => only === 'date-dmy' || only === 'date-mdy');
}

/** Whether it is known which of two rival formats a field has, such as decimal point or decimal comma. */
export const isSettled = ({ notation, rival, codes, inferred }: Profile): boolean =>
  notation !== undefined && !rival && codes !== 'leading-zeros' && (!!inferred || showsConvention(notation));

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

/**
 * How to rewrite cells in another format: numbers get the other decimal mark, and days get `layout`. It is plain data,
 * since tables store it.
 */
export const conversion = z.union([
  z.object({
    format: z.enum(['number-point', 'number-comma']),
    style: z.enum(['plain', 'dressed', 'chosen', 'measured']),
  }),
  z.object({
    days: z.array(z.custom<DaySpelling>()),
    months: z.array(z.tuple([z.string(), z.number()])),
    weekdays: z.array(z.string()),
    layout: z.string().optional(),
  }),
]);
export type Conversion = z.infer<typeof conversion>;

/**
 * The conversion that rewrites cells of the notation `from` in the format of `to`. Undefined if there is none to do.
 */
export function conversionBetween(from: Notation | undefined, to: Notation | undefined): Conversion | undefined {
  if (from?.kind === 'date' && to?.kind === 'date') {
    const { days, names } = from;
    const layout = to.days.find((day) => day.layout)?.layout;
    const agree = days.every((day) =>
      layout ? day.layout === layout : to.days.some(({ pattern }) => pattern === day.pattern),
    );
    return agree
      ? undefined
      : { days, months: [...(names?.months ?? [])], weekdays: [...(names?.weekdays ?? [])], layout };
  }
  if (from?.kind !== 'number' || to?.kind !== 'number' || from.format === to.format) return undefined;
  return { format: from.format, style: from.style };
}

/** Returns a function that applies a conversion to a cell. A cell that does not fit the notation is left unchanged. */
export function converter(how: Conversion | undefined): (cell: string) => string {
  if (!how) return (cell) => cell;
  if ('days' in how) {
    const from = { days: how.days, names: { months: new Map(how.months), weekdays: new Set(how.weekdays) } };
    return (cell) => rewriteDay(cell, from, how.layout);
  }
  const [fits, magnitude] = [numberRegExp(how), new RegExp(MAGNITUDE)];
  const [decimal, group] = how.format === 'number-point' ? ['.', ','] : [',', '.'];
  return (cell) =>
    fits.test(cell) ? cell.replace(magnitude, (digits) => digits.replaceAll(group, '').replace(decimal, group)) : cell;
}
