import { type Files, type FileWriter, writeWhole } from '../base/store';
import { BLOCK_ROWS, type Cell, type RowFile } from './body';
import type { Field, NewField } from './table';

/**
 * The regular form that we write: tab-separated, never quoted. Each row starts with its line in the original file
 * and that file's position in `origins`. NULL is an empty cell; what else would break a line or cell is escaped.
 */
export const SYSTEM_COLUMNS = 2;

/** New fields, as they lie in a written body. */
export const placeFields = (fields: NewField[], body = 0): Field[] =>
  fields.map((field, at) => ({ ...field, body, column: at + SYSTEM_COLUMNS }));

const ESCAPE = '\x1b';
/** In the order in which they are undone: the escape character itself comes last. */
const ESCAPES = { t: '\t', n: '\n', r: '\r', 0: '\0', z: '', e: ESCAPE };
const CODES = new Map(Object.entries(ESCAPES).map(([code, character]) => [character, ESCAPE + code]));
const SPECIALS = Object.values(ESCAPES).join('');
const EVERY_SPECIAL = new RegExp(`[${SPECIALS}]`, 'g');
const ESCAPED = new RegExp(`${ESCAPE}(.)`, 'g');

export function parseWrittenLine(line: string, escaped: boolean): Cell[] {
  const cells: Cell[] = line.split('\t');
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i] as string;
    if (cell === '') cells[i] = null;
    else if (escaped) cells[i] = cell.replace(ESCAPED, (_, code: keyof typeof ESCAPES) => ESCAPES[code]);
  }
  return cells;
}

export const unescapeSql = (column: string): string =>
  Object.entries(ESCAPES).reduce(
    (sql, [code, character]) =>
      `replace(${sql}, chr(27) || '${code}', ${character ? `chr(${character.charCodeAt(0)})` : "''"})`,
    column,
  );

const encoder = new TextEncoder();
export const escapeCell = (cell: Cell | undefined): string =>
  (cell ?? '').replace(EVERY_SPECIAL, (found) => CODES.get(found) as string);

/** The same, but empty text stays apart from NULL. */
export const escapeText = (cell: Cell | undefined): string =>
  cell === '' ? (CODES.get('') as string) : escapeCell(cell);

const [TAB, LF, CR, QUOTE, ZERO] = [9, 10, 13, 34, 48];

/** Collects rows with `add`; the caller awaits `flush` between batches, so memory stays flat. */
export class BodyWriter {
  rowCount = 0;
  private readonly writer: FileWriter;
  /** A joined row with nothing to escape: one test in place of one per cell. */
  private readonly plainRow: RegExp;
  private readonly offsets: number[] = [];
  /** Rows that are not written yet: first `length` of these bytes, then this text. */
  private bytes = new Uint8Array(1 << 12);
  private length = 0;
  private text = '';
  private written = 0;
  private escaped = false;

  constructor(
    private readonly files: Files,
    private readonly fieldCount: number,
  ) {
    this.writer = files.create();
    const cell = `[^${SPECIALS}]*`;
    this.plainRow = new RegExp(`^${cell}(?:\t${cell}){${fieldCount - 1}}$`);
  }

  /** Missing cells are NULL. So is `''`, unless the cells come from a source with declared types. */
  add(line: number, origin: number, cells: readonly (Cell | undefined)[], keepEmptyText = false): void {
    let text = cells.join('\t');
    const plain =
      cells.length === this.fieldCount && this.plainRow.test(text) && !(keepEmptyText && cells.includes(''));
    if (!plain)
      text = Array.from({ length: this.fieldCount }, (_, at) => this.cellText(cells[at], keepEmptyText)).join('\t');
    this.startRow();
    this.text += `${line}\t${origin}\t${text}\n`;
  }

  /** Consecutive lines of CSV that each have all the cells, with nothing to escape and quotes only around whole cells. */
  addLines(text: string, separator: string, firstLine: number): void {
    this.encodeText();
    // A line of one character gains the most: its number, two tabs and a zero.
    const room = text.length * 8;
    this.reserve(room + text.length * 3);
    const { bytes } = this;
    const code = separator.charCodeAt(0);
    let at = this.length + room;
    const end = at + encoder.encodeInto(text, bytes.subarray(at)).written;
    let to = this.length;
    for (let line = firstLine; at < end; line++) {
      if (this.rowCount++ % BLOCK_ROWS === 0) this.offsets.push(this.written + to);
      for (let rest = line; rest > 0; rest = (rest / 10) | 0) to++;
      for (let rest = line, place = to - 1; rest > 0; rest = (rest / 10) | 0) bytes[place--] = ZERO + (rest % 10);
      bytes[to++] = TAB;
      bytes[to++] = ZERO;
      bytes[to++] = TAB;
      for (let byte = bytes[at++] as number, inQuotes = false; byte !== LF; byte = bytes[at++] as number) {
        if (byte === QUOTE) inQuotes = !inQuotes;
        else if (byte !== CR) bytes[to++] = byte === code && !inQuotes ? TAB : byte;
      }
      bytes[to++] = LF;
    }
    this.length = to;
  }

  /** A row of an added body whose cells are digits, already joined by tabs. */
  addDigits(cells: string): void {
    this.startRow();
    this.text += `\t\t${cells}\n`;
  }

  /** Adds empty rows until `row` is next. */
  skipTo(row: number): void {
    while (this.rowCount < row) this.addDigits('\t'.repeat(this.fieldCount - 1));
  }

  /** Writes the rows so far, if they come to `least` bytes. */
  async flush(least = 0): Promise<void> {
    if (this.length < least) return;
    const ready = this.bytes.slice(0, this.length);
    this.written += this.length;
    this.length = 0;
    await this.writer.write(ready);
  }

  async close(): Promise<RowFile> {
    this.encodeText();
    await this.flush();
    return {
      file: await this.writer.close(),
      index: await writeWhole(this.files, Float64Array.from([...this.offsets, this.written])),
      rowCount: this.rowCount,
      width: this.fieldCount + SYSTEM_COLUMNS,
      escaped: this.escaped,
    };
  }

  private cellText(cell: Cell | undefined, keepEmptyText: boolean): string {
    const text = keepEmptyText ? escapeText(cell) : escapeCell(cell);
    if (text !== (cell ?? '')) this.escaped = true;
    return text;
  }

  private startRow(): void {
    if (this.rowCount++ % BLOCK_ROWS !== 0) return;
    this.encodeText();
    this.offsets.push(this.written + this.length);
  }

  private encodeText(): void {
    if (!this.text) return;
    this.reserve(this.text.length * 3);
    this.length += encoder.encodeInto(this.text, this.bytes.subarray(this.length)).written;
    this.text = '';
  }

  private reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const larger = new Uint8Array(Math.max(this.length + more, this.bytes.length * 2));
    larger.set(this.bytes.subarray(0, this.length));
    this.bytes = larger;
  }
}
