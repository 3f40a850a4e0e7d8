import { converter } from '../fields/conversion';
import { DAY_SPELLINGS, type DateFormat } from '../fields/dates';
import { numberPattern } from '../fields/numbers';
import type { Profile, ValueReading } from '../fields/profile';
import { cellKind } from '../fields/spellings';

const NUMBERS = (['number-point', 'number-comma'] as const).map((format) => ({
  format,
  fits: new RegExp(`^(?:${numberPattern({ format, style: 'dressed' })})$`),
  mark: format === 'number-point' ? '.' : ',',
}));

const dateReading = (format: DateFormat): ValueReading => ({
  kind: 'date',
  format,
  days: DAY_SPELLINGS.filter(({ only }) => !only || only === format),
  time: 'any',
  timestamp: false,
  fits: 0,
});
const DATES = (['date-dmy', 'date-mdy'] as const).map((format) => ({
  format,
  toIso: converter(dateReading(format), dateReading('date-ymd')),
}));

/** Spares most codes and names the long patterns. */
const MAY_BE_VALUE = /^(?:[^\p{L}]*\d|[A-Za-z]{3,9} +\d)/u;

/** The days that a text can be read as, as `20261231`, with any time of day after it. */
export function datesIn(text: string, format?: string): string[] {
  if (!MAY_BE_VALUE.test(text) || cellKind(text) !== 'date') return [];
  const own = DATES.filter((way) => way.format === format);
  return (own.length ? own : DATES)
    .map(({ toIso }) => (toIso?.(text) ?? text).trim().replace(/[T ]00:00(?::00(?:\.0+)?)?$/, ''))
    .filter((iso) => /^\d{4}-\d\d-\d\d/.test(iso))
    .map((iso) => iso.replace(/[-T: ]/g, ''));
}

export function numbersIn(text: string, format?: string): string[] {
  if (!MAY_BE_VALUE.test(text) || text.includes('%')) return [];
  const fitting = NUMBERS.filter(({ fits }) => fits.test(text));
  const own = fitting.filter((way) => way.format === format);
  return (own.length ? own : fitting).map(({ mark }) => {
    const [whole, fraction = ''] = text.split(mark).map((part) => part.replace(/\D/g, ''));
    return `${/[-\u2212(]/.test(text) ? '-' : ''}${whole || 0}.${fraction}`.replace(/\.?0*$/, '');
  });
}

/** The format that a field's cells are known to have. */
export const settledFormat = ({ reading, rival }: Profile): string | undefined => (rival ? undefined : reading?.format);

/** The numbers and dates that a text can stand for, one spelling for each. */
export const valuesIn = (text: string, format?: string): string[] =>
  /^\d+$/.test(text) ? [text] : [...numbersIn(text, format), ...datesIn(text, format)];
