import { skeleton } from '../../values/loose-text';
import { rowsWhere } from '../rows';
import { type Extract, spansOf } from './extract';
import { Growing } from './growing';
import { type Spans, spanText } from './spans';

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

export interface Hashes {
  hashes: Int32Array;
  ascii: boolean;
}

/**
 * A hash of each cell of a column that passes over letter case, marks, spaces and outer zeros. Cells that are the same
 * key share it, and so do most that differ only by a cause. It only ever rules rows out; the engine decides the rest.
 */
export class KeyHashes {
  private readonly all = new Growing(Int32Array);
  /** Beyond plain ASCII, the engine's idea of spaces, letter case and accents may not be ours. */
  private ascii = true;

  take({ bytes, rows, bounds, width }: Spans, column: number): void {
    const first = this.all.size;
    const hashes = this.all.extend(rows.length);
    for (let place = 0, bound = column * 2; place < rows.length; place++, bound += width * 2) {
      const start = bounds[bound] as number;
      const end = bounds[bound + 1] as number;
      let bits = 0;
      for (let at = start; at < end; at++) bits |= bytes[at] === ESCAPE ? 128 : (bytes[at] as number);
      hashes[first + place] =
        bits < 128 ? hashOf(bytes, start, end) : this.hashText(spanText(bytes, start, end).normalize());
    }
  }

  hashes(): Hashes {
    return { hashes: this.all.filled(), ascii: this.ascii };
  }

  private hashText(text: string): number {
    this.ascii = false;
    const bytes = encoder.encode(/^[\0-\x7f]*$/.test(text) ? text : skeleton(text));
    return hashOf(bytes, 0, bytes.length);
  }
}

export function hashesOf(entries: Extract, column: number): Hashes {
  const all = new KeyHashes();
  for (const spans of spansOf(entries)) all.take(spans, column);
  return all.hashes();
}

/** One hash for each of `rows`, or for every row, from those of its parts. */
export function combineHashes(parts: Int32Array[], rows?: Int32Array): Int32Array {
  const combined = new Int32Array((rows ?? (parts[0] as Int32Array)).length);
  for (const part of parts) {
    for (let at = 0; at < combined.length; at++) {
      const mixed = Math.imul(
        (combined[at] as number) ^ (part[rows ? (rows[at] as number) : at] as number),
        0x2c1b3c6d,
      );
      combined[at] = Math.imul(mixed ^ (mixed >>> 15), 0x297a2d39);
    }
  }
  return combined;
}

/** The positions of the `offered` hashes that are `wanted`, and of a few others. */
export function positionsOfHashes(offered: Int32Array, wanted: Int32Array): Int32Array {
  const shift = Math.max(4, Math.min(24, Math.clz32(wanted.length) - 8));
  const bits = new Uint8Array(2 ** (29 - shift));
  for (const hash of wanted)
    bits[hash >>> (shift + 3)] = (bits[hash >>> (shift + 3)] as number) | (1 << ((hash >>> shift) & 7));
  return rowsWhere(offered, (hash) => ((bits[hash >>> (shift + 3)] as number) & (1 << ((hash >>> shift) & 7))) !== 0);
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
