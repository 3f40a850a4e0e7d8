import { literal } from '../sql/quoting';

export type DateFormat = 'date-ymd' | 'date-dmy' | 'date-mdy';

/** One way to write a day: the pattern that guards it, since casts are lax, and the `strptime` format that reads it. */
interface DaySpelling {
  pattern: string;
  strptime: string;
  /** The only format that reads it. Without one, every date format does. */
  only?: DateFormat;
}

/** `iso` is what a cast reads correctly. `any` adds AM/PM, offsets and outer spaces. `loose` is for a user to choose. */
export type TimeStyle = 'none' | 'iso' | 'any' | 'loose';

export interface DateSpelling {
  format: DateFormat;
  days: DaySpelling[];
  time: TimeStyle;
}

export interface DateReading extends DateSpelling {
  kind: 'date';
  /** Whether any cell has a time of day. */
  timestamp: boolean;
}

const DAY = '(?:0?[1-9]|[12]\\d|3[01])';
const MONTH = '(?:0?[1-9]|1[0-2])';
const YEARS = { '%Y': '\\d{4}', '%y': '\\d\\d' };
export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const inAnyCase = (names: string[]) =>
  `(?:${[...new Set(names)].flatMap((name) => [name, name.toUpperCase(), name.toLowerCase()]).join('|')})`;
const MONTH_NAMES = { '%b': inAnyCase(MONTHS.map((name) => name.slice(0, 3))), '%B': inAnyCase(MONTHS) };

const ISO_DAY: DaySpelling = { pattern: '\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])', strptime: '%Y-%m-%d' };
/** `20261231` is a number until the user says otherwise. */
export const COMPACT_DAY: DaySpelling = { pattern: '\\d{8}', strptime: '%Y%m%d', only: 'date-ymd' };

function* daySpellings(): Generator<DaySpelling> {
  yield ISO_DAY;
  for (const mark of ['-', '/', '.']) {
    const gap = mark === '.' ? '\\.' : mark;
    yield { pattern: `\\d{4}${gap}${MONTH}${gap}${DAY}`, strptime: `%Y${mark}%m${mark}%d` };
    for (const [year, digits] of Object.entries(YEARS)) {
      // Unpadded, `1.2.10` and `1-2-10` are far more often section numbers than dates.
      const padded = year === '%y' && mark !== '/';
      const [day, month] = padded ? [DAY.replace('0?', '0'), MONTH.replace('0?', '0')] : [DAY, MONTH];
      yield { pattern: [day, month, digits].join(gap), strptime: ['%d', '%m', year].join(mark), only: 'date-dmy' };
      yield { pattern: [month, day, digits].join(gap), strptime: ['%m', '%d', year].join(mark), only: 'date-mdy' };
    }
  }
  for (const [month, names] of Object.entries(MONTH_NAMES)) {
    for (const [year, digits] of Object.entries(YEARS)) {
      for (const gap of [' ', '-', '/']) {
        yield { pattern: [DAY, names, digits].join(gap), strptime: ['%d', month, year].join(gap) };
      }
    }
    yield { pattern: `${DAY}${names}\\d{4}`, strptime: `%d${month}%Y` };
    yield { pattern: `${DAY}\\. ${names} \\d{4}`, strptime: `%d. ${month} %Y` };
    yield { pattern: `${names} ${DAY}, \\d{4}`, strptime: `${month} %d, %Y` };
    yield { pattern: `${names} +${DAY} \\d{4}`, strptime: `${month} %d %Y` };
  }
}
export const DAY_SPELLINGS = [...daySpellings()];

const clock = (fraction: string) =>
  `([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d)(?:[.,](${fraction}))?)?(?:[ \u202f]?([AaPp])[Mm])?` +
  '(?: ?(?:Z|UTC|GMT|([-+])([01]\\d)(?::?([0-5]\\d))?))?';
const CLOCK_PARTS = "['h', 'm', 's', 'f', 'half', 'sign', 'oh', 'om']";

/** Values hold microseconds. Finer times are dates only if the user says so, as they would be cut. */
const TIME_PATTERNS: Record<TimeStyle, string> = {
  none: '',
  iso: '(?:[T ](?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,6})?Z?)?)?',
  any: `(?:(?:T|,? +)${clock('\\d{1,6}0*')})? *`,
  loose: `(?:(?:T|,? +)${clock('\\d+')})? *`,
};

export const datePattern = (days: DaySpelling[], time: TimeStyle): string =>
  `${time === 'any' || time === 'loose' ? ' *' : ''}(?:${days.map(({ pattern }) => pattern).join('|')})${TIME_PATTERNS[time]}`;

/** Whether equal values are certain to have equal text. */
export const isIsoDay = ({ days, time }: DateSpelling): boolean =>
  time === 'none' && days.every((day) => day === ISO_DAY);

function timeOfDaySql(cell: string): string {
  const part = (name: string) => `coalesce(try_cast(t.${name} AS BIGINT), 0)`;
  const hour = `CASE upper(t.half) WHEN 'A' THEN ${part('h')} % 12 WHEN 'P' THEN ${part('h')} % 12 + 12 ELSE ${part('h')} END`;
  const offset = `if(t.sign = '-', -1, 1) * (${part('oh')} * 60 + ${part('om')})`;
  const micros = `((${hour} * 60 + ${part('m')} - ${offset}) * 60 + ${part('s')}) * 1000000 + rpad(t.f, 6, '0')::BIGINT`;
  // The one-element list names the parts, so that the pattern runs once.
  const parts = `regexp_extract(${cell}, ${literal(`[T ]${clock('\\d+')}`)}, ${CLOCK_PARTS})`;
  return `to_microseconds(list_transform([${parts}], t -> ${micros})[1])`;
}

/** SQL for a cell's value, or NULL where it is no date. `fits` skips the guard for cells known to pass it. */
export function dateSql(cell: string, { days, time }: DateSpelling, type: 'DATE' | 'TIMESTAMP', fits = false): string {
  const value = (day: DaySpelling) => {
    if (day === ISO_DAY && (time === 'none' || time === 'iso')) return `try_cast(${cell} AS ${type})`;
    const text = time === 'none' ? cell : `regexp_extract(${cell}, ${literal(`^ *(${day.pattern})(?:$|[T, ])`)}, 1)`;
    const midnight = `try_strptime(${text}, ${literal(day.strptime)})`;
    return type === 'DATE' ? `${midnight}::DATE` : `(${midnight} + ${timeOfDaySql(cell)})`;
  };
  if (fits && days.length === 1 && days[0]) return value(days[0]);
  const cases = days.map(
    (day) => `WHEN regexp_full_match(${cell}, ${literal(datePattern([day], time))}) THEN ${value(day)}`,
  );
  return `CASE ${cases.join(' ')} END`;
}
