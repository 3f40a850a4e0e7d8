import { checkFieldCount, LIMITS } from '../limits';
import { Refusal } from '../problem';
import type { Files } from '../store';
import type { Body, Field } from '../tables/table';
import { BodyWriter, SYSTEM_COLUMNS } from '../tables/written-body';
import { count, list, plural, quoted } from '../words';
import { type Findings, noLines } from './account';
import { nameColumns, type Start } from './header';
import { type FileRecord, filledCells, isEmpty, isFilled, kindOf, span } from './records';
import type { Reading } from './settings';
import { judgeTail, TAIL_ROWS } from './tail';

/** What every reader returns. */
export interface Read {
  body: Body;
  fields: Field[];
  findings: Findings;
}

export interface RecordSource {
  name: string;
  start: Start;
  /** From `start.first` to the end, empty records too. May be asked for twice. */
  records(): AsyncIterable<FileRecord[]>;
}

/** Counts lines of one kind, and remembers the first few for a note. */
class Noted {
  count = 0;
  private readonly lines: number[] = [];

  add(line: number): void {
    if (this.count++ < 8) this.lines.push(line);
  }

  note(one: string, many: string): string[] {
    const where = `${this.count > 1 ? 'lines' : 'line'} ${list(this.lines, 8, this.count)}`;
    return this.count ? [`${plural(this.count, one, many)} (${where}).`] : [];
  }
}

/** Page numbers and dates change from page to page; the rest of a title does not. */
const titleShape = (record: FileRecord) =>
  filledCells(record)
    .map((cell) => cell.trim().replace(/\d+/g, '0'))
    .join('\t');

/** What the choice of header means, where a user might not expect it. */
export function startNotes({ first, header, titles }: Start, names: string[]): string[] {
  const notes: string[] = [];
  const [title] = titles.flatMap(filledCells);
  if (title)
    notes.push(
      `The table starts on line ${first.line}, under ${plural(titles.length, 'title line')} (${quoted(title)}).`,
    );
  if (!header) return [...notes, `Line ${first.line} looks like a row, not a header, so the fields are numbered.`];
  const renamed = names.filter((name, column) => isFilled(first.cells[column]) && name !== first.cells[column]?.trim());
  if (renamed.length) notes.push(`Repeated headers were renamed to ${list(renamed.map(quoted))}.`);
  if (kindOf(filledCells(first)[0]) !== 'text')
    notes.push(`Line ${first.line} was taken as the header, though it starts with a value.`);
  return notes;
}

/** One pass. If a row turns out wider than `width`, the rest of the pass only finds the width for a second one. */
async function writeRows(files: Files, source: RecordSource, settings: Reading, width: number) {
  const { first, header, titles } = source.start;
  const writer = new BodyWriter(files, width);
  const lines = { ...noLines(), titles: titles.reduce((sum, { lineCount }) => sum + lineCount, 0) };
  lines.empty = first.line - 1 - lines.titles;
  const [short, long, multiline, repeated] = [new Noted(), new Noted(), new Noted(), new Noted()];
  const named = header ? span(first) : first.cells.length;
  const headers = first.cells.slice(0, named).map((cell) => cell.trim());
  const titleShapes = new Set(titles.map(titleShape));
  const unnamed = Array.from({ length: width }, (_, c) => c).filter((c) => !header || !isFilled(first.cells[c]));
  const unused = new Set(unnamed);
  let widest = width;
  /** The last rows wait here: they may yet prove to be a footer, or the titles of the next page. */
  const waiting: FileRecord[] = [];

  const write = (record: FileRecord) => {
    const { cells, line, lineCount } = record;
    if (cells.length > first.cells.length && span(record) > first.cells.length) {
      long.add(line);
      widest = Math.max(widest, span(record));
      checkFieldCount(source.name, line, widest);
    } else if (cells.length < named) short.add(line);
    if (lineCount > 1) multiline.add(line);
    lines.continued += lineCount - 1;
    for (const column of unused) if (isFilled(cells[column])) unused.delete(column);
    for (const cell of cells) {
      if (cell.length <= LIMITS.cellCharacters) continue;
      const message = `${source.name}, line ${line}, has a cell of over ${count(LIMITS.cellCharacters)} characters, which is the limit.`;
      throw new Refusal('limit', message, { place: { file: source.name, line } });
    }
    if (widest === width) writer.add(line, 0, cells);
  };
  const repeatsHeader = (record: FileRecord) =>
    header && headers.every((name, column) => record.cells[column]?.trim() === name) && span(record) === named;

  for await (const batch of source.records()) {
    for (const record of batch) {
      if (header && record.line === first.line) lines.header = record.lineCount;
      else if (isEmpty(record)) lines.empty += record.lineCount;
      else if (repeatsHeader(record)) {
        repeated.add(record.line);
        lines.repeatedHeaders += record.lineCount;
        for (
          let n = titles.length;
          n > 0 && waiting.length && titleShapes.has(titleShape(waiting.at(-1) as FileRecord));
          n--
        ) {
          lines.titles += (waiting.pop() as FileRecord).lineCount;
        }
      } else waiting.push(record);
    }
    for (const record of waiting.splice(0, Math.max(0, waiting.length - TAIL_ROWS - titles.length))) write(record);
    await writer.flush();
  }
  for (const record of waiting.splice(0, Math.max(0, waiting.length - TAIL_ROWS))) write(record);
  const tail = judgeTail(waiting, source.start, settings);
  for (const record of tail.rows) write(record);
  for (const kind of ['footer', 'total'] as const) for (const { lineCount } of tail[kind]) lines[kind] += lineCount;
  lines.rows = writer.rowCount;

  const notes = [
    ...repeated.note('repeated header was left out', 'repeated headers were left out'),
    ...short.note(
      'row has fewer cells than the header; the rest are empty',
      'rows have fewer cells than the header; the rest are empty',
    ),
    ...long.note(
      'row has more cells than the header, kept in added fields',
      'rows have more cells than the header, kept in added fields',
    ),
    ...multiline.note(
      'row has a quoted cell that runs over several lines',
      'rows have a quoted cell that runs over several lines',
    ),
    ...tail.notes,
  ];
  return { body: await writer.close(), widest, unused, lines, notes, tail };
}

/** Writes a file's records as a regular body, and accounts for every line. */
export async function tabulate(
  files: Files,
  source: RecordSource,
  settings: Reading,
  about: Pick<Findings, 'kind'> & Partial<Findings>,
): Promise<Read> {
  const { first, header, sample } = source.start;
  checkFieldCount(source.name, first.line, first.cells.length);
  const width = Math.min(LIMITS.fields, Math.max(first.cells.length, ...sample.map(span)));
  let pass = await writeRows(files, source, settings, width);
  if (pass.widest > width) pass = await writeRows(files, source, settings, pass.widest);

  const names = nameColumns(
    Array.from({ length: pass.widest }, (_, column) => (header ? first.cells[column] : undefined)),
  );
  const fields = names
    .map((name, column) => ({ name, body: 0, column: column + SYSTEM_COLUMNS }))
    .filter((_, column) => !pass.unused.has(column));
  const { likelyTotal, likelyFooter } = pass.tail;
  const notes = [...(about.notes ?? []), ...startNotes(source.start, names), ...pass.notes];
  return {
    body: pass.body,
    fields,
    findings: { ...about, headerLine: first.line, lines: pass.lines, likelyTotal, likelyFooter, notes },
  };
}
