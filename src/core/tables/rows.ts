import Papa from 'papaparse';
import { checkpoint, type Job } from '../base/job';
import { aligned, type Files, readWhole, writeWhole } from '../base/store';
import { BLOCK_ROWS, type Body, type Cell, cellTaker, decoderOf, type RowFile, segmentsOf } from './body';
import { numberedRows, only, shownFields, type Table } from './table';
import { parseWrittenLine, SYSTEM_COLUMNS } from './written-body';

export interface Row {
  /** Position in the table's bodies. */
  number: number;
  line: number;
  /** Position in the table's `origins`. */
  origin: number;
  cells: Cell[];
}

/** One read spans at most this, unless a single block is larger. */
const SPAN_BYTES = 2 << 20;

/** The wanted lines of a file, in the order of `numbers`, which ascend. */
async function readLines(files: Files, body: RowFile, numbers: ArrayLike<number>): Promise<string[]> {
  if (numbers.length === 0) return [];
  const blockOf = (at: number) => Math.floor((numbers[at] as number) / BLOCK_ROWS);
  const firstBlock = blockOf(0);
  const [bytes, index] = await Promise.all([files.open(body.file), files.open(body.index)]);
  const offsets = new Float64Array(aligned(await index.read(firstBlock * 8, (blockOf(numbers.length - 1) + 2) * 8)));
  const offset = (block: number) => offsets[block - firstBlock] as number;

  const spans: { from: number; to: number }[] = [];
  for (let from = 0, to = 1; from < numbers.length; from = to++) {
    while (to < numbers.length) {
      const step = blockOf(to) - blockOf(to - 1);
      if (step > 4 || (step > 0 && offset(blockOf(to) + 1) - offset(blockOf(from)) > SPAN_BYTES)) break;
      to++;
    }
    spans.push({ from, to });
  }

  const decode = decoderOf(body);
  const lines = new Array<string>(numbers.length);
  const readSpan = async ({ from, to }: { from: number; to: number }) => {
    const text = decode(await bytes.read(offset(blockOf(from)), offset(blockOf(to - 1) + 1)));
    let row = blockOf(from) * BLOCK_ROWS;
    let start = 0;
    for (let at = from; at < to; at++) {
      for (; row < (numbers[at] as number); row++) start = text.indexOf('\n', start) + 1;
      let end = text.indexOf('\n', start);
      if (end < 0) end = text.length;
      lines[at] = text.slice(start, text.charCodeAt(end - 1) === 13 ? end - 1 : end);
    }
  };
  for (let at = 0; at < spans.length; at += 32) await Promise.all(spans.slice(at, at + 32).map(readSpan));
  return lines;
}

async function readCells(files: Files, body: RowFile, numbers: ArrayLike<number>): Promise<Cell[][]> {
  const lines = await readLines(files, body, numbers);
  if (body.separator === undefined) return lines.map((line) => parseWrittenLine(line, body.escaped === true));
  // The leading line break keeps PapaParse from taking a first cell's U+FEFF for a byte order mark.
  const text = `\n${lines.join('\n')}`;
  const rows: Cell[][] = Papa.parse<string[]>(text, { delimiter: body.separator, newline: '\n' }).data.slice(1);
  for (const cells of rows) for (let i = 0; i < cells.length; i++) if (cells[i] === '') cells[i] = null;
  return rows;
}

/** Rows of a body with a cell for each of its `columns`, at least. `numbers` ascend. */
async function readBody(files: Files, body: Body, numbers: Int32Array, columns: number[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const segment of segmentsOf(body)) {
    const { firstRow, rowCount, separator, firstLine = 2, origins, columns: rules } = segment;
    let end = rows.length;
    while ((numbers[end] as number) < firstRow + rowCount) end++;
    if (end === rows.length) continue;
    const own = numbers.subarray(rows.length, end).map((number) => number - firstRow);
    const takers = rules && columns.map((column) => [column, cellTaker(rules[column] ?? {})] as const);
    for (const [at, stored] of (await readCells(files, segment, own)).entries()) {
      const row = own[at] as number;
      const [line, origin] = separator === undefined ? [Number(stored[0]), Number(stored[1])] : [row + firstLine, 0];
      const cells = takers ? [] : stored;
      for (const [column, take] of takers ?? []) cells[column] = take(stored);
      rows.push({ number: firstRow + row, line, origin: origins?.[origin] ?? origin, cells });
    }
  }
  return rows;
}

