// A plain file is a header and rows, with nothing else but titles above them. Its own bytes serve as the table's body.

import type { Job } from '../base/job';
import { LIMITS } from '../base/limits';
import { type Files, joinBytes, writeWhole } from '../base/store';
import { decoderOf } from '../tables/body';
import { readRows } from '../tables/rows';
import type { NewFile } from '../tables/scan/line-check';
import { Lines, SLACK } from '../tables/scan/lines';
import { viewOf } from '../tables/scan/spans';
import type { Field, Table } from '../tables/table';
import type { Head, Input } from './delimited';
import { nameColumns } from './field-names';
import { type ContentInfo, noLines } from './file-info';
import { startNotes } from './line-notes';
import { type FileRecord, isFilled } from './lines/records';
import { columnsOf } from './printed/columns';
import { prove } from './printed/proof';
import { LineSurvey } from './printed/survey';
import type { ReadOptions } from './settings';
import { judgeTail, TAIL_ROWS } from './tail';

/** A shape that the first lines have this often, with none of them adding up, is that of rows. */
const USUAL = 3;

/** Surveys the first lines. Unless they look like a report's, gives a test of whether a later line could be a total. */
function oddnessTest({ records, start }: Head): ((record: FileRecord) => boolean) | undefined {
  const survey = new LineSurvey(columnsOf(start.sample, start.names.length));
  for (const [row, record] of records.filter(({ line }) => line > start.first.line).entries()) survey.add(record, row);
  const isOdd = (record: FileRecord) => {
    const line = survey.oddLine(record, 0, false);
    if (!line || (line.mayHead && record.line > start.first.line + 1)) return false;
    const isWorded = !['other', 'code', 'none'].includes(line.wording);
    return isWorded || survey.odd.filter(({ shape }) => shape === line.shape).length < USUAL;
  };
  const { totals, doubtful } = prove(survey, undefined, {});
  return totals.length + doubtful.totals.length > 0 || survey.odd.some(isOdd) ? undefined : isOdd;
}

/** A file that is plain as far as its first lines show. */
export interface Plain {
  file: NewFile;
  fields: Field[];
  head: Head;
  isOdd(record: FileRecord): boolean;
}

/** The header's bytes and where the rows start, unless a line up to there is irregular. */
function headerOf(bytes: Uint8Array, line: number, layout: Pick<NewFile, 'separator' | 'width' | 'encoding'>) {
  let from = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
  for (let above = 1; above < line; above++) from = bytes.indexOf(10, from) + 1 || bytes.length;
  const start = bytes.indexOf(10, from) + 1;
  const [lines, padded] = [new Lines(layout), joinBytes([bytes.subarray(0, start), new Uint8Array(SLACK)])];
  const text = decoderOf(layout)(bytes.subarray(0, start));
  if (!start || /\r(?!\n)|\ufffd/.test(text) || !lines.cut(padded, viewOf(padded), from, start)) return undefined;
  return { start, header: bytes.slice(from, start), crlf: !!lines.crlf };
}

export function plainOf(input: Input, head: Head, { lines }: ReadOptions, encoding?: string): Plain | undefined {
  const { dialect, start } = head;
  const { cells, line, broken } = start.first;
  const separator = dialect.separator ?? ',';
  const unused = cells.some((cell, c) => !isFilled(cell) && !start.sample.some((row) => isFilled(row.cells[c])));
  const isUsual = dialect.quote === '"' && !dialect.isWrapped && /^[\t#-~]$/.test(separator) && !lines?.length;
  if (!isUsual || broken || start.header.length !== 1 || unused || cells.length > LIMITS.fields) return undefined;
  const layout = { separator, width: cells.length, encoding, firstLine: line > 1 ? line + 1 : undefined };
  const header = headerOf(head.bytes, line, layout);
  const isOdd = header && oddnessTest(head);
  const fields = nameColumns(cells).map((name, column) => ({ name, body: 0, column }));
  return isOdd && { file: { file: input.file, ...layout, ...header }, fields, head, isOdd };
}

/** Nothing if the rest of the file shows that it is not plain after all. `accented` are columns with letters outside ASCII. */
export async function readPlain(files: Files, input: Input, plain: Plain, settings: ReadOptions, job: Job) {
  const { file, fields, isOdd, head } = plain;
  const { dialect, start } = head;
  const checked = await input.passes.lines(file, `Reading ${input.name}`, job);
  if (!checked) return undefined;
  const { rowCount, shortest, accented } = checked;
  const { start: _, header, crlf, ...layout } = file;
  const body = { ...layout, index: await writeWhole(files, checked.offsets), rowCount };
  const table: Table = { bodies: [body], fields, rowCount, origins: [], separator: file.separator };

  // A report ends in a total. If it was cut short, its subtotals are still among its shortest lines.
  const length = Math.min(rowCount, TAIL_ROWS);
  const rows = await readRows(files, table, [
    ...shortest,
    ...Array.from({ length }, (_, at) => rowCount - length + at),
  ]);
  const records = rows.map((row) => ({ line: row.line, lineCount: 1, cells: row.cells.map((cell) => cell ?? '') }));
  const tail = judgeTail(
    records.slice(shortest.length),
    start,
    { end: Number.POSITIVE_INFINITY, isTotal: false },
    settings,
  );
  if (records.some(isOdd) || tail.notes.length + tail.doubtful.length > 0) return undefined;

  const [headerLine, titles] = [start.first.line, start.titles.reduce((sum, { lineCount }) => sum + lineCount, 0)];
  const info: ContentInfo = {
    kind: 'text',
    encoding: file.encoding ?? 'utf-8',
    separator: dialect.separator,
    headerLine,
    lines: { ...noLines(), header: 1, rows: rowCount, titles, empty: headerLine - 1 - titles },
    doubts: start.doubts.length ? start.doubts : undefined,
    notes: startNotes(
      start,
      fields.map(({ name }) => name),
    ),
  };
  return { read: { body, fields, info }, accented };
}
