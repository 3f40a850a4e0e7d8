// Some columns' cells, copied out of a file and packed so that they can be compared four bytes at a time.

import type { Files } from '../../base/store';
import type { RowFile } from '../body';
import { concatenated, Growing } from './growing';
import { SLACK } from './lines';
import { type Spans, viewOf } from './spans';

const [TAB, LF, ESCAPE] = [9, 10, 27];
const SPAN_ROWS = 4096;

/** Plain data, so that it can move between threads. */
export interface Extract {
  width: number;
  /** Each cell as words, filled up with at least one zero byte, which no cell has. */
  words: Int32Array;
  /** Where each entry's words start, and then where the last ends. */
  starts: Int32Array;
  /** The row that each entry is, or the first of those that it stands for. */
  rows: Int32Array;
  /** How many rows each stands for, if not one. */
  counts?: Int32Array;
}

export class ExtractBuilder {
  private readonly words = new Growing(Int32Array);
  private readonly starts = new Growing(Int32Array);
  private readonly rows = new Growing(Int32Array);

  constructor(private readonly width: number) {
    this.clear();
  }

  clear(): this {
    [this.words.size, this.starts.size, this.rows.size] = [0, 1, 0];
    return this;
  }

  /** Adds the spans' rows. `columns` are the places of the wanted cells among theirs. */
  add({ bytes, rows, bounds, width }: Spans, columns: Int32Array): this {
    const [view, first] = [viewOf(bytes), this.starts.size];
    const starts = this.starts.extend(rows.length);
    this.rows.extend(rows.length).set(rows, first - 1);
    let { size, items: words } = this.words;
    for (let place = 0; place < rows.length; place++) {
      for (let column = 0; column < columns.length; column++) {
        const bound = (place * width + (columns[column] as number)) * 2;
        const end = bounds[bound + 1] as number;
        let at = bounds[bound] as number;
        if (size + end - at + SLACK > words.length) {
          this.words.size = size;
          words = this.words.reserve(end - at + SLACK);
        }
        for (; at + 4 <= end; at += 4) words[size++] = view.getInt32(at, true);
        words[size++] = view.getInt32(at, true) & ~(-1 << ((end - at) << 3));
      }
      starts[first + place] = size;
    }
    this.words.size = size;
    return this;
  }

  get size(): number {
    return this.rows.size;
  }

  /** A copy of what it has, after which it starts again. */
  take(): Extract {
    const { width, words, starts, rows } = this.build();
    this.clear();
    return {
      width,
      words: words.slice(0, (starts.at(-1) as number) + SLACK),
      starts: starts.slice(),
      rows: rows.slice(),
    };
  }

  /** What it has, until it is cleared. */
  build(): Extract {
    return { width: this.width, words: this.words.items, starts: this.starts.filled(), rows: this.rows.filled() };
  }
}

/** Its entries, as they would be found in a body. */
export function* spansOf({ width, words, starts, rows, counts }: Extract): Generator<Spans> {
  const bytes = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  const bounds = new Int32Array(Math.min(rows.length, SPAN_ROWS) * width * 2);
  for (let from = 0; from < rows.length; from += SPAN_ROWS) {
    const to = Math.min(rows.length, from + SPAN_ROWS);
    const first = starts[from] as number;
    findBounds(words.subarray(first, starts[to]), bounds);
    yield {
      bytes: bytes.subarray(first * 4),
      rows: rows.subarray(from, to),
      counts: counts?.subarray(from, to),
      width,
      bounds,
    };
  }
}

function findBounds(words: Int32Array, bounds: Int32Array): void {
  for (let at = 0, start = 0, bound = 0; at < words.length; at++) {
    const word = words[at] as number;
    if (word >>> 24 !== 0) continue;
    bounds[bound++] = start;
    start = at * 4 + 4;
    bounds[bound++] = start - (Math.clz32(word) >> 3);
  }
}

