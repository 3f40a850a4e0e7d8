// Reads the commonest numbers straight from their bytes: a minus, digits, points and commas. Which mark is the decimal
// one is not known during a pass, so each cell is kept as its digits and what follows its last mark.

import { Growing } from './growing';
import type { Spans } from './spans';

const [COMMA, MINUS, POINT, ZERO] = [44, 45, 46, 48];

/** Cells that this reads. With at most 15 digits, a double holds them exactly. */
export const SIMPLE_NUMBER = /^-?\d[\d.,]*$/;
export const EXACT_DIGITS = 15;

export interface SimpleNumbers {
  /** NaN for a cell that is empty, or is no simple number. */
  digits: Float64Array;
  /** How many digits follow the last mark, times two, plus one if that mark is a comma. */
  tails: Uint8Array;
}

export class NumberReader {
  private readonly digits = new Growing(Float64Array);
  private readonly tails = new Growing(Uint8Array);

  take({ bytes, rows, bounds, width }: Spans, column: number): void {
    const first = this.digits.size;
    const [digits, tails] = [this.digits.extend(rows.length), this.tails.extend(rows.length)];
    for (let place = 0, bound = column * 2; place < rows.length; place++, bound += width * 2) {
      const end = bounds[bound + 1] as number;
      let at = bounds[bound] as number;
      const isNegative = bytes[at] === MINUS;
      if (isNegative) at++;
      let value = at < end && ((bytes[at] as number) - ZERO) >>> 0 < 10 ? 0 : Number.NaN;
      let tail = 0;
      for (; at < end; at++) {
        const byte = bytes[at] as number;
        if ((byte - ZERO) >>> 0 < 10) value = value * 10 + (byte - ZERO);
        else if (byte === POINT || byte === COMMA) tail = (end - at - 1) * 2 + (byte === COMMA ? 1 : 0);
        else value = Number.NaN;
      }
      digits[first + place] = isNegative ? -value : value;
      tails[first + place] = tail;
    }
  }

  numbers(): SimpleNumbers {
    return { digits: this.digits.filled(), tails: this.tails.filled() };
  }
}

/** Writes each number into `into` as a whole number of the last of `places` decimal places. */
export function scaleNumbers(
  { digits, tails }: SimpleNumbers,
  hasComma: boolean,
  places: number,
  into: Float64Array,
): void {
  const factors = Float64Array.from({ length: 256 }, (_, tail) =>
    Number(`1e${places - (tail % 2 === Number(hasComma) ? tail >> 1 : 0)}`),
  );
  for (let at = 0; at < digits.length; at++)
    into[at] = (digits[at] as number) * (factors[tails[at] as number] as number);
}
