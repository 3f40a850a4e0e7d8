// Finds where the cells of some lines end. Every byte of a file passes through here, so it looks at four at a time.

import type { RowFile } from '../body';

const [TAB, LF, CR, END_OF_FILE, ESCAPE, QUOTE, EQUALS] = [9, 10, 13, 26, 27, 34, 61];

/** A bit for each of four bytes that is the separator, a control character or a double quote. */
function marksIn(word: number, separators: number): number {
  const low = word & 0x7f7f7f7f;
  // Flipping this bit moves the quote next to the control characters, so that one comparison finds both.
  const ordinary = (((low ^ 0x02020202) + 0x5f5f5f5f) & ((low ^ separators) + 0x7f7f7f7f)) | word;
  return Math.imul((~ordinary >>> 7) & 0x01010101, 0x10204080) >>> 28;
}

/** Bytes that may be read past the lines, in whatever holds them. */
export const SLACK = 32;

/**
 * Cuts lines into cells, and proves on the way that they are regular: `width` cells on each, one kind of line end, and
 * quotes only around whole cells. Such lines read the same in every CSV parser.
 */
export class Lines {
  /** The position before the first line, then that of the separator or line break after each cell. */
  cuts = new Int32Array(0);
  rows = 0;
  /** Cells, by their number among all those cut, that a written body would spell in another way. */
  readonly escaped: number[] = [];
  /** Whether the lines that were last cut may have a byte outside ASCII. */
  hasHighBytes = false;
  /** Taken from the first line, unless it is known. */
  crlf?: boolean;
  readonly width: number;
  readonly isQuoted: boolean;
  private readonly separator: number;

  constructor({ separator, width }: Pick<RowFile, 'separator' | 'width'>) {
    this.width = width;
    this.isQuoted = separator !== undefined;
    this.separator = separator?.charCodeAt(0) ?? TAB;
  }

  /** Takes whole lines, and says whether they are regular. */
  cut(bytes: Uint8Array, view: DataView, from: number, to: number): boolean {
    this.crlf ??= bytes[bytes.indexOf(LF, from) - 1] === CR;
    if (this.cuts.length <= to - from) this.cuts = new Int32Array((to - from) * 2);
    const { cuts, separator, width, crlf, isQuoted, escaped } = this;
    const separators = Math.imul(separator, 0x01010101);
    let [count, lineEnd, bits, inQuotes] = [1, width, 0, false];
    cuts[0] = from - 1;
    escaped.length = 0;
    for (let base = from; base < to; base += 32) {
      let marks = 0;
      for (let step = 0; step < 32; step += 8) {
        const first = view.getInt32(base + step, true);
        const second = view.getInt32(base + step + 4, true);
        bits |= first | second;
        marks |= (marksIn(first, separators) | (marksIn(second, separators) << 4)) << step;
      }
      if (to - base < 32) marks &= ~(-1 << (to - base));
      for (; marks !== 0; marks &= marks - 1) {
        const at = base + 31 - Math.clz32(marks & -marks);
        const byte = bytes[at] as number;
        if (byte === separator && !inQuotes) cuts[count++] = at;
        else if (byte === LF) {
          if (count !== lineEnd || inQuotes || (crlf && bytes[at - 1] !== CR)) return false;
          cuts[count++] = at;
          lineEnd += width;
        } else if (!isQuoted) continue;
        else if (byte === QUOTE) {
          const next = bytes[at + 1];
          if (inQuotes) {
            if (next !== separator && next !== LF && next !== CR && next !== QUOTE) return false;
          } else if (at - 1 === cuts[count - 1]) {
            // `="0071"` is a spreadsheet's way to keep a code's zeros.
            if (next === EQUALS && bytes[at + 2] === QUOTE) return false;
          } else if (bytes[at - 1] === QUOTE) escaped.push(count - 1);
          else return false;
          inQuotes = !inQuotes;
        } else if (byte === CR) {
          if (!crlf || bytes[at + 1] !== LF) return false;
        } else if (byte === TAB || byte === ESCAPE) escaped.push(count - 1);
        else if (inQuotes ? byte < CR : byte === 0 || byte === END_OF_FILE) return false;
      }
    }
    this.rows = (count - 1) / width;
    this.hasHighBytes = (bits & 0x80808080) !== 0;
    return true;
  }

  /** The cells, by their number, that have a byte outside ASCII. */
  cellsWithHighBytes(bytes: Uint8Array, view: DataView): number[] {
    const { cuts } = this;
    const [found, end] = [[] as number[], cuts[this.rows * this.width] as number];
    for (let at = (cuts[0] as number) + 1, cell = 0; this.hasHighBytes && at < end; ) {
      if ((view.getInt32(at) & 0x80808080) === 0) at += 4;
      else if ((bytes[at] as number) < 128) at++;
      else {
        while ((cuts[cell + 1] as number) < at) cell++;
        found.push(cell);
        at = cuts[cell + 1] as number;
      }
    }
    return found;
  }
}
