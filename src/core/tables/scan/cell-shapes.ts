import { CURRENCY_CODES, LETTER_SIGNS } from '../../values/currencies';
import { calendarNames } from '../../values/month-names';
import { escapeText } from '../written-body';
import { SLACK } from './lines';
import { type Spans, spanText, viewOf } from './spans';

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

/** For a cell like `10.2025` or `10-2025`, which may be a month: its year, to the century. */
function yearAfterMonth(bytes: Uint8Array, start: number, end: number): number | undefined {
  let last = end;
  while (last > start && bytes[last - 1] === 32) last--;
  const mark = last - 5;
  if (mark - start < 2 || (bytes[mark] !== 45 && bytes[mark] !== 46)) return undefined;
  return ((bytes[mark + 1] as number) * 10 + (bytes[mark + 2] as number) - 48 * 11) * 100;
}

/** Whether three digits follow a cell's first dot, as they do in no date. */
function dotsPartThousands(bytes: Uint8Array, start: number): boolean {
  const dot = bytes.indexOf(46, start);
  return [1, 2, 3].every((step) => KINDS[bytes[dot + step] as number] === DIGIT);
}

/** A cell, the row that it is in, and how many cells it stands for. */
export type Representative = [row: number, text: string, count: number];

export interface Shapes {
  /** Absent where there are too many to be worth it. */
  cells?: Representative[];
  /** Whether any cell stands for other numbers, whose digits are then unknown. */
  hidesDigits: boolean;
}

/** Cells of up to this many bytes are remembered, in a table of this many places of five numbers each. */
const [REMEMBERED_BYTES, MEMO_PLACES] = [16, 4096];
/** Remembered for cells that stand only for their equals, and so must be looked up with their own digits. */
const BY_DIGITS = -1;

/** By a cell's length less a word's offset, plus 12: the bits of that word that belong to the cell. */
const MASKS = Int32Array.from({ length: 29 }, (_, at) => (at <= 12 ? 0 : at >= 16 ? -1 : ~(-1 << ((at - 12) * 8))));

/** Four bytes with every digit from 1 to 9 as 1. */
function withOnes(word: number): number {
  const low = word & 0x7f7f7f7f;
  const digits = (((low + 0x4f4f4f4f) & ~(low + 0x46464646) & ~word) >>> 7) & 0x01010101;
  return (word & ~Math.imul(digits, 15)) | digits;
}

function placeOf(a: number, b: number, c: number, d: number): number {
  const mixed = Math.imul(a, 0x2c1b3c6d) ^ Math.imul(b, 0x297a2d39) ^ Math.imul(c ^ Math.imul(d, 31), 0x5bd1e995);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> 20) * 5;
}

const remembered = (memo: Int32Array, place: number, a: number, b: number, c: number, d: number) =>
  memo[place] === a && memo[place + 1] === b && memo[place + 2] === c && memo[place + 3] === d
    ? (memo[place + 4] as number)
    : 0;

/**
 * A column cut down to a few cells that typing cannot tell from all of them. Words that no format could read are one
 * shape. Numbers are alike if they differ only in inner digits. Any other cell, such as a date, stands for its equals.
 */
export class CellShapes {
  private cells?: Representative[] = [];
  private hidesDigits = false;
  /** Open addressing: two hashes, the last example's position plus one, and how many examples there are. */
  private readonly slots: Int32Array;
  private readonly counts: Int32Array;
  private readonly memos: [withOnes: Int32Array, withDigits: Int32Array];
  /** Which memo may remember the cell that `classify` last looked at, if any. */
  private memo = -1;

  /** Takes up to `rows` cells. Few need little memory, which counts where a file has thousands of fields. */
  constructor(rows: number) {
    const most = Math.min(MOST_SHAPES, 2 ** Math.ceil(Math.log2(rows + 1)));
    this.slots = new Int32Array(most * 2 * 4);
    this.counts = new Int32Array(most + 1);
    const memo = () => new Int32Array(rows < MEMO_PLACES ? 0 : MEMO_PLACES * 5);
    this.memos = [memo(), memo()];
  }

