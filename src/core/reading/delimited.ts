import type { Job } from '../job';
import { LIMITS } from '../limits';
import { type Bytes, type FileId, type Files, writeWhole } from '../store';
import { readRows } from '../tables/rows';
import type { Table } from '../tables/table';
import { noLines } from './account';
import { detectEncoding, strictDecoder } from './encoding';
import { locateTable, nameColumns, type Start } from './header';
import { type FileRecord, isFilled } from './records';
import { scanRegular } from './regular';
import { detectSeparator } from './separator';
import type { Reading } from './settings';
import { type Read, startNotes, tabulate } from './tabulate';
import { judgeTail, TAIL_ROWS } from './tail';
import { type Dialect, headRecords, textRecords } from './text-records';

export interface Input {
  name: string;
  file: FileId;
  bytes: Bytes;
}

const HEAD_BYTES = 256 << 10;
const HEAD_RECORDS = 300;

async function readHead(
  { name, bytes }: Input,
  encoding: string,
  settings: Reading,
): Promise<{ dialect: Dialect; start: Start }> {
  const size = Math.min(bytes.size, HEAD_BYTES + (settings.headerLine ?? 0) * 1024);
  let text = new TextDecoder(encoding).decode(await bytes.read(0, size), { stream: true });
  if (size < bytes.size) text = text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1) || text;

  const hint = /^"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)/i.exec(text);
  const skipped = Math.max(hint ? 1 : 0, (settings.headerLine ?? 1) - 1);
  const above: FileRecord[] = [];
  const quotes = settings.quotes ?? true;
  const lines = text.split(/\r\n?|\n/, skipped);
  for (const _ of lines) text = text.replace(/^[^\r\n]*(?:\r\n?|\n)?/, '');
  const dialect = { separator: settings.separator ?? hint?.[1] ?? detectSeparator(text, quotes), quotes };
  for (const [at, line] of lines.entries()) above.push(...headRecords(line, dialect, at + 1, 1));

  const start = locateTable(name, headRecords(text, dialect, skipped + 1, HEAD_RECORDS), settings);
  return {
    dialect,
    start: { ...start, titles: [...above.filter(({ cells }) => cells.some(isFilled)), ...start.titles] },
  };
}

/** Uses the file's own bytes as the body, if nothing in it needs mending. */
async function readRegular(files: Files, input: Input, settings: Reading, job: Job): Promise<Read | undefined> {
  if ((settings.encoding ?? 'utf-8') !== 'utf-8' || settings.quotes === false) return undefined;
  const { dialect, start } = await readHead(input, 'utf-8', settings);
  const { cells, line, broken } = start.first;
  const separator = dialect.separator ?? ',';
  const unused = cells.some((cell, c) => !isFilled(cell) && !start.sample.some((row) => isFilled(row.cells[c])));
  if (line > 1 || broken || !start.header || unused || cells.length > LIMITS.fields || !/^[\t#-~]$/.test(separator))
    return undefined;
  const scan = await scanRegular(input.name, input.bytes, separator, cells.length, job);
  if (!scan) return undefined;

  const { rowCount } = scan;
  const body = {
    file: input.file,
    index: await writeWhole(files, scan.offsets),
    rowCount,
    width: cells.length,
    separator,
  };
  const names = nameColumns(cells);
  const fields = names.map((name, column) => ({ name, body: 0, column }));
  const table: Table = { bodies: [body], fields, rowCount, origins: [], separator };
  const length = Math.min(rowCount, TAIL_ROWS);
  const last = await readRows(
    files,
    table,
    Array.from({ length }, (_, at) => rowCount - length + at),
  );
  const records = last.map((row) => ({ line: row.line, lineCount: 1, cells: row.cells.map((cell) => cell ?? '') }));
  const { rows, likelyTotal, likelyFooter, notes } = judgeTail(records, start, settings);
  if (rows.length < length) return undefined;
  const lines = { ...noLines(), header: 1, rows: rowCount };
  const about = { kind: 'text', encoding: 'utf-8', separator: dialect.separator, headerLine: 1 } as const;
  return {
    body,
    fields,
    findings: { ...about, lines, likelyTotal, likelyFooter, notes: [...startNotes(start, names), ...notes] },
  };
}

export async function readDelimited(files: Files, input: Input, chosen: Reading, job: Job): Promise<Read> {
  const settings = { ...chosen, encoding: chosen.encoding && strictDecoder(chosen.encoding).encoding };
  const regular = await readRegular(files, input, settings, job);
  if (regular) return regular;
  const { encoding, notes } = settings.encoding
    ? { encoding: settings.encoding, notes: [] }
    : await detectEncoding(input.name, input.bytes);
  const { dialect, start } = await readHead(input, encoding, settings);
  const records = () => textRecords({ ...input, encoding }, dialect, start.first.line, job);
  return tabulate(files, { name: input.name, start, records }, settings, {
    kind: 'text',
    encoding,
    separator: dialect.separator,
    notes,
  });
}
