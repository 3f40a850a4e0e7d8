import { type CellObject, SSF } from '@e965/xlsx';
import { plainNumber } from '../../values/plain-number';

const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};
const DAY_MS = 86_400_000;
/** Serial of 1970-01-01 in the 1900 date system, and the days by which the 1904 system lags. */
const [UNIX_EPOCH, LAG_1904] = [25_569, 1462];
const LAST_SERIAL = 2_958_466;

/** A time of day that is shown for a serial past this is a date's. Below it, it may be a sum of hours. */
const FIRST_DATED_TIME = 1000;

type Shown = 'date' | 'time' | 'duration' | 'padded' | 'number';

function shownAs(numberFormat: string): Shown {
  const codes = numberFormat.replace(/"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]|[_*]./gi, '').split(';')[0] as string;
  // Excel's XML files have names for some formats.
  if (/^(?:euro )?currency$/i.test(numberFormat)) return 'number';
  if (SSF.is_date(numberFormat)) {
    if (codes.includes('[')) return 'duration';
    return /[yd]|mmm/i.test(codes) || !/[hs]/i.test(codes) ? 'date' : 'time';
  }
  return /^[^#.,]*0[^#.,]*0[^E%]*$/i.test(codes) ? 'padded' : 'number';
}

const clock = (ms: number) => new Date(ms).toISOString().slice(11, ms % 1000 ? 23 : 19);

function dateText(serial: number, date1904: boolean): string {
  // The 1900 system counts a 29 February 1900 that never was.
  const days = date1904 ? serial + LAG_1904 : serial < 60 ? serial + 1 : serial;
  const ms = Math.round((days - UNIX_EPOCH) * DAY_MS);
  const day = new Date(ms).toISOString().slice(0, 10);
  return ms % DAY_MS === 0 ? day : `${day} ${clock(ms)}`;
}

function durationText(serial: number): string {
  const ms = Math.round(serial * DAY_MS);
  return String(Math.floor(ms / 3_600_000)).padStart(2, '0') + clock(ms).slice(2);
}

/** Excel shows and compares 15 digits, so those past them are noise. A whole number may be an id, and keeps them all. */
function numberText(value: number): string {
  const text = plainNumber(value);
  return text.length <= 16 || Number.isInteger(value) ? text : plainNumber(Number(value.toPrecision(15)));
}

/** Turns one workbook's cells into text: ISO for dates, and a number's stored value unless zeros pad it. */
export function cellReader(date1904: boolean): (cell: CellObject) => string {
  const formats = new Map<string, Shown>();
  return (cell) => {
    if (cell.t === 'b') return cell.v ? 'TRUE' : 'FALSE';
    if (cell.t === 'e') return ERRORS[cell.v as number] ?? cell.w ?? '#ERROR!';
    if (typeof cell.v !== 'number') return String(cell.v);
    const numberFormat = String(cell.z ?? 'General');
    if (!formats.has(numberFormat)) formats.set(numberFormat, shownAs(numberFormat));
    const shown = formats.get(numberFormat);
    if (shown === 'padded' && Number.isInteger(cell.v)) return SSF.format(numberFormat, cell.v);
    if (shown === 'number' || shown === 'padded' || cell.v < 0 || cell.v >= LAST_SERIAL) return numberText(cell.v);
    const isDate = shown === 'date' || (shown === 'time' && cell.v >= FIRST_DATED_TIME);
    return isDate ? dateText(cell.v, date1904) : durationText(cell.v);
  };
}