  take({ bytes, rows, counts: weights, bounds, width }: Spans, column: number): void {
    const [{ counts }, view, [alike, exact]] = [this, viewOf(bytes), this.memos];
    const longest = alike.length ? REMEMBERED_BYTES : 0;
    for (let at = 0, bound = column * 2; at < rows.length && this.cells; at++, bound += width * 2) {
      const start = bounds[bound] as number;
      const length = (bounds[bound + 1] as number) - start;
      if (length === 0) continue;
      let position = 0;
      if (length > longest) position = this.classify(bytes, start, start + length, rows[at] as number);
      else {
        const a = view.getInt32(start, true) & (MASKS[length + 12] as number);
        const b = view.getInt32(start + 4, true) & (MASKS[length + 8] as number);
        const c = view.getInt32(start + 8, true) & (MASKS[length + 4] as number);
        const d = view.getInt32(start + 12, true) & (MASKS[length] as number);
        const [a1, b1, c1, d1] = [withOnes(a), withOnes(b), withOnes(c), withOnes(d)];
        const place = placeOf(a1, b1, c1, d1);
        position = remembered(alike, place, a1, b1, c1, d1);
        if (position === BY_DIGITS) position = remembered(exact, placeOf(a, b, c, d), a, b, c, d);
        if (position === 0) {
          position = this.classify(bytes, start, start + length, rows[at] as number);
          if (this.memo >= 0) alike.set([a1, b1, c1, d1, this.memo ? BY_DIGITS : position], place);
          if (this.memo > 0) exact.set([a, b, c, d, position], placeOf(a, b, c, d));
        }
      }
      counts[position] = (counts[position] as number) + (weights ? (weights[at] as number) : 1);
    }
  }

  shapes(): Shapes {
    const cells = this.cells?.map(([row, text], at): Representative => [row, text, this.counts[at + 1] as number]);
    return { cells, hidesDigits: this.hidesDigits };
  }

  /** The position, from 1, of the example that stands for a cell. The cell itself becomes one if its shape has too few. */
  private classify(bytes: Uint8Array, start: number, end: number, row: number): number {
    const { slots } = this;
    let kinds = 0;
    let twice = 0;
    for (let at = start; at < end; at++) {
      twice |= kinds & (KINDS[bytes[at] as number] as number);
      kinds |= KINDS[bytes[at] as number] as number;
    }
    const word = KINDS[bytes[start] as number] === LETTER && isWord(openingOf(bytes, start, end), kinds);
    const isNumeric =
      !(kinds & (LETTER | DATE_MARK)) && !(twice & DASH) && (!(twice & DOT) || dotsPartThousands(bytes, start));
    const year = isNumeric ? yearAfterMonth(bytes, start, end) : undefined;
    const number = isNumeric && !(year && year >= 1900 && year < 2100);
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
    const missing = (word || number ? EXAMPLES : 1) - (slots[slot + 3] as number);
    this.memo = missing > 1 ? -1 : word || (number && year === undefined) ? 0 : 1;
    if (missing === 0) return slots[slot + 2] as number;
    if (this.cells?.length === MOST_SHAPES) this.cells = undefined;
    this.hidesDigits ||= number && (kinds & DIGIT) !== 0;
    const position = this.cells?.push([row, spanText(bytes, start, end), 0]) ?? 0;
    slots.set([high, low, position, (slots[slot + 3] as number) + 1], slot);
    return position;
  }
}

/** The shapes of several runs of rows together. Each run comes with its first row, and any change to its cells. */
export function mergeShapes(runs: { shapes: Shapes; firstRow: number; change?(text: string): string }[]): Shapes {
  const hidesDigits = runs.some(({ shapes }) => shapes.hidesDigits);
  if (runs.some(({ shapes }) => !shapes.cells)) return { hidesDigits };
  const cells = runs.flatMap(({ shapes, firstRow, change = String }) =>
    (shapes.cells ?? []).map(([row, text, count]): Representative => [firstRow + row, change(text), count]),
  );
  if (runs.length === 1) return { cells, hidesDigits };
  const bytes = new TextEncoder().encode(cells.map(([, text]) => `${escapeText(text)}\n`).join('') + ' '.repeat(SLACK));
  const bounds = new Int32Array(cells.length * 2);
  for (let bound = 0, start = 0; bound < bounds.length; start = (bounds[bound - 1] as number) + 1) {
    bounds[bound++] = start;
    bounds[bound++] = bytes.indexOf(10, start);
  }
  const [rows, counts] = [Int32Array.from(cells, ([row]) => row), Int32Array.from(cells, ([, , count]) => count)];
  const all = new CellShapes(cells.length);
  all.take({ bytes, rows, counts, bounds, width: 1 }, 0);
  return { ...all.shapes(), hidesDigits };
}
