import { checkpoint, type Job } from '../job';
import { LIMITS } from '../limits';
import { type Bytes, chunks, joinBytes } from '../store';
import { countBytes, equalBytes, fourOf, specialBytes } from '../tables/four-bytes';
import { BLOCK_ROWS } from '../tables/table';

const [LF, CR, QUOTE, SPACE, DASH] = [10, 13, 34, 32, 45];

/**
 * Counts the lines of a file, independently of the engine, while proving that it is regular: `width` cells on every
 * line, one kind of line end, quotes only around whole cells, and no line that is empty or repeats the header.
 * Such a file reads the same in every CSV parser and a row's number gives its line. Anything doubtful is not regular.
 */
class RegularLines {
  readonly offsets: number[] = [];
  /** The header is row -1. */
  rows = -1;
  sawNonAscii = false;
  private header = new Uint8Array();
  private crlf = false;

  constructor(
    private readonly separator: number,
    private readonly width: number,
  ) {}

  /** Takes whole lines, which lie at `base` in the file. */
  take(bytes: Uint8Array, from: number, to: number, base: number): boolean {
    const { separator, width } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const separators = fourOf(separator);
    let bits = 0;
    for (let at = from; at < to; ) {
      const start = at;
      let cells = 1;
      let byte = 0;
      for (;;) {
        for (; at + 4 <= to; at += 4) {
          const word = view.getInt32(at, true);
          const found = equalBytes(word, separators);
          const special = specialBytes(word) & ~found;
          if (special === 0) {
            cells += countBytes(found);
            bits |= word;
            continue;
          }
          const before = (special & -special) - 1;
          cells += countBytes(found & before);
          bits |= word & before;
          at += countBytes(before & 0x80808080);
          break;
        }
        byte = bytes[at++] as number;
        if (byte === separator) cells++;
        else if (byte > QUOTE) bits |= byte;
        else if (byte === LF || byte === CR) break;
        else if (byte === 0 || byte === 26) return false;
        else if (byte === QUOTE) {
          if (at - 1 !== start && bytes[at - 2] !== separator) return false;
          do {
            for (byte = bytes[at++] as number; byte !== QUOTE; byte = bytes[at++] as number) {
              if (byte <= CR && byte !== 9) return false;
              bits |= byte;
            }
          } while (bytes[at] === QUOTE && ++at);
          if (bytes[at] !== separator && bytes[at] !== LF && bytes[at] !== CR) return false;
        }
      }
      const end = at - 1;
      if (byte === CR && bytes[at++] !== LF) return false;
      if (cells !== width || end - start > LIMITS.cellCharacters) return false;
      if (this.rows < 0) {
        this.header = bytes.slice(start, end);
        this.crlf = byte === CR;
      } else {
        if (this.crlf !== (byte === CR) || this.mayBeSkipped(bytes, start, end)) return false;
        if (this.rows % BLOCK_ROWS === 0) this.offsets.push(base + start);
      }
      this.rows++;
    }
    this.sawNonAscii = (bits & 0x80808080) !== 0;
    return true;
  }

  /** Whether a line could be empty or the header again. Spaces and quotes do not count, as cells are trimmed for that. */
  private mayBeSkipped(bytes: Uint8Array, start: number, end: number): boolean {
    const { header, separator } = this;
    let at = start;
    while (at < end && ((bytes[at] as number) <= SPACE || bytes[at] === separator || bytes[at] === QUOTE)) at++;
    if (bytes[at + 1] === DASH && bytes[at + 2] === DASH) return true;
    // U+00A0 and the other Unicode spaces start with these bytes.
    if (at === end || (bytes[at] as number) >= 0xc2) {
      const text = at === end ? '' : new TextDecoder().decode(bytes.subarray(at, end));
      if (!text.replaceAll(String.fromCharCode(separator), '').replaceAll('"', '').trim()) return true;
    }
    at = start;
    for (let h = 0; ; at++, h++) {
      while (at < end && ((bytes[at] as number) <= SPACE || bytes[at] === QUOTE)) at++;
      while (h < header.length && ((header[h] as number) <= SPACE || header[h] === QUOTE)) h++;
      if (at === end || h === header.length) return at === end && h === header.length;
      if (bytes[at] !== header[h]) return false;
    }
  }

  /** The end of a last line that has none. */
  lineEnd(): number[] {
    return this.crlf ? [CR, LF] : [LF];
  }
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** The row count and block offsets of a regular UTF-8 file, or nothing if it is any other file. */
export async function scanRegular(name: string, file: Bytes, separator: string, width: number, job: Job) {
  const lines = new RegularLines(separator.charCodeAt(0), width);
  const take = (bytes: Uint8Array, from: number, to: number, base: number) => {
    const bom = base + from === 0 && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    return lines.take(bytes, from + bom, to, base) && (!lines.sawNonAscii || isUtf8(bytes.subarray(from, to)));
  };
  let rest: Uint8Array = new Uint8Array();
  let done = 0;
  for await (const part of chunks(file)) {
    // Node's Buffers and plain arrays would make the scan polymorphic, and slice differently.
    const chunk = new Uint8Array(part.buffer, part.byteOffset, part.length);
    await checkpoint(job, `Reading ${name}`, done / file.size);
    const [first, last] = [chunk.indexOf(LF) + 1, chunk.lastIndexOf(LF) + 1];
    const straddling = joinBytes([rest, chunk.subarray(0, first || chunk.length)]);
    if (first && !(take(straddling, 0, straddling.length, done - rest.length) && take(chunk, first, last, done)))
      return undefined;
    rest = first ? chunk.subarray(last) : straddling;
    if (rest.length > LIMITS.cellCharacters) return undefined;
    done += chunk.length;
  }
  const lastLine = joinBytes([rest, Uint8Array.from(lines.lineEnd())]);
  if (rest.length && (rest.at(-1) === CR || !take(lastLine, 0, lastLine.length, done - rest.length))) return undefined;
  return { rowCount: lines.rows, offsets: Float64Array.from([...lines.offsets, file.size]) };
}
