import { COMPACT_DAY, DAY_SPELLINGS, type DateFormat, type DateSpelling, datePattern, type TimeStyle } from './dates';
import type { Format } from './formats';
import { type NumberFormat, type NumberSpelling, numberPattern } from './numbers';

export type ValueFormat = Exclude<Format, 'text'>;
export type Spelling = NumberSpelling | DateSpelling;

const isNumberFormat = (format: Format): format is NumberFormat => format.startsWith('number');
export const isNumberSpelling = (spelling: Spelling): spelling is NumberSpelling => isNumberFormat(spelling.format);

export const spellingPattern = (spelling: Spelling): string =>
  isNumberSpelling(spelling) ? numberPattern(spelling) : datePattern(spelling.days, spelling.time);

const compiled = new Map<string, RegExp>();
function whole(pattern: string): RegExp {
  const regExp = compiled.get(pattern) ?? new RegExp(`^(?:${pattern})$`);
  compiled.set(pattern, regExp);
  return regExp;
}

export function matching(cells: readonly string[], pattern: string): string[] {
  const regExp = whole(pattern);
  return cells.filter((cell) => regExp.test(cell));
}

/** The cheapest of `options` that reads as many of the cells as the last, widest one does. */
function narrowest<T extends Spelling>(cells: readonly string[], options: T[]): { spelling: T; fits: number } {
  const fitting = matching(cells, spellingPattern(options.at(-1) as T));
  const spelling = options.find((option) => matching(fitting, spellingPattern(option)).length === fitting.length) as T;
  return { spelling, fits: fitting.length };
}

function dateSpelling(cells: readonly string[], format: DateFormat, loose: boolean) {
  const times: TimeStyle[] = loose ? ['none', 'iso', 'any', 'loose'] : ['none', 'iso', 'any'];
  const known = [...DAY_SPELLINGS, ...(loose ? [COMPACT_DAY] : [])].filter(({ only }) => !only || only === format);
  let unread = matching(cells, datePattern(known, 'loose'));
  const days = known.filter((day) => {
    const regExp = whole(datePattern([day], 'loose'));
    const before = unread.length;
    unread = unread.filter((cell) => !regExp.test(cell));
    return unread.length < before;
  });
  return days.length === 0
    ? undefined
    : narrowest(
        cells,
        times.map((time): DateSpelling => ({ format, days, time })),
      );
}

/** How `format` would have to be spelled to read as many of `cells` as it can, if it reads any. */
export function spellingFor(
  cells: readonly string[],
  format: ValueFormat,
  loose: boolean,
): { spelling: Spelling; fits: number } | undefined {
  const styles = loose ? (['plain', 'dressed', 'loose'] as const) : (['plain', 'dressed'] as const);
  const found = isNumberFormat(format)
    ? narrowest(
        cells,
        styles.map((style): NumberSpelling => ({ format, style })),
      )
    : dateSpelling(cells, format, loose);
  return found?.fits ? found : undefined;
}

const NUMBER_FORMATS = ['number-point', 'number-comma'] as const;
const anyNumber = (style: NumberSpelling['style']) =>
  NUMBER_FORMATS.map((format) => numberPattern({ format, style })).join('|');

/** Whatever some format could read, if the user chose it. */
export const VALUE_LIKE = `${anyNumber('loose')}|${datePattern(DAY_SPELLINGS, 'loose')}`;

const NUMBER = whole(anyNumber('dressed'));
const DATE = whole(datePattern(DAY_SPELLINGS, 'any'));

/** What one cell looks like on its own. For finding a header; a field's type takes all its rows. */
export const cellKind = (cell: string): 'number' | 'date' | 'text' =>
  NUMBER.test(cell) ? 'number' : DATE.test(cell) ? 'date' : 'text';
