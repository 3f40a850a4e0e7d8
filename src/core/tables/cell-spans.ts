import { checkpoint, type Job } from '../job';
import { Refusal } from '../problem';
import { aligned, type Files, joinBytes, readWhole } from '../store';
import { count } from '../words';
import { countBytes, equalBytes, fourOf, specialBytes } from './four-bytes';
import type { Part } from './passes';
import { BLOCK_ROWS, type Body } from './table';
import { parseWrittenLine } from './written-body';

const [LF, CR, QUOTE] = [10, 13, 34];
const READ_BYTES = 2 << 20;

/** Where some columns' cells lie in a stretch of a body, less any quotes around them. Equal cells have equal bytes. */
export interface Spans {
  bytes: Uint8Array;
  /** Each row's number. */
  rows: Int32Array;
  /** How many rows each stands for, if not one. */
  counts?: Int32Array;
  width: number;
  /** A start and an end for each column, row after row. */
  bounds: Int32Array;
}

/** Returns the position after the last line. */
function findSpans(body: Body, columns: Int32Array, spans: Spans, at: number, row: number, lastRow: number): number {
  const { bytes, rows, bounds, width } = spans;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const separator = body.separator?.charCodeAt(0) ?? 9;
  const quote = body.separator === undefined ? -1 : QUOTE;
  const [separators, lineEnds, lastWord] = [fourOf(separator), fourOf(LF), bytes.length - 4];
  for (let next = 0, filled = 0; row < lastRow && at < bytes.length; row++) {
    if (next < rows.length && rows[next] === row) {
      next++;
      for (let column = 0, wanted = 0; wanted < width; ) {
        const goal = columns[wanted] as number;
        while (column < goal && at <= lastWord) {
          const word = view.getInt32(at, true);
          const found = equalBytes(word, separators);
          if (specialBytes(word) & ~found || column + countBytes(found) >= goal) break;
          column += countBytes(found);
          at += 4;
        }
        if (column < goal) {
          const byte = bytes[at++];
          if (byte === separator) column++;
          else if (byte === quote) at = bytes.indexOf(QUOTE, at) + 1 || bytes.length;
          else if (byte === LF || byte === undefined) return -1;
          continue;
        }
        if (bytes[at] === quote) {
          bounds[filled++] = ++at;
          while (at < bytes.length && (bytes[at++] !== QUOTE || (bytes[at] === QUOTE && ++at)));
          bounds[filled++] = at - 1;
        } else {
          bounds[filled++] = at;
          for (let byte = bytes[at] as number; byte !== separator && (byte > CR || (byte !== LF && byte !== CR)); )
            byte = bytes[++at] as number;
          bounds[filled++] = at;
        }
        if (bytes[at] === separator) at++;
        else if (column + 1 !== body.width) return -1;
        column++;
        wanted++;
      }
    }
    while (at <= lastWord && !equalBytes(view.getInt32(at, true), lineEnds)) at += 4;
    while (at < bytes.length && bytes[at++] !== LF);
  }
  return row === lastRow ? at : -1;
}

/** Visits the cells of `columns`, in all of a part's rows or the given ones, without decoding any. */
export async function scanCells(
  files: Pick<Files, 'open'>,
  { body, columns, rows, from: firstOfPart, to: endOfPart }: Part,
  job: Job,
  visit: (spans: Spans) => void | Promise<void>,
): Promise<void> {
  const file = await files.open(body.file);
  const offsets = new Float64Array(aligned(await readWhole(files, body.index)));
  const stretches: { from: number; to: number; rows?: Int32Array }[] = [];
  const end = Math.ceil(endOfPart / BLOCK_ROWS);
  let taken = rows?.findIndex((row) => row >= firstOfPart) ?? 0;
  for (let from = firstOfPart / BLOCK_ROWS, to = from + 1; from < end && taken >= 0; from = to++) {
    while (to < end && (offsets[to + 1] as number) - (offsets[from] as number) < READ_BYTES) to++;
    const first = taken;
    while (rows && (rows[taken] as number) < to * BLOCK_ROWS) taken++;
    if (!rows || taken > first) stretches.push({ from, to, rows: rows?.subarray(first, taken) });
  }
  const read = (at: number) => {
    const { from, to } = stretches[at] ?? {};
    const pending =
      from === undefined ? undefined : file.read(offsets[from] as number, offsets[to as number] as number);
    pending?.catch(() => {});
    return pending;
  };
  const ahead = [read(0), read(1)];
  let bounds = new Int32Array();
  for (const [at, { from, to, rows: wanted }] of stretches.entries()) {
    const part = (await ahead.shift()) as Uint8Array;
    ahead.push(read(at + 2));
    await checkpoint(job, `Loading ${count(rows?.length ?? body.rowCount)} rows`, at / stretches.length);
    const bytes =
      part.at(-1) === LF
        ? new Uint8Array(part.buffer, part.byteOffset, part.length)
        : joinBytes([part, Uint8Array.of(LF)]);
    const [firstRow, lastRow] = [from * BLOCK_ROWS, Math.min(body.rowCount, to * BLOCK_ROWS)];
    const numbers = wanted ?? new Int32Array(lastRow - firstRow);
    if (!wanted) for (let n = 0; n < numbers.length; n++) numbers[n] = firstRow + n;
    if (bounds.length < numbers.length * columns.length * 2)
      bounds = new Int32Array(numbers.length * columns.length * 3);
    const spans = { bytes, rows: numbers, width: columns.length, bounds };
    if (findSpans(body, Int32Array.from(columns), spans, 0, firstRow, lastRow) !== bytes.length)
      throw new Refusal(
        'file',
        'The file no longer has the rows that were counted in it, so there is no verdict. Load it again.',
      );
    await visit(spans);
  }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function spanText(body: Body, bytes: Uint8Array, start: number, end: number): string {
  const text = decoder.decode(bytes.subarray(start, end));
  return body.separator === undefined
    ? (parseWrittenLine(text, body.escaped === true)[0] ?? '')
    : text.replaceAll('""', '"');
}
