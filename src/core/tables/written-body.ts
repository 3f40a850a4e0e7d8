import { type Files, type FileWriter, joinBytes, writeWhole } from '../store';
import { BLOCK_ROWS, type Body, type Cell } from './table';

/**
 * The regular form that we write: tab-separated, never quoted. Each row starts with its line in the original file
 * and that file's position in `origins`. NULL is an empty cell; what else would break a line or cell is escaped.
 */
export const SYSTEM_COLUMNS = 2;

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

/** Collects rows with `add`; the caller awaits `flush` between batches, so memory stays flat. */
export class BodyWriter {
  rowCount = 0;
  private readonly writer: FileWriter;
  /** A joined row with nothing to escape: one test in place of one per cell. */
  private readonly plainRow: RegExp;
  private readonly offsets: number[] = [];
  private blocks: Uint8Array[] = [];
  private text = '';
  private size = 0;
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
    this.text += `${line}\t${origin}\t${text}\n`;
    if (++this.rowCount % BLOCK_ROWS === 0) this.endBlock();
  }

  /** A row of an added body whose cells are digits, already joined by tabs. */
  addDigits(cells: string): void {
    this.text += `\t\t${cells}\n`;
    if (++this.rowCount % BLOCK_ROWS === 0) this.endBlock();
  }

  /** Adds empty rows until `row` is next. */
  skipTo(row: number): void {
    while (this.rowCount < row) this.addDigits('\t'.repeat(this.fieldCount - 1));
  }

  async flush(): Promise<void> {
    const joined = joinBytes(this.blocks);
    this.blocks = [];
    await this.writer.write(joined);
  }

  async close(): Promise<Body> {
    if (this.text) this.endBlock();
    await this.flush();
    return {
      file: await this.writer.close(),
      index: await writeWhole(this.files, Float64Array.from([...this.offsets, this.size])),
      rowCount: this.rowCount,
      width: this.fieldCount + SYSTEM_COLUMNS,
      escaped: this.escaped,
    };
  }

  private cellText(cell: Cell | undefined, keepEmptyText: boolean): string {
    const text =
      cell === '' && keepEmptyText
        ? (CODES.get('') as string)
        : (cell ?? '').replace(EVERY_SPECIAL, (found) => CODES.get(found) as string);
    if (text !== (cell ?? '')) this.escaped = true;
    return text;
  }

  private endBlock(): void {
    const block = encoder.encode(this.text);
    this.offsets.push(this.size);
    this.blocks.push(block);
    this.size += block.length;
    this.text = '';
  }
}
