import { type Spans, spanText } from '../tables/cell-spans';
import type { Body } from '../tables/table';
import { CURRENCY_CODES, LETTER_SIGNS } from './currencies';
import { calendarNames } from './month-names';

const MOST_SHAPES = 4096;
const EXAMPLES = 3;

const [DIGIT, LETTER, DOT, DASH, SYMBOL, DATE_MARK] = [1, 2, 4, 8, 16, 32];
/** In UTF-8, currency signs, dashes and special spaces start with C2 or E2. Other first bytes start a letter. */
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) =>
  [/\d/, /[A-Za-z]/, /\./, /-/, /[\xc2\xe2]/, /[/:\xc3-\xe1\xe3-\xff]/].reduce(
    (kind, fits, bit) => kind | (fits.test(String.fromCharCode(byte)) ? 1 << bit : 0),
    0,
  ),
);

const FOLLOWER_BITS = 2;
/** The first five letters of a cell in any case, and the kind of byte after its first word, as one number. */
function openingOf(bytes: Uint8Array, start: number, end: number): number {
  let [at, letters] = [start, 0];
  for (; at < end && KINDS[bytes[at] as number] === LETTER; at++)
    if (at - start < 5) letters = letters * 32 + ((bytes[at] as number) & 31);
  const next = at < end ? (bytes[at] as number) : 32;
  return (letters << FOLLOWER_BITS) | (KINDS[next] === DIGIT ? 0 : next === 45 || next === 47 ? 1 : next > 127 ? 2 : 3);
}

const openings = (words: Iterable<string>, followers: string[]) =>
  [...words].flatMap((word) =>
    followers.map((follower) => {
      const bytes = new TextEncoder().encode(word + follower);
      return openingOf(bytes, 0, bytes.length);
    }),
  );

const AMOUNTS = new Set(openings([...CURRENCY_CODES, ...LETTER_SIGNS], ['0', '-', '\u00a0', ' ']));
const MARKERS = new Set([...openings(['NA', 'NULL'], [' ', '\u00a0']), ...openings(['N'], ['/', '.'])]);
let dates: Set<number> | undefined;

/** Whether a cell that starts with a letter is neither a value nor a NULL marker. `kinds` are those of its bytes. */
function isWord(opening: number, kinds: number): boolean {
  const followedByDigit = opening % (1 << FOLLOWER_BITS) === 0;
  if (!(kinds & DIGIT)) return !MARKERS.has(opening) && !(kinds & (DASH | SYMBOL) && AMOUNTS.has(opening));
  if (AMOUNTS.has(opening)) return false;
  if (followedByDigit) return true;
  if (!dates) {
    const { months, weekdays } = calendarNames().all;
    dates = new Set([...openings(months.keys(), ['-', ' ', '’']), ...openings(weekdays, [' '])]);
  }
  return !dates.has(opening);
}

/** Whether a cell is like `10.2025` or `10-2025`, which may be a month. */
function mayBeMonth(bytes: Uint8Array, start: number, end: number): boolean {
  let last = end;
  while (last > start && bytes[last - 1] === 32) last--;
  const mark = last - 5;
  const century = (bytes[mark + 1] as number) * 10 + (bytes[mark + 2] as number) - 48 * 11;
  return (bytes[mark] === 45 || bytes[mark] === 46) && (century === 19 || century === 20) && mark - start >= 2;
}

/** Whether three digits follow a cell's first dot, as they do in no date. */
function dotsPartThousands(bytes: Uint8Array, start: number): boolean {
  const dot = bytes.indexOf(46, start);
  return [1, 2, 3].every((step) => KINDS[bytes[dot + step] as number] === DIGIT);
}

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
      const word = KINDS[bytes[start] as number] === LETTER && isWord(openingOf(bytes, start, end), kinds);
      const number =
        !(kinds & (LETTER | DATE_MARK)) &&
        !(twice & DASH) &&
        (!(twice & DOT) || dotsPartThousands(bytes, start)) &&
        !mayBeMonth(bytes, start, end);
      let high = 0;
      let low = 0;
      let digitBits = 0;
      for (let at = word ? end : start, inner = 0; at < end; at++) {
        let byte = bytes[at] as number;
        if (number && KINDS[byte] === DIGIT) {
          const isLast = at + 1 === end || KINDS[bytes[at + 1] as number] !== DIGIT;
          digitBits |= byte & 15;
          byte = byte === 48 && (inner === 0 || isLast) ? 48 : 49;
          inner++;
        }
        high = Math.imul(high ^ byte, 0x01000193) + 1;
        low = Math.imul(low ^ (low >>> 15) ^ byte, 0x5bd1e995);
      }
      // A zero needs no debit or credit mark, so it is a shape of its own.
      if (digitBits) high++;
      let slot = ((low >>> 16) * 4) & (slots.length - 1);
      while (slots[slot + 2] !== 0 && (slots[slot] !== (high | 0) || slots[slot + 1] !== low))
        slot = (slot + 4) & (slots.length - 1);
      if ((slots[slot + 3] as number) < (word || number ? EXAMPLES : 1)) {
        if (cells.length === MOST_SHAPES) {
          this.cells = undefined;
          return;
        }
        this.hidesDigits ||= number && (kinds & DIGIT) !== 0;
        const position = cells.push([rows[place] as number, spanText(this.body, bytes, start, end), 0]);
        slots.set([high, low, position, (slots[slot + 3] as number) + 1], slot);
      }
      counts[slots[slot + 2] as number] =
        (counts[slots[slot + 2] as number] as number) + (weights ? (weights[place] as number) : 1);
    }
    for (const [at, cell] of cells.entries()) cell[2] = counts[at + 1] as number;
  }
}
