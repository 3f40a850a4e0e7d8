import { joinIntegers } from '../engine';
import { CellShapes } from '../fields/cell-shapes';
import type { Job } from '../job';
import { KeyHashes } from '../matching/key-hashes';
import type { Files } from '../store';
import { type Spans, scanCells } from './cell-spans';
import { DistinctRows } from './distinct-rows';
import { Extract } from './extract';
import { BLOCK_ROWS, type Body } from './table';

/** Below this many bytes, a second thread costs more than it saves. */
const SHARED_BYTES = 12e6;

/** What to learn of a body in one pass. Plain data, so that another thread can take a part of it. */
export interface Pass {
  body: Body;
  /** Ascending. */
  columns: number[];
  /** Among `columns`. */
  shapes?: number[];
  hashes?: number[];
  /** A row for each distinct tuple of the columns. Not together with `hashes`. */
  distinct?: { kept?: Uint8Array };
  /** Just these rows, which ascend. */
  rows?: Int32Array;
}

/** A pass over the rows from `from`, which starts a block, up to `to`. */
export type Part = Pass & { from: number; to: number };

/** Works a part out on another thread. */
export type Helper = (part: Part, job: Job) => Promise<Gathered>;

async function gatherPart(files: Pick<Files, 'open'>, part: Part, job: Job, pace?: () => Promise<void>) {
  const { body, columns, from, to } = part;
  const shapes = (part.shapes ?? []).map((column) => new CellShapes(body, columns.indexOf(column)));
  const hashes = (part.hashes ?? []).map((column) => new KeyHashes(body, columns.indexOf(column), from, to));
  const distinct = part.distinct && new DistinctRows(from, to, part.distinct.kept);
  const extract = distinct?.extract ?? new Extract();
  const take = (spans: Spans) => {
    for (const each of shapes) each.take(spans);
    for (const each of hashes) each.take(spans);
    if (part.rows) for (let place = 0; place < spans.rows.length; place++) extract.add(spans, place);
  };
  await scanCells(files, part, job, async (spans) => {
    await pace?.();
    if (distinct) distinct.take(spans);
    else take(spans);
  });
  for (const spans of distinct && shapes.length ? extract.spans(columns.length) : []) take(spans);
  return {
    distinct,
    extract,
    shapes: shapes.map(({ cells, hidesDigits }) => ({ cells, hidesDigits })),
    hashes: hashes.map(({ hashes: column, ascii }) => ({ hashes: column, ascii })),
  };
}

/** For a `Helper`'s thread. `buffers` may be transferred rather than copied. */
export async function gatherForHelper(files: Pick<Files, 'open'>, part: Part, job: Job) {
  const { distinct, extract, ...learnt } = await gatherPart(files, part, job);
  const gathered = { ...learnt, extract: extract.contents(), positions: distinct?.positions };
  const arrays = [...Object.values(gathered.extract), gathered.positions, ...learnt.hashes.map(({ hashes }) => hashes)];
  return {
    gathered,
    buffers: arrays.flatMap((array) => (ArrayBuffer.isView(array) ? [array.buffer as ArrayBuffer] : [])),
  };
}
export type Gathered = Awaited<ReturnType<typeof gatherForHelper>>['gathered'];

/** Runs a pass, the second half of a large body on the helper's thread. `pace` is awaited between stretches. */
export async function runPass(files: Files, pass: Pass, job: Job, pace?: () => Promise<void>) {
  const { body, columns } = pass;
  const shared = files.helper && (await files.open(body.file)).size > SHARED_BYTES;
  const middle = shared ? Math.floor(body.rowCount / 2 / BLOCK_ROWS) * BLOCK_ROWS : 0;
  const [own, theirs] = await Promise.all([
    gatherPart(files, { ...pass, from: 0, to: middle || body.rowCount }, job, pace),
    middle ? files.helper?.({ ...pass, from: middle, to: body.rowCount }, job) : undefined,
  ]);
  const { distinct, extract, shapes, hashes } = own;
  if (!theirs) return { extract, shapes, hashes, positions: distinct?.positions };

  const more = new Extract(theirs.extract);
  if (!distinct) {
    for (const spans of more.spans(columns.length))
      for (let place = 0; place < spans.rows.length; place++) extract.add(spans, place);
  }
  return {
    extract,
    positions: await distinct?.join(more.spans(columns.length), more.rows, theirs.positions as Int32Array, job),
    shapes: shapes.map(({ cells, hidesDigits }, at) => {
      const other = theirs.shapes[at];
      return {
        cells: cells && other?.cells && [...cells, ...other.cells],
        hidesDigits: hidesDigits || !!other?.hidesDigits,
      };
    }),
    hashes: hashes.map((first, at) => {
      const second = theirs.hashes[at] as typeof first;
      return { hashes: joinIntegers([first.hashes, second.hashes]), ascii: first.ascii && second.ascii };
    }),
  };
}
export type Learnt = Awaited<ReturnType<typeof runPass>>;
