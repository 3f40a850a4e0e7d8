import type { Files } from '../store';
import type { Spans } from './cell-spans';
import type { Body } from './table';

const [LF, QUOTE] = [10, 34];
const SPAN_ROWS = 50_000;
const PIECE_BYTES = 4 << 20;

function grown<T extends Int32Array | Uint8Array>(items: T, least: number): T {
  const larger = new (items.constructor as new (length: number) => T)(Math.max(least, Math.ceil(items.length * 1.6)));
  larger.set(items);
  return larger;
}

function writeDigits(into: Uint8Array, at: number, number: number): number {
  let end = at + 1;
  for (let rest = number; rest > 9; rest = (rest / 10) | 0) end++;
  for (let rest = number, place = end - 1; place >= at; rest = (rest / 10) | 0) into[place--] = 48 + (rest % 10);
  return end;
}

type Contents = { size: number; bytes: Uint8Array } & Record<'rows' | 'counts' | 'starts', Int32Array>;

/** Some rows' cells in some columns, on their way to the engine. Each has its number, and stands for a count of rows. */
export class Extract {
  size: number;
  rows: Int32Array;
  counts: Int32Array;
  /** Each row's cells, with a line break, which no cell holds, after each. */
  private bytes: Uint8Array;
  private starts: Int32Array;

  constructor({ size = 0, rows, counts, bytes, starts }: Partial<Contents> = {}) {
    this.size = size;
    this.rows = rows ?? new Int32Array(1024);
    this.counts = counts ?? new Int32Array(1024);
    this.bytes = bytes ?? new Uint8Array(1 << 16);
    this.starts = starts ?? new Int32Array(1025);
  }

  /** What another thread can make it again from. */
  contents(): Contents {
    const { size, rows, counts, bytes, starts } = this;
    return { size, rows, counts, bytes, starts };
  }

  /** Adds the row at `place` of the spans, and returns its position here. */
  add({ bytes, rows, counts, bounds, width }: Spans, place: number): number {
    const first = place * width * 2;
    const last = first + width * 2;
    let end = this.starts[this.size] as number;
    const room = end + (bounds[last - 1] as number) - (bounds[first] as number) + width;
    if (room > this.bytes.length) this.bytes = grown(this.bytes, room);
    if (this.size === this.rows.length) {
      [this.rows, this.counts] = [grown(this.rows, 0), grown(this.counts, 0)];
      this.starts = grown(this.starts, this.rows.length + 1);
    }
    const own = this.bytes;
    for (let bound = first; bound < last; bound += 2) {
      for (let at = bounds[bound] as number, to = bounds[bound + 1] as number; at < to; )
        own[end++] = bytes[at++] as number;
      own[end++] = LF;
    }
    this.rows[this.size] = rows[place] as number;
    this.counts[this.size] = counts ? (counts[place] as number) : 1;
    this.starts[++this.size] = end;
    return this.size - 1;
  }

  /** Brings rows into the processor's cache. `positions` is overwritten. */
  touch(positions: Int32Array): void {
    const { starts, counts, bytes } = this;
    for (let at = 0; at < positions.length; at++)
      positions[at] = (starts[positions[at] as number] as number) + ((counts[positions[at] as number] as number) >> 31);
    for (let at = 0; at < positions.length; at++) positions[at] = bytes[positions[at] as number] as number;
  }

  /** Its rows, as they would be found in a body. */
  *spans(width: number): Generator<Spans> {
    const { bytes, starts } = this;
    for (let from = 0; from < this.size; from += SPAN_ROWS) {
      const to = Math.min(this.size, from + SPAN_ROWS);
      const bounds = new Int32Array((to - from) * width * 2);
      for (let at = starts[from] as number, bound = 0; bound < bounds.length; at++) {
        bounds[bound++] = at;
        while (bytes[at] !== LF) at++;
        bounds[bound++] = at;
      }
      yield { bytes, rows: this.rows.subarray(from, to), counts: this.counts.subarray(from, to), width, bounds };
    }
  }

  holds(position: number, { bytes, bounds, width }: Spans, place: number): boolean {
    const own = this.bytes;
    let next = this.starts[position] as number;
    for (let bound = place * width * 2, last = bound + width * 2; bound < last; bound += 2) {
      for (let at = bounds[bound] as number, to = bounds[bound + 1] as number; at < to; )
        if (own[next++] !== bytes[at++]) return false;
      if (own[next++] !== LF) return false;
    }
    return true;
  }

  /** As a file in the form of the body that it came from: each line a row's number, its count and its cells. */
  async write(files: Files, like: Body, width: number): Promise<Body> {
    const writer = files.create();
    const { bytes, starts, rows, counts } = this;
    const [separator, quoted] = [like.separator?.charCodeAt(0) ?? 9, like.separator !== undefined];
    if (quoted)
      await writer.write(
        new TextEncoder().encode(
          `${Array(width + 2)
            .fill('""')
            .join(like.separator)}\n`,
        ),
      );
    for (let from = 0, to = 0; from < this.size; from = to) {
      while (to < this.size && (starts[to] as number) - (starts[from] as number) < PIECE_BYTES) to++;
      const piece = new Uint8Array((starts[to] as number) - (starts[from] as number) + (to - from) * (27 + 2 * width));
      let end = 0;
      for (let position = from; position < to; position++) {
        end = writeDigits(piece, end, rows[position] as number);
        piece[end++] = separator;
        end = writeDigits(piece, end, counts[position] as number);
        for (let at = starts[position] as number, cell = 0; cell < width; cell++, at++) {
          piece[end++] = separator;
          if (quoted) piece[end++] = QUOTE;
          while (bytes[at] !== LF) piece[end++] = bytes[at++] as number;
          if (quoted) piece[end++] = QUOTE;
        }
        piece[end++] = LF;
      }
      await writer.write(piece.subarray(0, end));
    }
    return { ...like, file: await writer.close(), rowCount: this.size, width: width + 2 };
  }
}
