// A fast path for lines that need no repair, which most are. Making a string of each cell would take most of a read's
// time, so these lines stay in one text, and their cells are found by position.
import type { FileRecord } from './records';

const [LF, CR, QUOTE] = [10, 13, 34];

/** Whether quotes stand only around whole cells, with no other quote or line break inside. */
function hasSimpleQuotes(text: string, separator: number): boolean {
  for (let open = text.indexOf('"'), lineEnd = -1; open >= 0; ) {
    const close = text.indexOf('"', open + 1);
    if (lineEnd < open) lineEnd = text.indexOf('\n', open);
    const [before, after] = [open ? text.charCodeAt(open - 1) : LF, text.charCodeAt(close + 1)];
    const isWhole = (before === separator || before === LF) && (after === separator || after === CR || after === LF);
    if (close < 0 || close > lineEnd || !isWhole) return false;
    open = text.indexOf('"', close + 1);
  }
  return true;
}

/** Whole lines of text, read one at a time. */
export class SimpleLines {
  /** Where the current line starts, and where the next does. */
  from = 0;
  to = 0;
  /** How many cells it has. `cuts` holds where each starts and ends, inside any quotes. */
  count = 0;
  readonly cuts: number[] = [];
  line: number;
  private nextSeparator = -1;

  private constructor(
    readonly text: string,
    readonly separator: string,
    firstLine: number,
  ) {
    this.line = firstLine - 1;
  }

  /** Undefined unless each line is one record, whose cells need no escaping. No line may end in a lone `\r`. */
  static of(text: string, separator: string, firstLine: number): SimpleLines | undefined {
    const hasSpecials = ['\x1b', '\0', separator === '\t' ? '\0' : '\t'].some((each) => text.includes(each));
    if (!/^[\t#-~]$/.test(separator) || hasSpecials || !text.endsWith('\n')) return undefined;
    if (!text.includes('"')) return new SimpleLines(text, separator, firstLine);
    // Between quotes there may be a tab or a lone return, which would need escaping.
    const isSimple = separator !== '\t' && !/\r(?!\n)/.test(text) && hasSimpleQuotes(text, separator.charCodeAt(0));
    return isSimple ? new SimpleLines(text, separator, firstLine) : undefined;
  }

  /** Moves to the next line, if there is one. */
  next(): boolean {
    const { text, cuts, separator } = this;
    this.from = this.to;
    if (this.from === text.length) return false;
    this.to = text.indexOf('\n', this.from) + 1;
    const end = this.to - (this.to - 2 >= this.from && text.charCodeAt(this.to - 2) === CR ? 2 : 1);
    let count = 0;
    for (let at = this.from; at <= end; count += 2) {
      if (text.charCodeAt(at) === QUOTE) {
        cuts[count] = at + 1;
        at = text.indexOf('"', at + 1);
        cuts[count + 1] = at;
        at += 2;
        continue;
      }
      if (this.nextSeparator < at) this.nextSeparator = (text.indexOf(separator, at) + 1 || text.length + 1) - 1;
      cuts[count] = at;
      at = Math.min(this.nextSeparator, end);
      cuts[count + 1] = at++;
    }
    this.count = count / 2;
    this.line++;
    return true;
  }

  /** Whether a cell of the current line is sure to hold more than spaces. */
  isFilled(column: number): boolean {
    const { text, cuts } = this;
    for (let at = cuts[column * 2] as number; at < (cuts[column * 2 + 1] as number); at++) {
      const code = text.charCodeAt(at);
      if (code > 32 && code !== 160 && (code < 0x1680 || (code > 0x3000 && code < 0xfeff))) return true;
    }
    return false;
  }

  cell(column: number): string {
    return this.text.slice(this.cuts[column * 2], this.cuts[column * 2 + 1]);
  }

  record(): FileRecord {
    const cells: string[] = [];
    for (let column = 0; column < this.count; column++) cells.push(this.cell(column));
    return { line: this.line, lineCount: 1, cells };
  }

  /** Some of the same lines, to be read again from the first. */
  part(from: number, to: number, firstLine: number): SimpleLines {
    return new SimpleLines(this.text.slice(from, to), this.separator, firstLine);
  }
}
