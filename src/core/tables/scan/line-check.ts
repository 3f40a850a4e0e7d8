// What the first pass over a user's file checks and notes of its lines, beyond what `Lines` proves.

import { LIMITS } from '../../base/limits';
import { decoderOf, type RowFile } from '../body';
import { Growing } from './growing';
import type { Lines } from './lines';

const [SPACE, QUOTE, DASH, EQUALS, UNDERSCORE] = [32, 34, 45, 61, 95];
export const SHORTEST_LINES = 8;

/** A user's file that has not been through a pass yet. Its rows start at the byte `start`, under the line `header`. */
export interface NewFile extends Omit<RowFile, 'index' | 'rowCount'> {
  separator: string;
  start: number;
  header: Uint8Array;
  crlf: boolean;
}

export class LineCheck {
  /** Of each line, with its line break. */
  readonly lengths = new Growing(Int32Array);
  /** The shortest lines, the longest of them first. */
  readonly shortest: { row: number; length: number }[] = [];
  private shorterThan = LIMITS.cellCharacters;
  private readonly header: Uint8Array;
  private readonly separator: number;
  /** The first bytes of the spaces outside ASCII. */
  private readonly spaceBytes: number[];
  private readonly decode: ReturnType<typeof decoderOf>;

  constructor(file: NewFile) {
    this.header = file.header.filter((byte) => byte > SPACE && byte !== QUOTE);
    this.separator = file.separator.charCodeAt(0);
    this.spaceBytes = file.encoding ? [0xa0] : [0xc2, 0xe1, 0xe2, 0xe3, 0xef];
    this.decode = decoderOf(file, true);
  }

  /** Whether the lines that were just cut are valid text, and none is too long, empty, a ruler or the header again. */
  take(bytes: Uint8Array, { cuts, rows, width, hasHighBytes }: Lines): boolean {
    try {
      if (hasHighBytes) this.decode(bytes.subarray((cuts[0] as number) + 1, cuts[rows * width]));
    } catch {
      return false;
    }
    const first = this.lengths.size;
    const lengths = this.lengths.extend(rows);
    for (let row = 0, start = (cuts[0] as number) + 1; row < rows; row++) {
      const end = cuts[(row + 1) * width] as number;
      if (end - start > LIMITS.cellCharacters || this.mayBeSkipped(bytes, start, end)) return false;
      if (end - start < this.shorterThan) this.noteShort(first + row, end - start);
      lengths[first + row] = end + 1 - start;
      start = end + 1;
    }
    return true;
  }

  private noteShort(row: number, length: number): void {
    const { shortest } = this;
    shortest.push({ row, length });
    shortest.sort((a, b) => b.length - a.length);
    if (shortest.length > SHORTEST_LINES) this.shorterThan = shortest.shift()?.length ?? 0;
  }

  /** Spaces and quotes do not count, as cells are trimmed before they are held against the header. */
  private mayBeSkipped(bytes: Uint8Array, start: number, end: number): boolean {
    const { header, separator } = this;
    let at = start;
    while (at < end && ((bytes[at] as number) <= SPACE || bytes[at] === separator || bytes[at] === QUOTE)) at++;
    const rule = bytes[at + 1];
    if ((rule === DASH || rule === EQUALS || rule === UNDERSCORE) && bytes[at + 2] === rule) return true;
    if (at === end) return true;
    if ((bytes[at] as number) > 127 && this.spaceBytes.includes(bytes[at] as number)) {
      const text = this.decode(bytes.subarray(at, end));
      if (!text.replaceAll(String.fromCharCode(separator), '').replaceAll('"', '').trim()) return true;
    }
    let matched = 0;
    for (at = start; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte > SPACE && byte !== QUOTE && (matched === header.length || byte !== header[matched++])) return false;
    }
    return matched === header.length;
  }
}
