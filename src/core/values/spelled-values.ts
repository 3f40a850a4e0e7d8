// The numbers and dates that a single text could stand for, used to recognise one value in two spellings.

import { rewriteDay } from './conversion';
import { decimalMark, EXPONENT, MAGNITUDE, NEGATIVE, numberRegExp } from './numbers';
import type { Profile } from './profile';
import { anyDate, cellKind, NUMBER_FORMATS } from './spellings';

const NUMBERS = NUMBER_FORMATS.map((format) => ({ format, fits: numberRegExp({ format, style: 'dressed' }) }));
const [DIGITS, IS_NEGATIVE, IS_SCALED] = [new RegExp(MAGNITUDE), new RegExp(NEGATIVE), new RegExp(`%|${EXPONENT}`)];

/** A quick test that rules out most codes and names before the slow patterns are tried. */
const MAY_BE_VALUE = /^(?:[^\p{L}]*\d|\p{L}{3,9}\.? +\d)/u;

/** The days that a text can be read as, as `20261231`, with any time of day after it. */
export function datesIn(text: string, format?: string): string[] {
  if (!MAY_BE_VALUE.test(text) || cellKind(text) !== 'date') return [];
  const { days, names } = anyDate(text);
  return (format === 'date-dmy' || format === 'date-mdy' ? [format] : ['date-dmy', 'date-mdy'])
    .map((order) => rewriteDay(text, { days: days.filter(({ only = order }) => only === order), names }))
    .map((iso) => iso.trim().replace(/[T ]00:00(?::00(?:\.0+)?)?$/, ''))
    .filter((iso) => /^\d{4}-\d\d-\d\d/.test(iso))
    .map((iso) => iso.replace(/[-T: ]/g, ''));
}

export function numbersIn(text: string, format?: string): string[] {
  if (!MAY_BE_VALUE.test(text) || IS_SCALED.test(text)) return [];
  const fitting = NUMBERS.filter(({ fits }) => fits.test(text));
  const own = fitting.filter((way) => way.format === format);
  return (own.length ? own : fitting).map((way) => {
    const parts = (DIGITS.exec(text)?.[0] ?? '').split(decimalMark(way.format));
    const [units, fraction = ''] = parts.map((part) => part.replace(/\D/g, ''));
    return `${IS_NEGATIVE.test(text) ? '-' : ''}${units || 0}.${fraction}`.replace(/\.?0*$/, '');
  });
}

/** The format of a field's cells, or undefined if a rival format fits them too. */
export const settledFormat = ({ notation, rival }: Profile): string | undefined =>
  rival ? undefined : notation?.format;

/** The numbers and dates that a text can stand for, one spelling for each. */
export const valuesIn = (text: string, format?: string): string[] =>
  /^\d+$/.test(text) ? [text] : [...numbersIn(text, format), ...datesIn(text, format)];
