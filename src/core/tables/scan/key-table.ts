// A hash table of keys that are equal byte for byte. A hash only says where to look: the bytes always decide.

import type { Extract } from './extract';
import { Growing } from './growing';
import { SLACK } from './lines';

/** Keys are looked up this many at a time, so that the processor waits for all their memory at once. */
const BATCH = 128;
/** A record has its key's position and count, and then its words. */
const HEAD = 2;

export const ABSENT = -1;

export class KeyTable {
  /** Open addressing: a hash, then where the key's words start in `records`. */
  private slots: Int32Array;
  private readonly records = new Growing(Int32Array);
  private readonly rows = new Growing(Int32Array);
  private readonly hashes = new Int32Array(BATCH);
  private readonly touched = new Int32Array(BATCH);
  private gathered = 0;
  private calls = 0;

  /** Hashes keep only the bits of `hashBits`, by which a test can make them collide. */
  constructor(
    private readonly width: number,
    expected = 0,
    private readonly hashBits = -1,
  ) {
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(Math.max(1024, expected * 3))));
  }

  get size(): number {
    return this.rows.size;
  }

  /** Writes each key's position into `positions`, from `first` on. A new key is added if the table `adds`, or else is `ABSENT`. */
  look(keys: Extract, positions: Int32Array, first: number, adds: boolean): void {
    for (let from = 0; from < keys.rows.length; from += BATCH) {
      const to = Math.min(keys.rows.length, from + BATCH);
      if (adds) {
        if ((this.size + BATCH) * 3 > this.slots.length) this.grow();
        this.records.reserve((keys.starts[to] as number) - (keys.starts[from] as number) + BATCH * HEAD);
        this.rows.reserve(BATCH);
      }
      this.hash(keys, from, to);
      this.touch(to - from);
      this.probe(keys, from, to, positions, first, adds);
    }
  }

  /**
   * Like `look` with `adds`, for a pass. A list of records has no repeats to find. So if the first `trial` keys were all
   * new, most later ones are added without a look, until a look does find a repeat. One that is missed only costs time.
   */
  gather(keys: Extract, positions: Int32Array, first: number, trial: number): void {
    const isList = this.size >= trial && this.size === this.gathered;
    if (!isList || ++this.calls % 8 === 0) this.look(keys, positions, first, true);
    else this.append(keys, positions, first);
    this.gathered += keys.rows.length;
  }

  /** Its keys in the order in which they were added, each with its first row and its count. */
  keys(): Extract {
    const { size, width } = this;
    const records = this.records.items;
    const words = new Int32Array(this.records.size - size * HEAD + SLACK);
    const [starts, counts] = [new Int32Array(size + 1), new Int32Array(size)];
    for (let position = 0, at = 0, to = 0; position < size; position++) {
      counts[position] = records[at + 1] as number;
      at += HEAD;
      for (let cells = 0; cells < width; ) {
        const word = records[at++] as number;
        words[to++] = word;
        if (word >>> 24 === 0) cells++;
      }
      starts[position + 1] = to;
    }
    return { width, words, starts, rows: this.rows.filled(), counts };
  }

  private append({ words, starts, rows, counts }: Extract, positions: Int32Array, first: number): void {
    let [to, position] = [this.records.size, this.size];
    const records = this.records.extend((starts[rows.length] as number) + rows.length * HEAD);
    this.rows.extend(rows.length).set(rows, position);
    for (let entry = 0, at = 0; entry < rows.length; entry++, position++) {
      records[to++] = positions[first + entry] = position;
      records[to++] = counts ? (counts[entry] as number) : 1;
      for (const end = starts[entry + 1] as number; at < end; at++) records[to++] = words[at] as number;
    }
  }

  private hash({ words, starts }: Extract, from: number, to: number): void {
    const { hashes, hashBits } = this;
    for (let entry = from, at = starts[from] as number; entry < to; entry++) {
      let hash = 0;
      for (const end = starts[entry + 1] as number; at < end; at++) {
        hash = Math.imul(hash ^ (words[at] as number), 0x2c1b3c6d);
        hash ^= hash >>> 15;
      }
      hash = Math.imul(hash, 0x297a2d39);
      hashes[entry - from] = (hash ^ (hash >>> 15)) & hashBits;
    }
  }

  /** Brings the slots, and then the records that they lead to, into the processor's cache. */
  private touch(count: number): void {
    const { slots, hashes, touched } = this;
    const [mask, records] = [slots.length - 2, this.records.items];
    for (let at = 0; at < count; at++) touched[at] = slots[((hashes[at] as number) & mask) + 1] as number;
    for (let at = 0; at < count; at++) {
      let slot = (hashes[at] as number) & mask;
      while (slots[slot] !== hashes[at] && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      touched[at] = slots[slot + 1] as number;
    }
    for (let at = 0; at < count; at++) touched[at] = records[touched[at] as number] as number;
  }

  private probe(keys: Extract, from: number, to: number, positions: Int32Array, first: number, adds: boolean): void {
    const { words, starts, counts } = keys;
    const { slots, hashes } = this;
    const [mask, records] = [slots.length - 2, this.records.items];
    for (let entry = from; entry < to; entry++) {
      const hash = hashes[entry - from] as number;
      const start = starts[entry] as number;
      const length = (starts[entry + 1] as number) - start;
      let slot = hash & mask;
      let record = slots[slot + 1] as number;
      while (record !== 0) {
        if (slots[slot] === hash) {
          let same = 0;
          while (same < length && records[record + same] === words[start + same]) same++;
          if (same === length) break;
        }
        slot = (slot + 2) & mask;
        record = slots[slot + 1] as number;
      }
      if (record === 0 && adds) {
        record = this.records.size + HEAD;
        this.records.size = record + length;
        for (let at = 0; at < length; at++) records[record + at] = words[start + at] as number;
        records[record - 2] = this.rows.size;
        this.rows.items[this.rows.size++] = keys.rows[entry] as number;
        slots[slot] = hash;
        slots[slot + 1] = record;
      }
      positions[first + entry] = record === 0 ? ABSENT : (records[record - 2] as number);
      if (adds) records[record - 1] = (records[record - 1] as number) + (counts ? (counts[entry] as number) : 1);
    }
  }

  private grow(): void {
    const [old, slots] = [this.slots, new Int32Array(this.slots.length * (this.size < 1e6 ? 4 : 2))];
    const mask = slots.length - 2;
    for (let at = 0; at < old.length; at += 2) {
      if (old[at + 1] === 0) continue;
      let slot = (old[at] as number) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[at] as number;
      slots[slot + 1] = old[at + 1] as number;
    }
    this.slots = slots;
  }
}

/** The keys of some entries, and for each entry the position of its key among those. From a pass, a key may repeat. */
export interface Distinct {
  keys: Extract;
  positions: Int32Array;
}

export function distinctOf(entries: Extract): Distinct {
  const [table, positions] = [new KeyTable(entries.width), new Int32Array(entries.rows.length)];
  table.look(entries, positions, 0, true);
  return { keys: table.keys(), positions };
}
