// One pass over some files, on every core, and how the parts' results become one.

import type { Job } from '../../base/job';
import { Refusal } from '../../base/problem';
import type { Files } from '../../base/store';
import { count } from '../../base/words';
import { BLOCK_ROWS, type Body, segmentsOf } from '../body';
import { mergeShapes, type Shapes } from './cell-shapes';
import { type Extract, joinExtracts } from './extract';
import { concatenated } from './growing';
import type { Hashes } from './key-hashes';
import type { Distinct, KeyTable } from './key-table';
import { SHORTEST_LINES } from './line-check';
import { type Findable, type Part, type PartResult, type Range, runPart, type Scanned, SIZES } from './part';
import { rangesOfRows, shareOut, wholeRanges } from './ranges';
import type { SimpleNumbers } from './simple-numbers';
import type { Spans } from './spans';

/** What the first pass over a regular file finds of its lines. */
export interface CheckedLines {
  rowCount: number;
  /** For its index. */
  offsets: Float64Array;
  /** The rows of its shortest lines. */
  shortest: number[];
  /** In a file with a code page, the columns that have a letter outside ASCII. */
  accented: number[];
}

export interface PassResult {
  /** Nothing for a file that is not regular. */
  files: ({ lines?: CheckedLines; shapes: Shapes[]; numbers: SimpleNumbers[] } | undefined)[];
  /** These are of all the files together, and so are absent unless all are regular. */
  hashes?: Hashes[];
  distinct?: Distinct;
  cells?: Extract[];
}

type Scan = Range & NonNullable<PartResult['ranges'][0]>;

const changed = () =>
  new Refusal(
    'file',
    'The file no longer has the rows that were counted in it, so there is no verdict. Load it again.',
  );

function linesOf(scans: Scan[], firstRows: number[], rowCount: number): CheckedLines {
  const offsets = new Float64Array(Math.ceil(rowCount / BLOCK_ROWS) + 1).fill(scans.at(-1)?.end ?? 0);
  let row = 0;
  for (const { start, lengths = [] } of scans) {
    for (let at = 0, offset = start; at < lengths.length; offset += lengths[at++] as number, row++)
      if ((row & (BLOCK_ROWS - 1)) === 0) offsets[row / BLOCK_ROWS] = offset;
  }
  const shortest = scans
    .flatMap(({ shortest = [] }, at) =>
      shortest.map(({ row, length }) => ({ row: row + (firstRows[at] as number), length })),
    )
    .sort((a, b) => a.length - b.length || a.row - b.row)
    .slice(0, SHORTEST_LINES);
  return {
    rowCount,
    offsets,
    shortest: shortest.map(({ row }) => row),
    accented: scans.flatMap(({ accented }) => accented),
  };
}

function resultOfFile(file: Scanned, scans: Scan[], { shapes = [], numbers = [] }: Findable): PassResult['files'][0] {
  const firstRows = [0];
  for (const scan of scans) firstRows.push((firstRows.at(-1) as number) + scan.rowCount);
  const rowCount = firstRows.at(-1) as number;
  if ('rowCount' in file && file.rowCount !== rowCount) throw changed();
  const numbersAt = (at: number) => scans.map((scan) => scan.numbers[at] as SimpleNumbers);
  return {
    lines: 'header' in file ? linesOf(scans, firstRows, rowCount) : undefined,
    shapes: shapes.map((_, column) =>
      mergeShapes(
        scans.map((scan, at) => ({
          shapes: scan.shapes[column] as Shapes,
          firstRow: (firstRows[at] as number) - scan.rowsBefore,
        })),
      ),
    ),
    numbers: numbers.map((_, at) => ({
      digits: concatenated(numbersAt(at).map(({ digits }) => digits)),
      tails: concatenated(numbersAt(at).map(({ tails }) => tails)),
    })),
  };
}

/** Each part has numbered its rows from 0. */
function renumber(parts: PartResult[]): void {
  let before = 0;
  for (const { ranges, distinct, cells } of parts) {
    for (const rows of [distinct?.keys.rows ?? [], ...cells.map((piece) => piece.rows)])
      for (let at = 0; before > 0 && at < rows.length; at++) rows[at] = (rows[at] as number) + before;
    before += ranges.reduce((sum, range) => sum + (range?.rowCount ?? 0), 0);
  }
}

