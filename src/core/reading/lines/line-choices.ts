// A user's choice about a line is kept by what the line says, so that it holds for next month's file.
import { z } from 'zod';
import { withoutMonths } from '../../values/month-names';
import { hasDecimals, isFilled, isNumber, kindOf } from './records';

export const LINE_KINDS = ['header', 'row', 'total', 'skip'] as const;

export const lineChoice = z.strictObject({
  /** The line's cells, with `|` between them. `#` stands for any number, date or month. */
  like: z.string().min(1),
  as: z.enum(LINE_KINDS),
});
export type LineChoice = z.infer<typeof lineChoice>;

const joined = (cells: readonly string[]) =>
  cells
    .map((cell) => cell.trim())
    .join('|')
    .replace(/\|+$/, '');

const NUMBERS = /\d+(?:[.,:/-]\d+)*/g;
const masked = (text: string) =>
  withoutMonths(text, '#')
    .replace(NUMBERS, '#')
    .replace(/#(?:[-\s.,/]*#)+/g, '#');

/** A pattern for just this line. */
export const exactPattern = joined;

/**
 * A pattern that matches this line with other amounts and dates. For a row, codes and whole numbers are kept, since
 * they identify it.
 */
export const loosePattern = (cells: readonly string[], isRow: boolean): string =>
  joined(
    cells.map((cell) => {
      if (kindOf(cell) === 'date' || hasDecimals(cell) || (!isRow && isNumber(cell))) return '#';
      return isRow && !/\S\s+\S/.test(cell) ? cell : masked(cell);
    }),
  );

function cellMatches(cell: string, pattern: string): boolean {
  if (cell === pattern) return true;
  if (pattern === '#')
    return isFilled(cell) && (kindOf(cell) !== 'text' || masked(cell) === '#' || /^[-–]$/.test(cell));
  return pattern.includes('#') && masked(cell) === masked(pattern) && keepsNumbers(cell, pattern);
}

/** The numbers that a pattern spells out must be in the cell. */
const keepsNumbers = (cell: string, pattern: string) =>
  (pattern.match(NUMBERS) ?? []).every((number) => cell.match(NUMBERS)?.includes(number));

/** Gives what a line was chosen to be, if anything. Of several choices that fit, the last holds. */
export function lineChooser(choices: LineChoice[] = []): (cells: readonly string[]) => LineChoice['as'] | undefined {
  const patterns = choices.toReversed().map(({ like, as }) => {
    const parts = like
      .replace(/\|+$/, '')
      .split('|')
      .map((part) => part.trim());
    // Cells that are spelled out are the quickest to tell apart, so they are compared first.
    const order = [...parts.keys()].sort((a, b) => Number(parts[a]?.includes('#')) - Number(parts[b]?.includes('#')));
    return { as, parts, order };
  });
  return (given) => {
    if (patterns.length === 0) return undefined;
    const cells = given.some((cell) => cell.includes('|')) ? given.join('|').split('|') : given;
    const length = cells.findLastIndex(isFilled) + 1;
    return patterns.find(
      ({ parts, order }) =>
        parts.length === length && order.every((at) => cellMatches(cells[at]?.trim() ?? '', parts[at] as string)),
    )?.as;
  };
}
