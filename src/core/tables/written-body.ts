import { type Files, type FileWriter, writeWhole } from '../store';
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
const SPECIAL = new RegExp(`[${Object.values(ESCAPES).join('')}]`);
const EVERY_SPECIAL = new RegExp(SPECIAL, 'g');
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
  }

  /** Missing cells are NULL. So is `''`, unless the cells come from a source with declared types. */
  add(line: number, origin: number, cells: readonly (Cell | undefined)[], keepEmptyText = false): void {
    let text = `${line}\t${origin}`;
    for (let i = 0; i < this.fieldCount; i++) {
      const cell = cells[i];
      if (cell ? SPECIAL.test(cell) : cell === '' && keepEmptyText) {
        this.escaped = true;
        text += `\t${cell ? cell.replace(EVERY_SPECIAL, (found) => CODES.get(found) as string) : CODES.get('')}`;
      } else {
        text += cell ? `\t${cell}` : '\t';
      }
    }
    this.text += `${text}\n`;
    if (++this.rowCount % BLOCK_ROWS === 0) this.endBlock();
  }

  async flush(): Promise<void> {
    const joined = new Uint8Array(this.blocks.reduce((sum, block) => sum + block.length, 0));
    let at = 0;
    for (const block of this.blocks) {
      joined.set(block, at);
      at += block.length;
    }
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

  private endBlock(): void {
    const block = encoder.encode(this.text);
    this.offsets.push(this.size);
    this.blocks.push(block);
    this.size += block.length;
    this.text = '';
  }
}
