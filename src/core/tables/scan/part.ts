// One thread's share of a pass: some ranges of bytes, each a whole number of lines.

import type { Job } from '../../base/job';
import { type Bytes, type Files, joinBytes } from '../../base/store';
import type { ColumnRule, Segment } from '../body';
import { CellShapes } from './cell-shapes';
import { type Extract, ExtractBuilder, spansOf } from './extract';
import { Growing } from './growing';
import { KeyHashes } from './key-hashes';
import { KeyTable } from './key-table';
import { LineCheck, type NewFile } from './line-check';
import { Lines, SLACK } from './lines';
import { NumberReader } from './simple-numbers';
import { SpanFinder, type Spans, viewOf } from './spans';

const [LF, CR] = [10, 13];

/** Tests make these small, so that every boundary is met. */
export const SIZES = {
  /** Bytes that are read at a time, and that are worked on while they are in the processor's cache. */
  read: 4 << 20,
  batch: 64 << 10,
  /** The fewest bytes that are worth a thread. */
  part: 2 << 20,
  /** Rows in each piece of kept cells. */
  piece: 1 << 16,
  /** See `KeyTable`. */
  trial: 1 << 14,
  hashBits: -1,
};

/** A file of a body, whether or not it has been through a pass. */
export type Scanned = (Segment | NewFile) & Pick<Segment, 'columns'>;

/** What to find out, by the body's columns. */
export interface Findable {
  /** These two are of the cells as their files spell them, and are found for each file. */
  shapes?: number[];
  numbers?: number[];
  hashes?: number[];
  /** The distinct tuples of these. */
  distinct?: number[];
  /** Every row's cells. */
  cells?: number[];
}

export interface Range {
  /** Its place among the pass's files. */
  file: number;
  start: number;
  end: number;
  /** Set where only `rows` are wanted. Otherwise a part numbers its rows from 0. */
  firstRow?: number;
}

/** Plain data, so that another thread can take it. */
export interface Part extends Findable {
  files: Scanned[];
  ranges: Range[];
  /** Ascending. */
  rows?: Int32Array;
  sizes: typeof SIZES;
  label: string;
}

export const ruleOf = ({ columns }: Scanned, column: number): ColumnRule => columns?.[column] ?? { column };

/** A range's lines, a batch at a time, each with `SLACK` behind it. A last line that has no line break gets `lineEnd`. */
async function* batchesOf(file: Bytes, { start, end }: Range, sizes: Part['sizes'], lineEnd: () => number[]) {
  const read = (at: number) => {
    const pending = at < end ? file.read(at, Math.min(end, at + sizes.read)) : undefined;
    pending?.catch(() => {});
    return pending;
  };
  const ahead = [read(start), read(start + sizes.read)];
  const padding = new Uint8Array(SLACK);
  let rest: Uint8Array = new Uint8Array();
  for (let at = start; at < end; at += sizes.read) {
    const part = (await ahead.shift()) as Uint8Array;
    ahead.push(read(at + 2 * sizes.read));
    // Node's Buffers beside plain arrays would slow every loop that reads bytes.
    const chunk = new Uint8Array(part.buffer, part.byteOffset, part.length);
    const last = chunk.length > SLACK ? chunk.lastIndexOf(LF, chunk.length - SLACK - 1) + 1 : 0;
    const first = last && chunk.indexOf(LF) + 1;
    const batches = last ? [joinBytes([rest, chunk.subarray(0, first), padding])] : [];
    for (let from = first, to = 0; from < last; from = to) {
      to = chunk.indexOf(LF, Math.min(last - 1, from + sizes.batch)) + 1;
      batches.push(chunk.subarray(from, to + SLACK));
    }
    rest = last ? chunk.subarray(last) : joinBytes([rest, chunk]);
    yield { batches, done: chunk.length };
    // A line this long is irregular, as cutting it will show.
    if (rest.length > 20e6) break;
  }
  const lastLine = rest.lastIndexOf(LF) + 1;
  if (lastLine) yield { batches: [joinBytes([rest.subarray(0, lastLine), padding])], done: 0 };
  if (lastLine < rest.length)
    yield { batches: [joinBytes([rest.subarray(lastLine), Uint8Array.from(lineEnd()), padding])], done: 0 };
}

/** What a part's ranges fill together. */
class Collectors {
  readonly hashes: KeyHashes[];
  readonly table?: KeyTable;
  readonly positions = new Growing(Int32Array);
  private readonly cells?: ExtractBuilder;
  private readonly pieces: Extract[] = [];
  private readonly sizes: Part['sizes'];
  private readonly batch: ExtractBuilder;
  /** The body's columns that these need, and the places of each one's among them. */
  readonly columns: number[];
  private readonly places: Record<'hashes' | 'distinct' | 'cells', Int32Array>;

  constructor({ hashes = [], distinct = [], cells = [], sizes }: Part) {
    this.columns = [...new Set([...cells, ...distinct, ...hashes])];
    const placesOf = (own: number[]) => Int32Array.from(own, (column) => this.columns.indexOf(column));
    this.places = { hashes: placesOf(hashes), distinct: placesOf(distinct), cells: placesOf(cells) };
    this.hashes = hashes.map(() => new KeyHashes());
    this.table = distinct.length ? new KeyTable(distinct.length, 0, sizes.hashBits) : undefined;
    this.cells = cells.length ? new ExtractBuilder(cells.length) : undefined;
    this.sizes = sizes;
    this.batch = new ExtractBuilder(distinct.length);
  }

