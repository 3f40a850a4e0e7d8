import { joinIntegers } from '../engine';
import { checkpoint, type Job } from '../job';
import type { Spans } from './cell-spans';
import { Extract } from './extract';

const AHEAD = 128;
const CACHED_ROWS = 10_000;

/** Gathers one row for each distinct tuple of cells. Kept rows and deleted ones never share one. */
export class DistinctRows {
  readonly extract = new Extract();
  /** For each row from `from` on, the position in `extract` of the row that stands for it. */
  positions: Int32Array;
  /** Open addressing: a hash, then a position plus one. */
  private slots = new Int32Array(1 << 12);
  private readonly guesses = new Int32Array(AHEAD);
  private hashes = new Int32Array();

  constructor(
    private readonly from: number,
    to: number,
    private readonly kept?: Uint8Array,
  ) {
    this.positions = new Int32Array(to - from);
  }

  take(spans: Spans): void {
    const { extract, positions, kept, from } = this;
    const { rows, counts } = spans;
    while ((extract.size + rows.length) * 3 > this.slots.length) this.grow();
    const { slots } = this;
    const hashes = this.hash(spans);
    const mask = slots.length - 2;
    for (let place = 0; place < rows.length; place++) {
      if (place % AHEAD === 0 && extract.size > CACHED_ROWS)
        this.fetchAhead(place, Math.min(rows.length, place + AHEAD));
      const hash = hashes[place] as number;
      const row = rows[place] as number;
      for (let slot = hash & mask; ; slot = (slot + 2) & mask) {
        const position = (slots[slot + 1] as number) - 1;
        if (position < 0) {
          positions[row - from] = extract.add(spans, place);
          slots[slot] = hash;
          slots[slot + 1] = extract.size;
          break;
        }
        if (slots[slot] !== hash || !extract.holds(position, spans, place)) continue;
        if (kept && this.isKept(row) !== this.isKept(extract.rows[position] as number)) continue;
        positions[row - from] = position;
        extract.counts[position] = (extract.counts[position] as number) + (counts ? (counts[place] as number) : 1);
        break;
      }
    }
  }

  /** Takes in the distinct rows of the rest of the body, and returns the positions of all its rows. */
  async join(rest: Iterable<Spans>, firstRows: Int32Array, positionsInRest: Int32Array, job: Job): Promise<Int32Array> {
    const middle = this.positions.length;
    this.positions = joinIntegers([this.positions, positionsInRest]);
    const { positions } = this;
    for (const spans of rest) {
      await checkpoint(job, 'Gathering distinct keys');
      this.take(spans);
    }
    const moved = firstRows.map((row) => positions[row] as number);
    for (let at = 0; at < positionsInRest.length; at++)
      positions[middle + at] = moved[positionsInRest[at] as number] as number;
    return positions;
  }

  /** Touches what the next rows will need in loops of their own, so that the processor waits for all of it at once. */
  private fetchAhead(from: number, to: number): void {
    const { slots, hashes, guesses } = this;
    const mask = slots.length - 2;
    for (let place = from; place < to; place++) {
      const slot = (hashes[place] as number) & mask;
      const likely = slots[slot] === hashes[place] ? slot : (slot + 2) & mask;
      guesses[place - from] = Math.max(0, (slots[likely + 1] as number) - 1);
    }
    this.extract.touch(guesses);
  }

  private isKept(row: number): boolean {
    return ((this.kept?.[row >> 3] as number) & (128 >> (row & 7))) !== 0;
  }

  private hash({ bytes, rows, bounds, width }: Spans): Int32Array {
    if (this.hashes.length < rows.length) this.hashes = new Int32Array(rows.length * 2);
    const { hashes } = this;
    for (let place = 0, bound = 0; place < rows.length; place++) {
      let hash = 0x1c9dc5;
      for (const last = bound + width * 2; bound < last; bound += 2) {
        for (let at = bounds[bound] as number, to = bounds[bound + 1] as number; at < to; )
          hash = Math.imul(hash ^ (bytes[at++] as number), 0x01000193);
        hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
      }
      hashes[place] = hash ^ (hash >>> 14);
    }
    return hashes;
  }

  private grow(): void {
    const [old, slots] = [this.slots, new Int32Array(this.slots.length * 2)];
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