/** Rows by number, straight from the files and without the engine. Numbers may repeat and come in any order. */
export async function readRows(files: Files, table: Table, numbers: ArrayLike<number>): Promise<Row[]> {
  const wanted = Int32Array.from(numbers);
  const ascending = wanted.every((number, at) => at === 0 || number >= (wanted[at - 1] as number));
  const sorted = ascending ? wanted : wanted.slice().sort();
  const layers = await Promise.all(
    table.bodies.map((body, at) => {
      const columns = table.fields.flatMap((field) => (field.body === at ? field.column : []));
      return at === 0 || columns.length ? readBody(files, body, sorted, columns) : [];
    }),
  );
  const rows = layers[0] as Row[];
  for (const [at, row] of rows.entries())
    row.cells = table.fields.map(({ body, column }) => layers[body]?.[at]?.cells[column] ?? null);
  if (ascending) return rows;
  const byNumber = new Map(rows.map((row) => [row.number, row]));
  return Array.from(wanted, (number) => byNumber.get(number) as Row);
}

/**
 * Rows as lines of CSV, for those whose stored line is that already but for its separators. The others are absent, and
 * need `readRows`. `numbers` ascend.
 */
export async function readPlainLines(
  files: Files,
  table: Table,
  numbers: Int32Array,
  separator: string,
): Promise<(string | undefined)[]> {
  const [body] = table.bodies;
  if ('segments' in body) return [];
  const skipped = body.width - table.fields.length;
  const inPlace = table.fields.every((field, at) => field.body === 0 && field.column === at + skipped);
  if (!inPlace || skipped !== (body.separator === undefined ? SYSTEM_COLUMNS : 0)) return [];
  const own = body.separator ?? '\t';
  return (await readLines(files, body, numbers)).map((line) => {
    const cells = skipped ? line.slice(line.indexOf('\t', line.indexOf('\t') + 1) + 1) : line;
    if (!cells || cells.includes('"') || (body.escaped && cells.includes('\x1b'))) return undefined;
    return own === separator ? cells : cells.includes(separator) ? undefined : cells.replaceAll(own, separator);
  });
}

/** For each field by its name, its cells in the first rows of a table's file. */
export type FirstCells = ReadonlyMap<string, Cell[]>;

export async function firstCellsOf(files: Files, table: Table): Promise<FirstCells> {
  const fields = shownFields(table);
  const numbers = Array.from({ length: Math.min(BLOCK_ROWS, numberedRows(table)) }, (_, row) => row);
  const rows = await readRows(files, only(table, fields), numbers);
  return new Map(fields.map(({ name }, at) => [name, rows.map(({ cells }) => cells[at] ?? null)]));
}

/** How many rows of a table to hold at once. */
export const batchSize = (table: Table): number => Math.max(BLOCK_ROWS, Math.floor(100_000 / table.bodies[0].width));

/** The given rows, or all kept ones, a batch at a time. */
export async function* streamRows(
  files: Files,
  table: Table,
  job: Job,
  label: string,
  numbers?: Int32Array,
): AsyncGenerator<Row[]> {
  const wanted = numbers ?? (await keptRows(files, table));
  const size = batchSize(table);
  for (let at = 0; at < wanted.length; at += size) {
    await checkpoint(job, label, at / wanted.length);
    yield await readRows(files, table, wanted.subarray(at, at + size));
  }
}

/** Numbers of the table's rows, ascending. */
export async function keptRows(files: Files, table: Table): Promise<Int32Array> {
  const numbers = new Int32Array(table.rowCount);
  const bits = table.kept && (await readWhole(files, table.kept));
  for (let row = 0, at = 0; row < numberedRows(table); row++) {
    if (!bits || (bits[row >> 3] as number) & (128 >> (row & 7))) numbers[at++] = row;
  }
  return numbers;
}

/** The table without `rows`, which are distinct and were kept until now. No cell is copied. */
export async function withoutRows(files: Files, table: Table, rows: Int32Array): Promise<Table> {
  if (rows.length === 0) return table;
  const bits = table.kept
    ? new Uint8Array(await readWhole(files, table.kept))
    : new Uint8Array(Math.ceil(numberedRows(table) / 8)).fill(255);
  for (const row of rows) bits[row >> 3] = (bits[row >> 3] as number) & ~(128 >> (row & 7));
  return { ...table, kept: await writeWhole(files, bits), rowCount: table.rowCount - rows.length };
}

/** The table with just `rows`, which are distinct. */
export async function withOnlyRows(files: Files, table: Table, rows: Int32Array): Promise<Table> {
  const bits = new Uint8Array(Math.ceil(numberedRows(table) / 8));
  for (const row of rows) bits[row >> 3] = (bits[row >> 3] as number) | (128 >> (row & 7));
  return { ...table, kept: await writeWhole(files, bits), rowCount: rows.length };
}

/** Row numbers whose entry passes. */
export function rowsWhere(entries: Int32Array, passes: (entry: number) => boolean): Int32Array {
  const rows: number[] = [];
  for (let row = 0; row < entries.length; row++) if (passes(entries[row] as number)) rows.push(row);
  return Int32Array.from(rows);
}
