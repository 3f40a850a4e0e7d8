import { type Spans, spanText } from '../tables/cell-spans';
import type { Body } from '../tables/table';

const MOST_SHAPES = 4096;
const EXAMPLES = 3;

const [DIGIT, SPACE, COMMA, DOT, DASH, OTHER] = [1, 2, 4, 8, 16, 32];
/** `OTHER` is what could make a date, an exponent or a unit word. */
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return [/\d/, / /, /,/, /\./, /-/, /[A-Za-z/:]/].reduce(
    (kind, fits, bit) => kind | (fits.test(character) ? 1 << bit : 0),
    0,
  );
});

/** A cell, the row that it is in, and how many cells it stands for. */
export type Representative = [row: number, text: string, count: number];

/**
 * A column cut down to a few cells that typing cannot tell from all of them. Words that no format could read are one
 * shape. Numbers are alike if they differ only in inner digits. Any other cell, such as a date, stands for its equals.
 */
export class CellShapes {
  /** Absent once there are too many to be worth it. */
  cells?: Representative[] = [];
  /** Whether any cell stands for other numbers, whose digits are then unknown. */
  hidesDigits = false;
  /** Open addressing: two hashes, the last example's position plus one, and how many examples there are. */
  private readonly slots = new Int32Array(MOST_SHAPES * 2 * 4);
  private readonly counts = new Int32Array(MOST_SHAPES + 1);

  /** `column` is its place among the spans' columns. */
  constructor(
    private readonly body: Body,
    private readonly column: number,
  ) {}

  take({ bytes, rows, counts: weights, bounds, width }: Spans): void {
    const { column, cells, slots, counts } = this;
    if (!cells) return;
    for (let place = 0, bound = column * 2; place < rows.length; place++, bound += width * 2) {
      const start = bounds[bound] as number;
      const end = bounds[bound + 1] as number;
      if (start === end) continue;
      let kinds = 0;
      let twice = 0;
      for (let at = start; at < end; at++) {
        twice |= kinds & (KINDS[bytes[at] as number] as number);
        kinds |= KINDS[bytes[at] as number] as number;
      }
      const first = bytes[start] as number;
      const mayMeanNull = end - start <= 4 && ((first | 32) === 110 || first === 92);
      const isWord = first >= 65 && first <= 122 && (~kinds & (DIGIT | SPACE)) !== 0 && !mayMeanNull;
      const isNumber = !isWord && !(kinds & OTHER) && !(twice & DASH) && (!(twice & DOT) || (kinds & COMMA) !== 0);
      let high = 0;
      let low = 0;
      for (let at = isWord ? end : start, inner = 0; at < end; at++) {
        let byte = bytes[at] as number;
        if (isNumber && KINDS[byte] === DIGIT) {
          const isLast = at + 1 === end || KINDS[bytes[at + 1] as number] !== DIGIT;
          byte = byte === 48 && (inner++ === 0 || isLast) ? 48 : 49;
          inner++;
        }
        high = Math.imul(high ^ byte, 0x01000193) + 1;
        low = Math.imul(low ^ (low >>> 15) ^ byte, 0x5bd1e995);
      }
      let slot = ((low >>> 16) * 4) & (slots.length - 1);
      while (slots[slot + 2] !== 0 && (slots[slot] !== (high | 0) || slots[slot + 1] !== low))
        slot = (slot + 4) & (slots.length - 1);
      if ((slots[slot + 3] as number) < (isWord || isNumber ? EXAMPLES : 1)) {
        if (cells.length === MOST_SHAPES) {
          this.cells = undefined;
          return;
        }
        this.hidesDigits ||= isNumber && (kinds & DIGIT) !== 0;
        const position = cells.push([rows[place] as number, spanText(this.body, bytes, start, end), 0]);
        slots.set([high, low, position, (slots[slot + 3] as number) + 1], slot);
      }
      counts[slots[slot + 2] as number] =
        (counts[slots[slot + 2] as number] as number) + (weights ? (weights[place] as number) : 1);
    }
    for (const [at, cell] of cells.entries()) cell[2] = counts[at + 1] as number;
  }
}