/** `table` has the first part's keys, and takes in those of the others. */
function joinDistinct(table: KeyTable, parts: Distinct[]): Distinct {
  const [first, ...others] = parts as [Distinct, ...Distinct[]];
  if (others.length === 0) return first;
  const all = new Int32Array(parts.reduce((sum, { positions }) => sum + positions.length, 0));
  all.set(first.positions);
  let row = first.positions.length;
  for (const { keys, positions } of others) {
    const moved = new Int32Array(keys.rows.length);
    table.gather(keys, moved, 0, SIZES.trial);
    for (let at = 0; at < positions.length; at++) all[row + at] = moved[positions[at] as number] as number;
    row += positions.length;
  }
  return { keys: table.keys(), positions: all };
}

/** Runs the shares, the first on this thread. If one fails, or finds the only file irregular, the others are stopped. */
async function runShares(files: Files, shares: Range[][], partOf: (ranges: Range[]) => Part, job: Job) {
  const stop = new AbortController();
  const within = { report: job.report, signal: AbortSignal.any([job.signal, stop.signal]) };
  const theirs = Promise.all(
    shares.slice(1).map((ranges, at) => files.helpers?.[at]?.(partOf(ranges), within) as Promise<PartResult>),
  );
  theirs.catch(() => {});
  try {
    const part = partOf(shares[0] as Range[]);
    const { result, table } = await runPart(files, part, within);
    const isLost = part.files.length === 1 && result.ranges.includes(undefined);
    return { parts: [result, ...(isLost ? [] : await theirs)], table };
  } finally {
    stop.abort();
  }
}

const threadsOf = ({ helpers = [] }: Files) => helpers.length + 1;

export async function runPass(
  files: Files,
  scanned: Scanned[],
  wanted: Findable,
  label: string,
  job: Job,
): Promise<PassResult> {
  const shares = await shareOut(files, scanned, await wholeRanges(files, scanned), threadsOf(files));
  const { parts, table } = await runShares(
    files,
    shares,
    (ranges) => ({ ...wanted, files: scanned, ranges, sizes: SIZES, label }),
    job,
  );
  const scans = scanned.map((): (Scan | undefined)[] => []);
  for (const [share, ranges] of shares.entries()) {
    for (const [at, range] of ranges.entries()) {
      const scan = parts[share]?.ranges[at];
      scans[range.file]?.push(scan && { ...range, ...scan });
    }
  }
  const results = scanned.map((file, at) => {
    if (!scans[at]?.includes(undefined)) return resultOfFile(file, scans[at] as Scan[], wanted);
    if ('rowCount' in file) throw changed();
    return undefined;
  });
  if (results.includes(undefined)) return { files: results };
  renumber(parts);
  const hashesAt = (at: number) => parts.map(({ hashes }) => hashes[at] as Hashes);
  return {
    files: results,
    hashes: wanted.hashes?.map((_, at) => ({
      hashes: concatenated(hashesAt(at).map(({ hashes }) => hashes)),
      ascii: hashesAt(at).every(({ ascii }) => ascii),
    })),
    distinct:
      table &&
      joinDistinct(
        table,
        parts.map(({ distinct }) => distinct as Distinct),
      ),
    cells: parts.flatMap(({ cells }) => cells),
  };
}

export const loadingLabel = (rows: number): string => `Loading ${count(rows)} rows`;

/** The cells of some rows, which ascend. Only the blocks that hold them are read. */
export async function cellsOfRows(
  files: Files,
  body: Body,
  cells: number[],
  rows: Int32Array,
  job: Job,
): Promise<Extract> {
  const segments = segmentsOf(body);
  const shares = await shareOut(files, segments, await rangesOfRows(files, segments, rows), threadsOf(files));
  const partOf = (ranges: Range[]) => {
    const first = rows.findIndex((row) => row >= (ranges[0]?.firstRow ?? 0));
    return {
      cells,
      files: segments,
      ranges,
      rows: rows.subarray(first),
      sizes: SIZES,
      label: loadingLabel(rows.length),
    };
  };
  const { parts } = await runShares(files, shares, partOf, job);
  const extract = joinExtracts(parts.flatMap((part) => part.cells));
  if (extract.rows.length !== rows.length) throw changed();
  return extract;
}

/** Visits the cells of all rows in order, and keeps none. */
export async function visitCells(
  files: Files,
  body: Body,
  cells: number[],
  job: Job,
  visit: (spans: Spans) => Promise<void>,
) {
  const segments = segmentsOf(body);
  const part = {
    cells,
    files: segments,
    ranges: await wholeRanges(files, segments),
    sizes: SIZES,
    label: loadingLabel(body.rowCount),
  };
  const { result } = await runPart(files, part, job, visit);
  if (result.ranges.some((range, at) => range?.rowCount !== segments[at]?.rowCount)) throw changed();
}