  /** The cells come in pieces, so that they are never copied to make room for more. */
  allCells(): Extract[] {
    return this.cells ? [...this.pieces, this.cells.take()] : [];
  }

  take(spans: Spans): void {
    const { places, positions } = this;
    for (const [at, each] of this.hashes.entries()) each.take(spans, places.hashes[at] as number);
    if (this.cells && this.cells.add(spans, places.cells).size > this.sizes.piece) this.pieces.push(this.cells.take());
    const first = positions.size;
    this.table?.gather(
      this.batch.clear().add(spans, places.distinct).build(),
      positions.extend(spans.rows.length),
      first,
      this.sizes.trial,
    );
  }
}

/**
 * Cuts a part's lines once, and hands their cells to all that want them. With `visit`, the spans of its `cells` go there,
 * and are not kept. A range that is not regular has no `rowCount`.
 */
export async function runPart(
  files: Pick<Files, 'open'>,
  part: Part,
  job: Job,
  visit?: (spans: Spans) => Promise<void>,
) {
  const { ranges, shapes = [], numbers = [], distinct = [], rows: wanted, sizes } = part;
  const collectors = new Collectors(part);
  // The shapes of the distinct keys are those of all rows, and far fewer to look at.
  const isOneFile = part.files.length === 1 && ranges.length === 1 && !part.files[0]?.columns;
  const laterShapes = isOneFile ? shapes.filter((column) => distinct.includes(column)) : [];
  const raw = [...new Set([...shapes.filter((column) => !laterShapes.includes(column)), ...numbers])];
  const all = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  let [row, next, done, numbering] = [0, 0, 0, new Int32Array()];

  async function scan(range: Range) {
    const file = part.files[range.file] as Scanned;
    const [lines, check] = [new Lines(file), 'header' in file ? new LineCheck(file) : undefined];
    if ('crlf' in file) lines.crlf = file.crlf;
    const ruled = new SpanFinder(
      file,
      collectors.columns.map((column) => ruleOf(file, column)),
    );
    const asSpelled = new SpanFinder(
      file,
      raw.map((column) => ({ column: ruleOf(file, column).column })),
    );
    const own = {
      shapes: shapes.map(() => new CellShapes((range.end - range.start) / file.width + 1)),
      numbers: numbers.map(() => new NumberReader()),
    };
    const accented = new Set<number>();
    row = range.firstRow ?? row;
    const firstRow = row;

    const take = (bytes: Uint8Array): Spans | undefined => {
      const view = viewOf(bytes);
      if (!lines.cut(bytes, view, 0, bytes.length - SLACK) || check?.take(bytes, lines) === false) return undefined;
      const high = file.encoding ? lines.cellsWithHighBytes(bytes, view) : [];
      for (const cell of high) accented.add(cell % file.width);
      const respelled = new Set([...lines.escaped, ...high]);
      if (numbering.length < lines.rows) numbering = new Int32Array(lines.rows * 2);
      const before = next;
      if (wanted) while ((wanted[next] as number) < row + lines.rows) next++;
      else for (let at = 0; at < lines.rows; at++) numbering[at] = row + at;
      const rows = wanted?.subarray(before, next) ?? numbering.subarray(0, lines.rows);
      const spelled = asSpelled.find(bytes, lines, rows, row, respelled);
      for (const [at, column] of shapes.entries())
        if (raw.includes(column)) own.shapes[at]?.take(spelled, raw.indexOf(column));
      for (const [at, column] of numbers.entries()) own.numbers[at]?.take(spelled, raw.indexOf(column));
      row += lines.rows;
      return ruled.find(bytes, lines, rows, row - lines.rows, respelled);
    };

    for await (const chunk of batchesOf(await files.open(file.file), range, sizes, () =>
      lines.crlf ? [CR, LF] : [LF],
    )) {
      job.signal.throwIfAborted();
      job.report({ label: part.label, fraction: done / all });
      done += chunk.done;
      for (const bytes of chunk.batches) {
        const spans = take(bytes);
        if (!spans) return undefined;
        if (visit) await visit(spans);
        else collectors.take(spans);
      }
    }
    return { own, firstRow, rowCount: row - firstRow, check, accented: [...accented] };
  }

  const scanned = [];
  for (const range of ranges) scanned.push(await scan(range));
  const keys = collectors.table?.keys();
  for (const spans of keys && laterShapes.length ? spansOf(keys) : [])
    for (const column of laterShapes)
      scanned[0]?.own.shapes[shapes.indexOf(column)]?.take(spans, distinct.indexOf(column));
  const result = {
    ranges: scanned.map(
      (range) =>
        range && {
          rowsBefore: range.firstRow,
          rowCount: range.rowCount,
          shapes: range.own.shapes.map((each) => each.shapes()),
          numbers: range.own.numbers.map((each) => each.numbers()),
          lengths: range.check?.lengths.filled(),
          shortest: range.check?.shortest,
          accented: range.accented,
        },
    ),
    hashes: collectors.hashes.map((each) => each.hashes()),
    distinct: keys && { keys, positions: collectors.positions.filled() },
    cells: collectors.allCells(),
  };
  return { result, table: collectors.table };
}

export type PartResult = Awaited<ReturnType<typeof runPart>>['result'];
