import { skeleton } from '../causes/differences';
import { type Spans, spanText } from '../tables/cell-spans';
import type { Body } from '../tables/table';

/** ASCII letters in small, digits as they are, and 0 for any other ASCII. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte > 127 ? byte : /[a-z\d]/i.test(String.fromCharCode(byte)) ? byte | 32 : 0,
);
const ESCAPE = 27;
const encoder = new TextEncoder();

function hashOf(bytes: Uint8Array, start: number, padded: number): number {
  let end = padded;
  while (end > start && (bytes[end - 1] as number) <= 32) end--;
  // Zeros at the end count unless they end a fraction.
  let last = end;
  while (last > start && bytes[last - 1] === 48) last--;
  let mark = last;
  while (last < end && mark > start && (bytes[mark - 1] as number) >= 48 && (bytes[mark - 1] as number) <= 57) mark--;
  if (mark === start || (bytes[mark - 1] !== 46 && bytes[mark - 1] !== 44)) last = end;
  let hash = 0;
  for (let at = start; at < last; at++) {
    const byte = FOLDED[bytes[at] as number] as number;
    if (byte !== 0 && (hash !== 0 || byte !== 48)) hash = Math.imul(hash ^ byte, 0x01000193) | 0;
  }
  return hash;
}

/**
 * A hash of each cell of a column that passes over letter case, marks, spaces and outer zeros. Cells that are the same
 * key share it, and so do most that differ only by a cause. It only ever rules rows out; the engine decides the rest.
 */
export class KeyHashes {
  readonly hashes: Int32Array;
  /** Beyond plain ASCII, the engine's idea of spaces, letter case and accents may not be ours. */
  ascii = true;

  /** `column` is its place among the spans' columns. Holds the rows from `from` up to `to`. */
  constructor(
    private readonly body: Body,
    private readonly column: number,
    private readonly from: number,
    to: number,
  ) {
    this.hashes = new Int32Array(to - from);
  }

  take({ bytes, rows, bounds, width }: Spans): void {
    const { hashes, column, from } = this;
    for (let place = 0, bound = column * 2; place < rows.length; place++, bound += width * 2) {
      const start = bounds[bound] as number;
      const end = bounds[bound + 1] as number;
      let bits = 0;
      for (let at = start; at < end; at++) bits |= bytes[at] === ESCAPE ? 128 : (bytes[at] as number);
      hashes[(rows[place] as number) - from] =
        bits < 128 ? hashOf(bytes, start, end) : this.hashText(spanText(this.body, bytes, start, end).normalize());
    }
  }

  private hashText(text: string): number {
    this.ascii = false;
    const bytes = encoder.encode(/^[\0-\x7f]*$/.test(text) ? text : skeleton(text));
    return hashOf(bytes, 0, bytes.length);
  }
}

/** One hash for each of `rows`, from those of its parts. */
export function combineHashes(parts: Int32Array[], rows: Int32Array): Int32Array {
  const combined = new Int32Array(rows.length);
  for (const part of parts) {
    for (let at = 0; at < rows.length; at++) {
      const mixed = Math.imul((combined[at] as number) ^ (part[rows[at] as number] as number), 0x2c1b3c6d);
      combined[at] = Math.imul(mixed ^ (mixed >>> 15), 0x297a2d39);
    }
  }
  return combined;
}

/** Those of `rows` that may share their hash with another. A few more than do, and never fewer. */
export function rowsSharingHash(rows: Int32Array, hashes: Int32Array): Int32Array {
  let [left, own] = [rows, hashes];
  // Each round marks the slots that are hit twice, in a table small enough for the processor's cache.
  for (const multiplier of [1, 0x9e3779b1, 0x85ebca6b]) {
    const shift = Math.min(26, Math.max(2, Math.clz32(left.length) - 3));
    const marks = new Uint8Array(2 ** (30 - shift));
    for (let at = 0; at < own.length; at++) {
      const slot = Math.imul(own[at] as number, multiplier) >>> shift;
      const seen = marks[slot >> 2] as number;
      const once = 1 << ((slot & 3) * 2);
      marks[slot >> 2] = seen | once | ((seen & once) << 1);
    }
    const [kept, keptHashes] = [new Int32Array(left.length), new Int32Array(left.length)];
    let size = 0;
    for (let at = 0; at < own.length; at++) {
      const slot = Math.imul(own[at] as number, multiplier) >>> shift;
      kept[size] = left[at] as number;
      keptHashes[size] = own[at] as number;
      size += ((marks[slot >> 2] as number) >> ((slot & 3) * 2 + 1)) & 1;
    }
    [left, own] = [kept.subarray(0, size), keptHashes.subarray(0, size)];
  }
  return left.slice();
}
