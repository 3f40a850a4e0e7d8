import { checkpoint, type Job } from '../base/job';
import { chunks, type Files, joinBytes, writeWhole } from '../base/store';
import { BLOCK_ROWS, type Cell, type RowFile } from './body';
import { escapeCell } from './written-body';

const LF = 10;
const encoder = new TextEncoder();

/**
 * A copy of a written body with some rows dropped, and `added` more cells on the others. `cellsFor` is asked about each
 * row in order, and gives those cells, or nothing to drop it. Rows that share their cells should get the same array.
 */
export async function amendBody(
  files: Files,
  body: RowFile,
  added: number,
  cellsFor: (row: number) => readonly Cell[] | undefined,
  job: Job,
): Promise<RowFile> {
  const [bytes, writer] = [await files.open(body.file), files.create()];
  const offsets: number[] = [];
  let [row, rowCount, size, escaped] = [0, 0, 0, !!body.escaped];
  let [cells, ending]: [readonly Cell[] | undefined, Uint8Array] = [undefined, new Uint8Array()];
  const amended = (lines: Uint8Array) => {
    const from = new DataView(lines.buffer, lines.byteOffset, lines.length);
    let copy: Uint8Array = new Uint8Array(lines.length * 1.5);
    let to = new DataView(copy.buffer);
    let length = 0;
    for (let at = 0, end = 0; at < lines.length; at = end + 1) {
      end = lines.indexOf(LF, at);
      const own = cellsFor(row++);
      if (!own) continue;
      if (own !== cells) {
        let text = '';
        for (let place = 0; place < added; place++) {
          const cell = escapeCell(own[place]);
          escaped ||= cell !== (own[place] ?? '');
          text += `\t${cell}`;
        }
        [cells, ending] = [own, encoder.encode(`${text}\n`)];
      }
      if (rowCount++ % BLOCK_ROWS === 0) offsets.push(size + length);
      if (length + end - at + ending.length > copy.length) {
        copy = joinBytes([copy, new Uint8Array(copy.length + end - at + ending.length)]);
        to = new DataView(copy.buffer);
      }
      // A view of each line, to copy it in one call, would cost more than this loop.
      for (; at + 4 <= end; at += 4, length += 4) to.setInt32(length, from.getInt32(at, true), true);
      while (at < end) copy[length++] = lines[at++] as number;
      for (let place = 0; place < ending.length; place++) copy[length++] = ending[place] as number;
    }
    size += length;
    return copy.subarray(0, length);
  };
  let rest: Uint8Array = new Uint8Array();
  for await (const part of chunks(bytes)) {
    await checkpoint(job, 'Sorting the lines', row / body.rowCount);
    const chunk = new Uint8Array(part.buffer, part.byteOffset, part.length);
    const [first, last] = [chunk.indexOf(LF) + 1, chunk.lastIndexOf(LF) + 1];
    rest = joinBytes([rest, chunk.subarray(0, first || chunk.length)]);
    if (!first) continue;
    for (const lines of [rest, chunk.subarray(first, last)]) await writer.write(amended(lines));
    rest = chunk.subarray(last);
  }
  const index = await writeWhole(files, Float64Array.from([...offsets, size]));
  return { file: await writer.close(), index, rowCount, width: body.width + added, escaped };
}
