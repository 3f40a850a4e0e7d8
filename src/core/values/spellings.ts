// Which spelling of a format reads some cells, and what a single cell can be.
import { type DateSpelling, datePattern, type TimeStyle } from './dates';
import { CHOSEN_DAYS, type DaySpelling, dayOfPattern, MAY_HAVE_NAME, NUMERIC_DAYS, namedDays } from './day-spellings';
import { type DateFormat, type Format, isNamedFormat } from './formats';
import { type CalendarNames, calendarNames, namesFor } from './month-names';
import { type NumberFormat, type NumberSpelling, type NumberStyle, numberRegExp } from './numbers';

export type ValueFormat = Exclude<Format, 'text'>;
export type Spelling = NumberSpelling | DateSpelling;

export const isNumberFormat = (format: Format): format is NumberFormat =>
  format === 'number-point' || format === 'number-comma';
export const isNumberSpelling = (spelling: Spelling): spelling is NumberSpelling => isNumberFormat(spelling.format);

const compiled = new Map<string, RegExp>();
/** A cached regular expression that matches `pattern` against the whole of a text. */
export function fullMatch(pattern: string, flags = 'u'): RegExp {
  const regExp = compiled.get(flags + pattern) ?? new RegExp(`^(?:${pattern})$`, flags);
  compiled.set(flags + pattern, regExp);
  return regExp;
}

const dateRegExp = (spelling: Omit<DateSpelling, 'format'>): RegExp => fullMatch(datePattern(spelling), 'iu');
const regExpOf = (spelling: Spelling) => (isNumberSpelling(spelling) ? numberRegExp(spelling) : dateRegExp(spelling));
const matching = (cells: readonly string[], regExp: RegExp) => cells.filter((cell) => regExp.test(cell));

/** The cheapest of `options` that reads as many of the cells as the last, widest one does. */
function narrowest<T extends Spelling>(cells: readonly string[], options: T[]): { spelling: T; fits: number } {
  const fitting = matching(cells, regExpOf(options.at(-1) as T));
  const spelling = options.find((option) => matching(fitting, regExpOf(option)).length === fitting.length) as T;
  return { spelling, fits: fitting.length };
}

function dateSpelling(cells: readonly string[], format: DateFormat, chosen: boolean) {
  const worded = isNamedFormat(format) ? matching(cells, MAY_HAVE_NAME) : cells;
  const names = worded.length ? namesFor(worded) : undefined;
  const known = isNamedFormat(format)
    ? [...NUMERIC_DAYS, ...(names ? namedDays(names) : []), ...(chosen ? CHOSEN_DAYS : [])]
    : [dayOfPattern(format, names ?? calendarNames().all) ?? []].flat();
  let unread = cells;
  const days = known.filter((day) => {
    if (day.only && day.only !== format) return false;
    const regExp = dateRegExp({ days: [day], time: 'any', names });
    const before = unread.length;
    unread = unread.filter((cell) => !regExp.test(cell));
    return unread.length < before;
  });
  if (days.length === 0) return undefined;
  // `none` and `iso` are quicker to read than `any`, but only for `simple` days.
  const times: TimeStyle[] = days.every(({ simple }) => simple) ? ['none', 'iso', 'any'] : ['any'];
  return narrowest(
    cells,
    times.map((time): DateSpelling => ({ format, days, time, names })),
  );
}

/** The spelling of `format` that reads the most of `cells`, and how many it reads. Undefined if it reads none. */
export function spellingFor(
  cells: readonly string[],
  format: ValueFormat,
  chosen: boolean,
): { spelling: Spelling; fits: number } | undefined {
  const styles: NumberStyle[] = chosen ? ['plain', 'dressed', 'chosen'] : ['plain', 'dressed'];
  const found = isNumberFormat(format)
    ? narrowest(
        cells,
        styles.map((style): NumberSpelling => ({ format, style })),
      )
    : dateSpelling(cells, format, chosen);
  return found?.fits ? found : undefined;
}

export const NUMBER_FORMATS = ['number-point', 'number-comma'] as const;
const isNumber = (cell: string, style: NumberStyle) =>
  NUMBER_FORMATS.some((format) => numberRegExp({ format, style }).test(cell));

export const isAmount = (cell: string): boolean => isNumber(cell, 'dressed');

/** Every spelling of a date, with these names or with none. */
export const everyDate = (names?: CalendarNames): Omit<DateSpelling, 'format'> => ({
  days: [...NUMERIC_DAYS, ...(names ? namedDays(names) : [])],
  time: 'any',
  names,
});

const datesByNames = new Map<CalendarNames | undefined, Omit<DateSpelling, 'format'> & { regExp: RegExp }>();

/** The spellings of a date that a cell could have. */
export function anyDate(cell: string) {
  const names = MAY_HAVE_NAME.test(cell) ? namesFor([cell]) : undefined;
  const known = datesByNames.get(names) ?? { ...everyDate(names), regExp: dateRegExp(everyDate(names)) };
  datesByNames.set(names, known);
  return known;
}

/** Whether some format could read a cell, if the user chose it. */
export const isValueLike = (cell: string): boolean => isNumber(cell, 'measured') || anyDate(cell).regExp.test(cell);

/** The parts of a date as the cell writes them, by the first of `days` that fits it. */
export function dayParts(cell: string, { days, names }: Pick<DateSpelling, 'days' | 'names'>) {
  for (const day of days) {
    const found = fullMatch(
      datePattern({ days: [{ ...day, pattern: `(${day.pattern})` }], time: 'any', names }),
      'iu',
    ).exec(cell);
    if (found) return { day, text: found[1] as string, values: found.slice(2) };
  }
  return undefined;
}

const namesDay = ({ parts }: DaySpelling) => parts.includes('d') || parts.includes('dd');

/**
 * What one cell looks like on its own. This is used to find a header, whereas a field's type is found from all its
 * rows. A month alone, such as `Oct-26`, is text here, since it is as often a column's heading as a value.
 */
export function cellKind(cell: string): 'number' | 'date' | 'text' {
  if (isAmount(cell)) return 'number';
  const dates = anyDate(cell);
  const day = dates.regExp.test(cell) && dayParts(cell, dates)?.day;
  return day && namesDay(day) ? 'date' : 'text';
}
