import { skeleton } from '../../values/loose-text';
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

export function hashOfText(cell: string): number {
  const text = cell.normalize();
  const bytes = encoder.encode(/^[\0-\x7f]*$/.test(text) ? text : skeleton(text));
  return hashOf(bytes, 0, bytes.length);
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
      if (bits > 127) this.ascii = false;
      hashes[first + place] = bits < 128 ? hashOf(bytes, start, end) : hashOfText(spanText(bytes, start, end));
    }
  }

  hashes(): Hashes {
    return { hashes: this.all.filled(), ascii: this.ascii };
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

/** The positions of the `offered` hashes that are `wanted`. They ascend. */
export function positionsOfHashes(offered: Int32Array, wanted: Int32Array): Int32Array {
  // A bit for the start of each wanted hash rules most out, from far less memory than the table takes.
  const shift = Math.max(4, Math.min(24, Math.clz32(wanted.length) - 5));
  const [bits, table] = [new Uint8Array(2 ** (29 - shift)), new Int32Array(2 ** (33 - Math.clz32(wanted.length)))];
  const slotOf = (hash: number) => {
    let slot = hash & (table.length - 1);
    while (table[slot] !== 0 && table[slot] !== hash) slot = (slot + 1) & (table.length - 1);
    return slot;
  };
  for (const hash of wanted) {
    (bits[hash >>> (shift + 3)] as number) |= 1 << ((hash >>> shift) & 7);
    table[slotOf(hash)] = hash;
  }
  const [found, wantsZero] = [new Growing(Int32Array), wanted.includes(0)];
  for (let at = 0; at < offered.length; at++) {
    const hash = offered[at] as number;
    if (((bits[hash >>> (shift + 3)] as number) & (1 << ((hash >>> shift) & 7))) === 0) continue;
    if (hash === 0 ? wantsZero : table[slotOf(hash)] === hash) found.extend(1)[found.size - 1] = at;
  }
  return found.filled();
}

/** Hashes are sorted into groups of about this many, so that each group's table fits the processor's cache. */
const GROUP_SIZE = 1 << 15;

/** The positions of the hashes that occur more than once, or are 0 as an empty key's is. They ascend. */
export function positionsSharingHash(hashes: Int32Array): Int32Array {
  const shift = 32 - Math.max(1, Math.ceil(Math.log2(hashes.length / GROUP_SIZE)));
  const starts = new Int32Array(2 ** (32 - shift) + 1);
  for (let at = 0; at < hashes.length; at++) (starts[((hashes[at] as number) >>> shift) + 1] as number)++;
  for (let group = 1; group < starts.length; group++) (starts[group] as number) += starts[group - 1] as number;
  const [grouped, next] = [new Int32Array(hashes.length), starts.slice()];
  for (let at = 0; at < hashes.length; at++)
    grouped[(next[(hashes[at] as number) >>> shift] as number)++] = hashes[at] as number;

  const repeated = new Growing(Int32Array);
  repeated.extend(1);
  // A group may be far larger than usual, but only through repeats, which take no room here.
  let table = new Int32Array(2 ** Math.ceil(Math.log2(Math.min(hashes.length, GROUP_SIZE) * 4 + 4)));
  for (let group = 0; group + 1 < starts.length; group++) {
    const own = grouped.subarray(starts[group], starts[group + 1]);
    while (!findRepeats(own, table.fill(0), repeated)) table = new Int32Array(table.length * 2);
  }
  return positionsOfHashes(hashes, repeated.filled());
}

/** Adds the hashes that were seen before to `repeated`. Gives up, and says so, if the table gets too full. */
function findRepeats(hashes: Int32Array, table: Int32Array, repeated: Growing<Int32Array>): boolean {
  const mask = table.length - 1;
  for (let at = 0, room = table.length / 2; at < hashes.length; at++) {
    const hash = hashes[at] as number;
    let slot = hash & mask;
    while (table[slot] !== 0 && table[slot] !== hash) slot = (slot + 1) & mask;
    if (table[slot] === hash) repeated.extend(1)[repeated.size - 1] = hash;
    else if (--room < 0) return false;
    table[slot] = hash;
  }
  return true;
}