/** The entries at `positions`, which may repeat. With `rows`, each is one of those rows and no more. */
export function entriesAt(from: Extract, positions: Int32Array, rows?: Int32Array): Extract {
  const starts = new Int32Array(positions.length + 1);
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at] as number;
    starts[at + 1] = (starts[at] as number) + (from.starts[position + 1] as number) - (from.starts[position] as number);
  }
  const words = new Int32Array((starts[positions.length] as number) + SLACK);
  for (let at = 0, to = 0; at < positions.length; at++)
    for (let word = from.starts[positions[at] as number] as number; to < (starts[at + 1] as number); )
      words[to++] = from.words[word++] as number;
  const pick = (column: Int32Array) => positions.map((position) => column[position] as number);
  return {
    width: from.width,
    words,
    starts,
    rows: rows ?? pick(from.rows),
    counts: rows ? undefined : from.counts && pick(from.counts),
  };
}

/** The entries of some rows, which ascend, among pieces that have every row in order. */
export function entriesOfRows(pieces: Extract[], rows: Int32Array): Extract {
  let [first, next] = [0, 0];
  const picked = pieces.map((piece) => {
    const [from, before] = [next, first];
    first += piece.rows.length;
    while ((rows[next] as number) < first) next++;
    return entriesAt(
      piece,
      rows.subarray(from, next).map((row) => row - before),
    );
  });
  return joinExtracts(picked);
}

/** The same entries with just some of their cells, in the order given. */
export function withColumns(from: Extract, columns: number[]): Extract {
  if (columns.length === from.width && columns.every((column, at) => column === at)) return from;
  const builder = new ExtractBuilder(columns.length);
  for (const spans of spansOf(from)) builder.add(spans, Int32Array.from(columns));
  return { ...builder.build(), counts: from.counts };
}

/** One under the other. */
export function joinExtracts(parts: Extract[]): Extract {
  const [first] = parts as [Extract];
  if (parts.length === 1) return first;
  const starts = concatenated([Int32Array.of(0), ...parts.map((part) => part.starts.subarray(1))]);
  let [at, before] = [1, 0];
  for (const part of parts) {
    for (const end = at + part.rows.length; at < end; at++) starts[at] = (starts[at] as number) + before;
    before = starts[at - 1] as number;
  }
  const words = concatenated([
    ...parts.map((part) => part.words.subarray(0, part.starts.at(-1))),
    new Int32Array(SLACK),
  ]);
  return { width: first.width, words, starts, rows: concatenated(parts.map(({ rows }) => rows)) };
}

function writeDigits(into: Uint8Array, at: number, number: number): number {
  let end = at + 1;
  for (let rest = number; rest > 9; rest = (rest / 10) | 0) end++;
  for (let rest = number, place = end - 1; place >= at; rest = (rest / 10) | 0) into[place--] = 48 + (rest % 10);
  return end;
}

/** Writes spans as a file for the engine to load. Each line has a row's number, how many rows it stands for, and its cells. */
export async function writeSpans(
  files: Files,
  width: number,
  each: (visit: (spans: Spans) => Promise<void>) => Promise<void>,
): Promise<Omit<RowFile, 'index'>> {
  const writer = files.create();
  let [rowCount, escaped] = [0, false];
  await each(({ bytes, rows, counts, bounds }) => {
    let length = rows.length * (23 + width);
    for (let bound = 0; bound < rows.length * width * 2; bound += 2)
      length += (bounds[bound + 1] as number) - (bounds[bound] as number);
    const piece = new Uint8Array(length);
    let end = 0;
    for (let place = 0, bound = 0; place < rows.length; place++) {
      end = writeDigits(piece, end, rows[place] as number);
      piece[end++] = TAB;
      end = writeDigits(piece, end, counts ? (counts[place] as number) : 1);
      for (let cell = 0; cell < width; cell++) {
        piece[end++] = TAB;
        for (let at = bounds[bound++] as number, to = bounds[bound++] as number; at < to; )
          piece[end++] = bytes[at++] as number;
      }
      piece[end++] = LF;
    }
    rowCount += rows.length;
    escaped ||= piece.subarray(0, end).includes(ESCAPE);
    return writer.write(piece.subarray(0, end));
  });
  return { file: await writer.close(), rowCount, width: width + 2, escaped };
}
