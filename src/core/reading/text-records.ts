import Papa from 'papaparse';
import { checkpoint, type Job } from '../job';
import { LIMITS } from '../limits';
import { Refusal } from '../problem';
import { type Bytes, chunks } from '../store';
import { count } from '../words';
import { strictDecoder } from './encoding';
import type { FileRecord } from './records';

export interface Dialect {
  /** Absent for a file of one column. */
  separator?: string;
  quotes: boolean;
}

/** Stands in for a separator or quote that the file does not have. A lone surrogate never comes out of a decoder. */
const NONE = '\ud800';
const NO_QUOTE = '\ud801';

/** PapaParse's own line-end guess merges rows under mixed line ends, so it is only ever given `\n`. */
function parse(text: string, { separator, quotes }: Dialect, options: { preview?: number; partial?: boolean }) {
  const config = {
    delimiter: separator ?? NONE,
    newline: '\n',
    quoteChar: quotes ? '"' : NO_QUOTE,
    preview: options.preview,
  } as const;
  const parser = new Papa.Parser({ ...config, fastMode: options.preview ? false : !quotes || undefined });
  return parser.parse(text, 0, options.partial ?? false) as Papa.ParseResult<string[]>;
}

function lineBreaks(text: string): number {
  let breaks = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) breaks++;
  return breaks;
}

/** Turns a lone `\r` into `\n`, except inside a quoted cell. The length stays the same. */
function withoutLoneReturns(text: string, { separator = NONE, quotes }: Dialect): string {
  if (!/\r(?!\n)/.test(text)) return text;
  const cellStart = `(?<=^|[\\r\\n]|${separator.replace(/[^\w]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)})`;
  const pattern = new RegExp(`${quotes ? `${cellStart}"[^"]*(?:""[^"]*)*(?:"|$)|` : ''}\\r(?!\\n)`, 'g');
  return text.replace(pattern, (found) => (found === '\r' ? '\n' : found));
}

function toRecord(cells: string[], line: number, mayHoldBreaks: boolean): FileRecord {
  const last = cells[cells.length - 1] as string;
  if (last.charCodeAt(last.length - 1) === 13) cells[cells.length - 1] = last.slice(0, -1);
  let lineCount = 1;
  if (mayHoldBreaks) for (const cell of cells) lineCount += lineBreaks(cell);
  return { line, lineCount, cells };
}

/** The first records of a text, each parsed on its own, so that a title's stray quote spoils only its own line. */
export function headRecords(head: string, dialect: Dialect, firstLine: number, most: number): FileRecord[] {
  const text = head.replace(/\r\n?/g, '\n');
  const records: FileRecord[] = [];
  for (let at = 0, line = firstLine; at < text.length && records.length < most; ) {
    const { data, errors, meta } = parse(text.slice(at), dialect, { preview: 1 });
    const lineEnd = text.indexOf('\n', at) + 1 || text.length;
    const record = errors.length
      ? {
          line,
          lineCount: 1,
          cells: text
            .slice(at, lineEnd)
            .trimEnd()
            .split(dialect.separator ?? NONE),
          broken: true,
        }
      : toRecord(data[0] ?? [''], line, true);
    records.push(record);
    line += record.lineCount;
    at = errors.length ? lineEnd : at + meta.cursor;
  }
  return records;
}

/** A file's text in pieces that end at a line end; a last line gets one. */
async function* wholeLines(name: string, bytes: Bytes, encoding: string, job: Job): AsyncGenerator<string> {
  const decoder = strictDecoder(encoding);
  let [rest, done, lines] = ['', 0, 0];
  const decode = (chunk?: Uint8Array) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const lenient = rest + new TextDecoder(encoding).decode(chunk, { stream: true });
      const line =
        lines + 1 + lineBreaks(lenient.slice(0, Math.max(0, lenient.indexOf('\ufffd', done ? rest.length + 3 : 0))));
      const message = `${name}, line ${line}, is not valid ${encoding} text. Choose the file's encoding, or save it again as UTF-8.`;
      throw new Refusal('file', message, { place: { file: name, line } });
    }
  };
  for await (const chunk of chunks(bytes, 1 << 20)) {
    await checkpoint(job, `Reading ${name}`, done / bytes.size);
    const text = rest + decode(chunk);
    done += chunk.length;
    // A final `\r` may be half of `\r\n`.
    const end = text.lastIndexOf('\n') + 1 || text.lastIndexOf('\r', text.length - 2) + 1;
    rest = text.slice(end);
    const piece = text.slice(0, end);
    lines += lineBreaks(piece);
    if (rest.length > LIMITS.rowCharacters) throw rowTooLong(name, lines + 1);
    yield piece;
  }
  rest += decode();
  // DOS programs end a file with Ctrl-Z.
  if (rest && rest !== '\x1a') yield `${rest}\n`;
}

function rowTooLong(file: string, line: number): Refusal {
  const message = `${file}, line ${line}, starts a row of over ${count(LIMITS.rowCharacters)} characters, which is the limit. A quote that is never closed can cause this.`;
  return new Refusal('limit', message, { place: { file, line } });
}

function brokenQuote(file: string, line: number, cause: string): Refusal {
  const message = `${file}, line ${line}, ${cause}, so rows could be lost. Mend that line, or read the file with quotes as ordinary characters.`;
  return new Refusal('file', message, { place: { file, line } });
}

/** Every record from `firstLine` on. Throws rather than lose or merge a row. */
export async function* textRecords(
  file: { name: string; bytes: Bytes; encoding: string },
  dialect: Dialect,
  firstLine: number,
  job: Job,
): AsyncGenerator<FileRecord[]> {
  let [open, line] = ['', 1];
  for await (let piece of wholeLines(file.name, file.bytes, file.encoding, job)) {
    for (; line < firstLine && piece; line++) piece = piece.replace(/^[^\r\n]*(?:\r\n?|\n)/, '');
    const text = withoutLoneReturns(open + piece, dialect);
    if (!text) continue;
    const { data, errors, meta } = parse(text, dialect, { partial: true });
    const quoted = text.includes('"');
    const records: FileRecord[] = [];
    for (const cells of data) {
      if (records.length === errors[0]?.row) break;
      const record = toRecord(cells, line, quoted);
      records.push(record);
      line += record.lineCount;
    }
    if (errors.length)
      throw brokenQuote(
        file.name,
        line,
        'has a quoted cell with more text after its closing quote, or no closing quote',
      );
    open = text.slice(meta.cursor);
    if (open.length > LIMITS.rowCharacters) throw rowTooLong(file.name, line);
    yield records;
  }
  if (open) throw brokenQuote(file.name, line, 'opens a quote that is never closed');
}
