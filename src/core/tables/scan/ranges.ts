// Which bytes a pass reads, and which thread reads them.

import { aligned, type Files, readWhole } from '../../base/store';
import { BLOCK_ROWS, type Segment } from '../body';
import { type Range, type Scanned, SIZES } from './part';

/** Rows that lie closer together than this many bytes are read in one range. */
const GAP_BYTES = 256 << 10;

const offsetsOf = async (files: Files, { index }: Segment) => new Float64Array(aligned(await readWhole(files, index)));

const bytesIn = (ranges: Range[]): number => ranges.reduce((sum, { start, end }) => sum + end - start, 0);

/** A range for each file, with all its rows. */
export function wholeRanges(files: Files, scanned: Scanned[]): Promise<Range[]> {
  return Promise.all(
    scanned.map(async (each, file) => {
      if ('start' in each) return { file, start: each.start, end: (await files.open(each.file)).size };
      const offsets = await offsetsOf(files, each);
      return { file, start: offsets[0] as number, end: offsets.at(-1) as number };
    }),
  );
}

/** Ranges of whole blocks that hold the given rows, which ascend. */
export async function rangesOfRows(files: Files, segments: Segment[], rows: Int32Array): Promise<Range[]> {
  const ranges: Range[] = [];
  let [next, first] = [0, 0];
  for (const [file, segment] of segments.entries()) {
    const isInside = () => (rows[next] as number) < first + segment.rowCount;
    const offsets = isInside() ? await offsetsOf(files, segment) : [];
    for (let range: Range | undefined; isInside(); next++) {
      const block = Math.floor(((rows[next] as number) - first) / BLOCK_ROWS);
      const start = offsets[block] as number;
      if (!range || start - range.end > GAP_BYTES || (start >= range.end && start - range.start > SIZES.read * 4)) {
        range = { file, start, end: start, firstRow: first + block * BLOCK_ROWS };
        ranges.push(range);
      }
      range.end = offsets[block + 1] as number;
    }
    first += segment.rowCount;
  }
  return ranges;
}

/** Where the first line starts that does so after `from`. */
async function nextLine(files: Files, { file }: Scanned, from: number, end: number): Promise<number> {
  const bytes = await files.open(file);
  for (let at = from, step = 4096; at < end; at += step, step *= 4) {
    const found = (await bytes.read(at, Math.min(end, at + step))).indexOf(10);
    if (found >= 0) return at + found + 1;
  }
  return end;
}

/** The ranges in order, in up to `threads` shares of about the same size. One that knows its first row stays whole. */
export async function shareOut(files: Files, scanned: Scanned[], ranges: Range[], threads: number): Promise<Range[][]> {
  const total = bytesIn(ranges);
  const count = Math.max(1, Math.min(threads, Math.floor(total / SIZES.part)));
  const shares: Range[][] = [[]];
  let given = 0;
  for (let range of ranges) {
    const room = () => Math.floor((total * shares.length) / count) - given;
    while (shares.length < count && range.end - range.start > room()) {
      const cut =
        range.firstRow === undefined && room() > 0
          ? await nextLine(files, scanned[range.file] as Scanned, range.start + room(), range.end)
          : range.start;
      if (cut > range.start) shares.at(-1)?.push({ ...range, end: cut });
      given += cut - range.start;
      range = { ...range, start: cut };
      shares.push([]);
    }
    shares.at(-1)?.push(range);
    given += range.end - range.start;
  }
  return shares;
}

export async function bytesOf(files: Files, scanned: Scanned[]): Promise<number> {
  let bytes = 0;
  for (const { file } of scanned) bytes += (await files.open(file)).size;
  return bytes;
}
