import { type DateReading, datePattern, MONTHS } from './dates';
import { numberPattern } from './numbers';
import type { Profile, ValueReading } from './profile';

type Convert = (cell: string) => string;

/** Whether a reading's cells show which mark is the decimal one, or whether the day or the month comes first. */
export function showsConvention(reading: ValueReading): boolean {
  if (reading.kind === 'number') return reading.places > (reading.unit === '%' ? 2 : 0);
  return reading.days.some(({ only }) => only === 'date-dmy' || only === 'date-mdy');
}

/** Whether it is known which of two rival formats a field has. */
export const isSettled = ({ reading, rival, codes, inferred }: Profile): boolean =>
  reading !== undefined && !rival && codes !== 'leading-zeros' && (!!inferred || showsConvention(reading));

const PARTS: Record<string, string> = {
  '%Y': '(?<y>\\d{4})',
  '%y': '(?<y>\\d\\d)',
  '%m': '(?<m>\\d\\d?)',
  '%d': '(?<d>\\d\\d?)',
  '%b': '(?<m>[A-Za-z]+)',
  '%B': '(?<m>[A-Za-z]+)',
  '.': '\\.',
  ' ': ' +',
};

function writeDay(strptime: string, { y = '', m = '', d = '' }: Record<string, string>): string {
  const year = y.length === 4 ? Number(y) : Number(y) + (Number(y) < 69 ? 2000 : 1900);
  const month = Number(m) || MONTHS.findIndex((name) => name.toLowerCase().startsWith(m.toLowerCase())) + 1;
  const fullYear = String(year).padStart(4, '0');
  const parts: Record<string, string | undefined> = {
    '%Y': fullYear,
    '%y': year >= 1969 && year <= 2068 ? fullYear.slice(2) : fullYear,
    '%m': String(month).padStart(2, '0'),
    '%d': d.padStart(2, '0'),
    '%b': MONTHS[month - 1]?.slice(0, 3),
    '%B': MONTHS[month - 1],
  };
  return strptime.replace(/%./g, (code) => parts[code] ?? code);
}

function dateConverter(from: DateReading, to: DateReading): Convert | undefined {
  const wanted = to.days[0]?.strptime ?? '%Y-%m-%d';
  const others = from.days
    .filter(({ strptime }) => strptime !== wanted)
    .map((day) => ({
      fits: new RegExp(`^${datePattern([day], 'loose')}$`),
      parts: new RegExp(day.strptime.replace(/%.|[. ]/g, (code) => PARTS[code] ?? code)),
    }));
  if (others.length === 0) return undefined;
  return (cell) => {
    const day = others.find(({ fits }) => fits.test(cell));
    return day ? cell.replace(day.parts, (...found) => writeDay(wanted, found.at(-1))) : cell;
  };
}

/** Rewrites cells read as `from` in the format of `to`. Cells that are no values stay. Nothing if the formats agree. */
export function converter(from: ValueReading | undefined, to: ValueReading | undefined): Convert | undefined {
  if (from?.kind === 'date' && to?.kind === 'date') return dateConverter(from, to);
  if (from?.kind !== 'number' || to?.kind !== 'number' || from.format === to.format) return undefined;
  const fits = new RegExp(`^(?:${numberPattern(from)})$`);
  const [decimal, group] = from.format === 'number-point' ? ['.', ','] : [',', '.'];
  return (cell) => (fits.test(cell) ? cell.replaceAll(group, '').replace(decimal, group) : cell);
}
