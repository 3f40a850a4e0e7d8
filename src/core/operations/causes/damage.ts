// Recognises keys that Excel or a wrong encoding has damaged beyond repair, such as `1.23E+15` or `M?ller`. A "trace"
// is a token that a damaged text shares with every text that it could have come from.

import type { Difference } from '../../findings/hints';
import { ENGLISH_MONTHS } from '../../values/month-names';
import { datesIn } from '../../values/spelled-values';

const SCIENTIFIC = /^[1-9](?:[.,]\d+)?E\+\d{2,3}$/;
/** Excel's General format shows up to six digits before the exponent, and its Scientific format three. */
const PRECISIONS = [3, 4, 5, 6, 15];
const EXCEL_DIGITS = 15;

const monthOf = (name = '') =>
  ENGLISH_MONTHS.findIndex((month) => name.length > 2 && month.toLowerCase().startsWith(name.toLowerCase())) + 1;
const dayTrace = (month: number, part = '') => (month >= 1 && month <= 12 ? [`@${month}.${Number(part) % 100}`] : []);

export const damageOf = (trace: string): Difference => (trace.startsWith('?') ? 'encoding' : 'excel-damage');

/** The traces of a text that looks damaged. */
export function tracesOfDamaged(text: string): string[] {
  if (/[?\ufffd]/.test(text)) return /[A-Za-z].*[A-Za-z]/.test(text) ? [`?${text.replaceAll('\ufffd', '?')}`] : [];
  if (!/\d/.test(text)) return [];
  if (SCIENTIFIC.test(text)) {
    // Zeros at the end may have been dropped, unless one is still there.
    const digits = text.replace(/[.,]|E.*/g, '');
    const possible = PRECISIONS.filter((shown) =>
      digits.endsWith('0') ? shown === digits.length : shown >= digits.length,
    );
    return possible.map((shown) => `~${shown} ${Number(text.replace(',', '.'))}`);
  }
  if (text.length > EXCEL_DIGITS && /^[1-9]\d{14}0+$/.test(text)) return [`#${text}`];
  const [, day, after, before, year] =
    /^(?:(\d\d?)(?:-|\.? )([A-Za-z]{3})|([A-Z][a-z]{2})[- ](\d\d))$/.exec(text) ?? [];
  if (after || before) return dayTrace(monthOf(after ?? before), day ?? year);
  return datesIn(text)
    .filter((date) => date.length === 8)
    .flatMap((date) => {
      const [month, dayOfMonth] = [Number(date.slice(4, 6)), date.slice(6)];
      return [...dayTrace(month, dayOfMonth), ...(dayOfMonth === '01' ? dayTrace(month, date.slice(2, 4)) : [])];
    });
}

/** The traces that a text would leave if it were damaged. */
export function tracesOfWhole(text: string): string[] {
  if (/[^\0-\x7f]/.test(text)) return [`?${text.replace(/[^\0-\x7f]/gu, '?')}`];
  if (/^\d{12,}$|^\d+[eE]\d{1,3}$/.test(text)) {
    const digits = text.replace(/^0+/, '');
    const zeroed = digits.length > EXCEL_DIGITS ? [`#${digits.slice(0, EXCEL_DIGITS).padEnd(digits.length, '0')}`] : [];
    return [...zeroed, ...PRECISIONS.map((shown) => `~${shown} ${Number(Number(text).toPrecision(shown))}`)];
  }
  if (text.length > 11) return [];
  const [, name, number] = /^([A-Za-z]{3,9})-?(\d\d?)$/.exec(text) ?? [];
  if (name) return dayTrace(monthOf(name), number);
  const [, first, second] = /^(\d\d?|20\d\d)[-/.](\d\d?|20\d\d)$/.exec(text) ?? [];
  return first ? [...dayTrace(Number(first), second), ...dayTrace(Number(second), first)] : [];
}
