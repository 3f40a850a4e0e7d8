import Papa from 'papaparse';
import { checkpoint, type Job } from '../base/job';
import { LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import { type Bytes, chunks } from '../base/store';
import { count } from '../base/words';
import { strictDecoder } from './encoding';
import type { FileRecord } from './lines/records';
import { SimpleLines } from './lines/simple-lines';
import type { Layout } from './printed/layout';

export interface CsvDialect {
  /** Absent for a file of one column. */
  separator?: string;
  /** Absent where quotes are ordinary characters. */
  quote?: '"' | "'";
  /** Whether a quote inside a cell is written `\"`. */
  backslashes?: boolean;
  /** Whether each line is one quoted cell, which holds the real line. */
  isWrapped?: boolean;
  /** In place of all those, for text that is printed in columns. */
  layout?: Layout;
}

/** Stands in for a separator or quote that the file does not have. A lone surrogate never comes out of a decoder. */
const NONE = '\ud800';
const NO_QUOTE = '\ud801';

/** PapaParse's own line-end guess merges rows under mixed line ends, so it is only ever given `\n`. */
function parse(text: string, { separator, quote }: CsvDialect, options: { preview?: number; partial?: boolean }) {
  const config = {
    delimiter: separator ?? NONE,
    newline: '\n',
    quoteChar: quote ?? NO_QUOTE,
    preview: options.preview,
  } as const;
  const parser = new Papa.Parser({ ...config, fastMode: options.preview ? false : !quote || undefined });
  return parser.parse(text, 0, options.partial ?? false) as Papa.ParseResult<string[]>;
}

const withoutBackslashes = (text: string, { backslashes }: CsvDialect) =>
  backslashes ? text.replace(/\\(["\\])/g, (_, escaped) => (escaped === '"' ? '""' : escaped)) : text;

function lineBreaks(text: string): number {
  let breaks = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) breaks++;
  return breaks;
}

/** Turns a lone `\r` into `\n`, except inside a quoted cell. The length stays the same. */
function withoutLoneReturns(text: string, { separator = NONE, quote }: CsvDialect): string {
  if (!text.includes('\r') || !/\r(?!\n)/.test(text)) return text;
  const cellStart = `(?<=^|[\\r\\n]|${separator.replace(/[^\w]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)})`;
  const pattern = new RegExp(
    `${quote ? `${cellStart}"[^"]*(?:""[^"]*)*(?:"|$)|`.replaceAll('"', quote) : ''}\\r(?!\\n)`,
    'g',
  );
  return text.replace(pattern, (found) => (found === '\r' ? '\n' : found));
}

/**
 * Undoes two things that a spreadsheet writes: `="0071"`, which keeps a code's zeros, and quotes around a whole line.
 */
function unwrapped(cells: string[], dialect: CsvDialect): string[] {
  const [{ separator = NONE, isWrapped }, [only = '']] = [dialect, cells];
  const isLine = cells.length === 1 && (isWrapped || only.includes(`${separator}"`) || only.includes(`"${separator}`));
  const inner = isLine ? parse(only, dialect, {}) : undefined;
  const own = inner?.data.length === 1 && inner.errors.length === 0 ? (inner.data[0] as string[]) : cells;
  for (let at = 0; at < own.length; at++) {
    const cell = own[at] as string;
    if (cell.charCodeAt(0) === 61 && /^="[^"]*"$/.test(cell)) own[at] = cell.slice(2, -1);
  }
  return own;
}

function toRecord(cells: string[], line: number, dialect: CsvDialect, hasQuotes: boolean): FileRecord {
  const last = cells[cells.length - 1] as string;
  if (last.charCodeAt(last.length - 1) === 13) cells[cells.length - 1] = last.slice(0, -1);
  if (dialect.layout)
    return { line, lineCount: 1, cells: dialect.layout.split((cells[0] as string).replaceAll('\f', '')) };
  if (!hasQuotes) return { line, lineCount: 1, cells };
  let lineCount = 1;
  for (const cell of cells) lineCount += lineBreaks(cell);
  return { line, lineCount, cells: unwrapped(cells, dialect) };
}

/** The first records of a text. Each is parsed on its own, so that a stray quote in a title affects only that line. */
export function headRecords(head: string, dialect: CsvDialect, firstLine: number, most: number): FileRecord[] {
  const text = withoutBackslashes(head.replace(/\r\n?/g, '\n'), dialect);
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
      : toRecord(data[0] ?? [''], line, dialect, true);
    records.push(record);
    line += record.lineCount;
    at = errors.length ? lineEnd : at + meta.cursor;
  }
  return records;
}

const BATCH_CHARACTERS = 32_000;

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
    // Small batches are quicker, since their records are freed before the garbage collector has to move them.
    for (let from = 0, to = 0; from < piece.length; from = to) {
      to = piece.indexOf('\n', from + BATCH_CHARACTERS) + 1 || piece.length;
      yield piece.slice(from, to);
    }
  }
  rest += decode();
  // DOS programs end a file with Ctrl-Z.
  if (rest && rest !== '\x1a') yield `${rest}\n`;
}

function rowTooLong(file: string, line: number): Refusal {
  const message = `${file}, line ${line}, starts a row of over ${count(LIMITS.rowCharacters)} characters, which is the limit. A quote that is never closed can cause this.`;
  return new Refusal('limit', message, { place: { file, line } });
}

export class BrokenQuote extends Refusal {
  readonly hasBackslash: boolean;

  /** `text` is the part of the file where it was found. */
  constructor(file: string, line: number, cause: string, text: string) {
    const message = `${file}, line ${line}, ${cause}, so rows could be lost. Mend that line, or read the file with quotes as ordinary characters.`;
    super('file', message, { place: { file, line } });
    this.hasBackslash = text.includes('\\"');
  }
}

/** Every record from `firstLine` on. Throws rather than lose or merge a row. */
export async function* textRecords(
  file: { name: string; bytes: Bytes; encoding: string },
  dialect: CsvDialect,
  firstLine: number,
  job: Job,
): AsyncGenerator<FileRecord[] | SimpleLines> {
  let [open, line] = ['', 1];
  for await (let piece of wholeLines(file.name, file.bytes, file.encoding, job)) {
    for (; line < firstLine && piece; line++) piece = piece.replace(/^[^\r\n]*(?:\r\n?|\n)/, '');
    const text = withoutLoneReturns(open + withoutBackslashes(piece, dialect), dialect);
    if (!text) continue;
    const mayBeSimple = !open && dialect.separator && !dialect.isWrapped && dialect.quote === '"';
    const simple = mayBeSimple && SimpleLines.of(text, dialect.separator as string, line);
    if (simple) {
      yield simple;
      // The caller has gone through all its lines.
      line = simple.line + 1;
      continue;
    }
    const { data, errors, meta } = parse(text, dialect, { partial: true });
    const quoted = text.includes(dialect.quote ?? '"');
    const records: FileRecord[] = [];
    for (const cells of data) {
      if (records.length === errors[0]?.row) break;
      const record = toRecord(cells, line, dialect, quoted);
      records.push(record);
      line += record.lineCount;
    }
    if (errors.length)
      throw new BrokenQuote(
        file.name,
        line,
        'has a quoted cell with more text after its closing quote, or no closing quote',
        text,
      );
    open = text.slice(meta.cursor);
    if (open.length > LIMITS.rowCharacters) throw rowTooLong(file.name, line);
    yield records;
  }
  if (open) throw new BrokenQuote(file.name, line, 'opens a quote that is never closed', open);
}
