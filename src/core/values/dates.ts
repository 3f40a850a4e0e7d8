// The grammar of dates: a day, with perhaps a weekday before it and a time after it.
import { evaluatedOnce, literal } from '../sql/quoting';
import { type DayPart, type DaySpelling, ISO_DAY } from './day-spellings';
import type { DateFormat } from './formats';
import type { CalendarNames } from './month-names';

/**
 * Which times may follow the day. `iso` allows those that an SQL cast reads correctly. `any` also allows other ways to
 * write the time, offsets from UTC, weekdays and outer spaces.
 */
export type TimeStyle = 'none' | 'iso' | 'any';

export interface DateSpelling {
  format: DateFormat;
  days: DaySpelling[];
  time: TimeStyle;
  /** The months and weekdays that cells may name. */
  names?: CalendarNames;
}

export interface DateNotation extends DateSpelling {
  kind: 'date';
  /** Whether any cell has a time of day. */
  timestamp: boolean;
  /** Whether any has digits past the microsecond, which the engine's timestamps do not hold. */
  fine?: boolean;
  /** Whether any has an offset from UTC. */
  zoned?: boolean;
}

const CLOCK =
  '([01]?\\d|2[0-3])[:.]([0-5]\\d)(?:[:.]([0-5]\\d)(?:[.,](\\d+))?)?(?:[ \u202f]?([AP])\\.?M\\.?| Uhr)?' +
  '(?: ?(?:Z|UTC|GMT|([-+])([01]\\d)(?::?([0-5]\\d))?))?';
const CLOCK_PARTS = ['h', 'min', 's', 'f', 'half', 'sign', 'oh', 'om'];

const TIME_PATTERNS: Record<TimeStyle, string> = {
  none: '',
  iso: '(?:[T ](?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,6})?Z?)?)?',
  any: `(?:(?:[-T:]|,? +(?:at |um |à )?)${CLOCK})? *`,
};

const weekdayPattern = (names?: CalendarNames) =>
  names?.weekdays.size ? ` *(?:(?:${[...names.weekdays].join('|')})\\.?,? +)?` : ' *';

/** The regular expression for a date with this spelling. Match it without regard to letter case. */
export const datePattern = ({ days, time, names }: Omit<DateSpelling, 'format'>): string =>
  `${time === 'any' ? weekdayPattern(names) : ''}(?:${days.map(({ pattern }) => pattern).join('|')})${TIME_PATTERNS[time]}`;

/** Whether equal values are certain to have equal text. */
export const isIsoDay = ({ days, time }: DateSpelling): boolean =>
  time === 'none' && days.every((day) => day === ISO_DAY);

const fitsSql = (cell: string, pattern: string) => `regexp_full_match(${cell}, ${literal(`(?i)${pattern}`)})`;

/** SQL for whether a cell has a time of day. The cell must fit the spelling. */
export const hasTimeSql = (cell: string, { days, names }: DateSpelling): string =>
  days.some(({ parts }) => parts.includes('hour'))
    ? 'true'
    : `NOT ${fitsSql(cell, `${weekdayPattern(names)}${datePattern({ days, time: 'none' })} *`)}`;

/** The digits past the microsecond of a cell that fits. Empty where they are all zeros. */
export const dateRestSql = (cell: string): string =>
  `rtrim(regexp_extract(${cell}, '[:.]\\d\\d[.,]\\d{6}(\\d+)', 1), '0')`;

/**
 * SQL for the start of a date's day. `found` is the struct of the pattern's groups. If the cell did not match, the
 * groups are empty and the result is NULL.
 */
function midnightSql(found: string, { parts }: DaySpelling, names?: CalendarNames): string {
  const part = (...wanted: DayPart[]) => wanted.flatMap((name) => (parts.includes(name) ? `${found}.${name}` : []))[0];
  const [name, quarter] = [part('name'), part('quarter')];
  const months = [...(names?.months ?? [])];
  const month = name
    ? `[${months.map(([, number]) => number)}][list_position([${months.map(([text]) => literal(text))}], upper(${name}))]`
    : quarter
      ? `(try_cast(${quarter} AS INTEGER) * 3 - 2)`
      : part('m', 'mm');
  // Dates with no year are all put in 2000, a leap year, so that 29 February is valid.
  const text = `${part('yy', 'yyyy', 'recent') ?? 2000} || '-' || ${month ?? `if(${found}.hour = '', NULL, 1)`} || '-' || ${part('d', 'dd') ?? 1}`;
  return `try_strptime(${text}, '${part('yy') ? '%y' : '%Y'}-%m-%d')`;
}

function timeOfDaySql(found: string, { parts }: DaySpelling, { format }: DateSpelling): string {
  const number = (name: string) => `coalesce(try_cast(${found}.${name} AS BIGINT), 0)`;
  const [h, min, s] = (['hour', 'minute', 'second'] as const).map((own, at) =>
    number(parts.includes(own) ? own : (CLOCK_PARTS[at] as string)),
  );
  const hour = `CASE upper(${found}.${parts.includes('meridiem') ? 'meridiem' : 'half'}) WHEN 'A' THEN ${h} % 12 WHEN 'P' THEN ${h} % 12 + 12 ELSE ${h} END`;
  const offset =
    format === 'date-local' ? 0 : `if(${found}.sign = '-', -1, 1) * (${number('oh')} * 60 + ${number('om')})`;
  return `to_microseconds(((${hour} * 60 + ${min} - ${offset}) * 60 + ${s}) * 1000000 + rpad(${found}.f, 6, '0')::BIGINT)`;
}

/** SQL for a cell's value, or NULL where it is no date. `fits` skips the guard for cells known to pass it. */
export function dateSql(cell: string, spelling: DateSpelling, type: 'DATE' | 'TIMESTAMP', fits = false): string {
  const { days, time, names } = spelling;
  const values = days.map((day) => {
    const guarded = (value: string) =>
      fits && days.length === 1
        ? value
        : `CASE WHEN ${fitsSql(cell, datePattern({ days: [day], time }))} THEN ${value} END`;
    if (day === ISO_DAY && time !== 'any') return guarded(`try_cast(${cell} AS ${type})`);
    if (day.simple && time === 'none') return guarded(`try_strptime(${cell}, '${day.layout}')::${type}`);
    const pattern = `(?i)^${datePattern({ days: [day], time: 'any', names })}$`;
    const groups = `regexp_extract(${cell}, ${literal(pattern)}, [${[...day.parts, ...CLOCK_PARTS].map(literal)}])`;
    return evaluatedOnce(groups, (found) => {
      const midnight = midnightSql(found, day, names);
      return type === 'DATE' ? `${midnight}::DATE` : `${midnight} + ${timeOfDaySql(found, day, spelling)}`;
    });
  });
  return `coalesce(${values.join(', ')})`;
}
