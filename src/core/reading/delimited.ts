import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Bytes, FileId, Files } from '../base/store';
import type { PassCache } from '../tables/scan/pass-cache';
import { dialectOf } from './dialect';
import { type Encoding, encodingOf, isUtf8, strictDecoder } from './encoding';
import { locateTable, type Start } from './header';
import { type FileRecord, isEmpty } from './lines/records';
import type { SimpleLines } from './lines/simple-lines';
import { refuseIfNoTable } from './not-a-table';
import { type Plain, plainOf, readPlain } from './plain';
import type { ReadOptions } from './settings';
import { type Read, tabulate } from './tabulate';
import { BrokenQuote, type CsvDialect, headRecords, textRecords } from './text-records';

export interface Input {
  name: string;
  file: FileId;
  bytes: Bytes;
  passes: PassCache;
  /** Set to get a table of all the file's lines, with what each was taken for. */
  everyLine?: boolean;
}

/** What the first lines of a text file show. */
export interface Head {
  dialect: CsvDialect;
  start: Start;
  records: FileRecord[];
  bytes: Uint8Array;
}

const HEAD_BYTES = 256 << 10;
const HEAD_RECORDS = 300;

async function readHead(
  { name, bytes }: Input,
  encoding: string,
  settings: ReadOptions,
  backslashes = false,
): Promise<Head> {
  const size = Math.min(bytes.size, HEAD_BYTES + (settings.headerLine ?? 0) * 1024);
  const read = await bytes.read(0, size);
  let text = new TextDecoder(encoding).decode(read, { stream: true });
  if (size < bytes.size) text = text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1) || text;
  refuseIfNoTable(name, text);

  const hint = /^"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)/i.exec(text);
  const lines: string[] = [];
  const skip = (count: number) => {
    for (const line of text.split(/\r\n?|\n/, count)) {
      lines.push(line);
      text = text.replace(/^[^\r\n]*(?:\r\n?|\n)?/, '');
    }
  };
  skip(Math.max(hint || text.startsWith('```') ? 1 : 0, (settings.headerLine ?? 1) - 1));
  const dialect = { ...dialectOf(text, { ...settings, separator: settings.separator ?? hint?.[1] }), backslashes };
  if (!settings.headerLine && !settings.lines?.length) skip(dialect.layout?.above ?? 0);
  const above = lines.flatMap((line, at) => headRecords(line, dialect, at + 1, 1)).filter((record) => !isEmpty(record));
  const records = headRecords(text, dialect, lines.length + 1, HEAD_RECORDS);
  const start = locateTable(name, records, settings);
  return { dialect, records, bytes: read, start: { ...start, titles: [...above, ...start.titles] } };
}

const ACCENT = /[^\0-\x7f]/;

/** Adds the columns that have letters outside ASCII below the line `top`. */
function noteAccents(batch: FileRecord[] | SimpleLines, columns: Set<number>, top: number): void {
  const note = ({ cells, line }: FileRecord) => {
    for (const [column, cell] of cells.entries()) if (line > top && ACCENT.test(cell)) columns.add(column);
  };
  if (Array.isArray(batch)) {
    batch.forEach(note);
    return;
  }
  const [lines, accents] = [batch.part(0, batch.text.length, batch.line + 1), new RegExp(ACCENT, 'g')];
  while (accents.test(lines.text)) {
    while (lines.to < accents.lastIndex) lines.next();
    let column = 0;
    while ((lines.cuts[column * 2 + 1] as number) < accents.lastIndex) column++;
    if (lines.line > top) columns.add(column);
  }
}

/** Adds what is known of the encoding. `accented` are the columns that another code page could change. */
function withEncoding(read: Read, { notes, doubt }: Encoding, { start }: Head, accented: number[]): Read {
  const sparedFields = start.names.flatMap((name, column) => (accented.includes(column) ? [] : name.trim()));
  const doubts = doubt ? [{ ...doubt, sparedFields }, ...(read.info.doubts ?? [])] : read.info.doubts;
  return { ...read, info: { ...read.info, notes: [...notes, ...read.info.notes], doubts } };
}

/** Reads a file of any layout, by writing its rows anew. */
async function rewrite(files: Files, input: Input, found: Encoding, head: Head, settings: ReadOptions, job: Job) {
  const [{ dialect, start }, { encoding, doubt }] = [head, found];
  const accented = new Set<number>();
  async function* records() {
    for await (const batch of textRecords({ ...input, encoding }, dialect, start.first.line, job)) {
      if (doubt) noteAccents(batch, accented, start.first.line);
      yield batch;
    }
  }
  const about = { kind: 'text', encoding, separator: dialect.separator, layout: dialect.layout?.kind } as const;
  const source = { name: input.name, start, records, everyLine: input.everyLine };
  return withEncoding(await tabulate(files, source, settings, about, job), found, head, [...accented]);
}

/** A file whose first lines have been looked at. If it seems `plain`, its pass can be started before `read` is called. */
export interface Opened {
  plain?: Plain;
  read(job: Job): Promise<Read>;
}

async function openAs(files: Files, input: Input, found: Encoding, settings: ReadOptions) {
  const { encoding } = found;
  const head = await readHead(input, encoding, settings);
  const isInPlace = !input.everyLine && /^(?:utf-8$|windows-|iso-8859-)/.test(encoding);
  const plain = isInPlace ? plainOf(input, head, settings, encoding === 'utf-8' ? undefined : encoding) : undefined;
  const inPlace = async (job: Job) => {
    const result = plain && (await readPlain(files, input, plain, settings, job));
    return result && withEncoding(result.read, found, head, result.accented);
  };
  return { found, head, plain, inPlace };
}

export async function openDelimited(files: Files, input: Input, chosen: ReadOptions): Promise<Opened> {
  const settings = { ...chosen, encoding: chosen.encoding && strictDecoder(chosen.encoding).encoding };
  const detect = () => encodingOf(input.name, input.bytes, settings.encoding);
  // Finding the encoding can take a pass of its own, so a file that starts as UTF-8 is first tried as that.
  const first = await input.bytes.read(0, Math.min(input.bytes.size, HEAD_BYTES));
  const seemsUtf8 =
    (settings.encoding ?? 'utf-8') === 'utf-8' &&
    !first.includes(0) &&
    isUtf8(first.subarray(0, first.lastIndexOf(10) + 1));
  const tried = await openAs(files, input, seemsUtf8 ? { encoding: 'utf-8', notes: [] } : await detect(), settings);

  async function read(job: Job): Promise<Read> {
    const quick = await tried.inPlace(job);
    if (quick) return quick;
    const found = seemsUtf8 ? await detect() : tried.found;
    const again = found.encoding === tried.found.encoding ? undefined : await openAs(files, input, found, settings);
    const second = await again?.inPlace(job);
    if (second) return second;
    // MySQL writes a quote inside a cell as `\"`, which only shows when a cell fails to close.
    return rewrite(files, input, found, (again ?? tried).head, settings, job).catch(async (error) => {
      if (!(error instanceof BrokenQuote && error.hasBackslash)) throw error;
      const head = await readHead(input, found.encoding, settings, true);
      return rewrite(files, input, found, head, settings, job).catch((other) =>
        Promise.reject(other instanceof Refusal ? error : other),
      );
    });
  }
  return { plain: tried.plain, read };
}
