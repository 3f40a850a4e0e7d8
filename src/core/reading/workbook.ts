import { type CellObject, type ParsingOptions, read, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { checkpoint, type Job } from '../job';
import { checkSize, LIMITS } from '../limits';
import { errorText, Refusal } from '../problem';
import type { Files } from '../store';
import { findName } from '../tables/table';
import { SYSTEM_COLUMNS } from '../tables/written-body';
import { list, plural, quoted } from '../words';
import { readZip } from '../zip';
import type { Input } from './delimited';
import { locateTable } from './header';
import type { FileRecord } from './records';
import type { Reading } from './settings';
import { type Read, tabulate } from './tabulate';
import { cellReader } from './workbook-cells';

type Cells = (CellObject | undefined)[];

const OPTIONS: ParsingOptions = {
  dense: true,
  cellNF: true,
  cellText: false,
  cellHTML: false,
  sheetStubs: true,
  raw: true,
  UTC: true,
};
const HEAD_ROWS = 300;
const BATCH_ROWS = 5000;

/** SheetJS checks neither how far a workbook unpacks nor its checksums, and would read a damaged cell as it finds it. */
async function checkPackage({ name, bytes }: Input, job: Job): Promise<void> {
  const parts = [...(await readZip(bytes)).values()];
  checkSize(
    name,
    parts.reduce((sum, part) => sum + part.uncompressedSize, 0),
    LIMITS.workbookUnpackedBytes,
    'unpacks to',
  );
  for (const part of parts) await part.getData(new WritableStream(), { signal: job.signal });
}

async function open(input: Input, job: Job): Promise<WorkBook> {
  const { name, bytes } = input;
  const data = await bytes.read(0, bytes.size);
  try {
    if (data[0] === 0x50) await checkPackage(input, job);
    return read(data, OPTIONS);
  } catch (error) {
    job.signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const cause = /password|encrypt/i.test(errorText(error))
      ? 'is protected by a password. Save a copy without one'
      : 'is damaged, or is not an Excel workbook. Open it in Excel and save it again; unpack a zip archive first';
    throw new Refusal('file', `${name} ${cause}.`, { place: { file: name }, detail: errorText(error) });
  }
}

const rowsOf = (sheet: WorkSheet | undefined): (Cells | undefined)[] => sheet?.['!data'] ?? [];
const filledCount = (cells: Cells | undefined) =>
  cells?.filter((cell) => cell?.v !== undefined && cell.v !== '').length ?? 0;

/** The first visible sheet that holds a table, so not a cover sheet; failing that, the first that holds anything. */
function chooseSheet(name: string, book: WorkBook, wanted?: string): string {
  const names = book.SheetNames;
  if (wanted !== undefined) {
    const found = findName(names, wanted);
    if (found !== undefined) return found;
    throw new Refusal(
      'settings',
      `${name} has no sheet ${quoted(wanted)}. Its sheets are ${list(names.map(quoted))}.`,
      { place: { file: name } },
    );
  }
  const visible = names.filter((_, at) => !book.Workbook?.Sheets?.[at]?.Hidden);
  const withRows = (rows: number, cells: number) =>
    visible.find(
      (sheet) =>
        !book.Sheets[sheet] || rowsOf(book.Sheets[sheet]).filter((row) => filledCount(row) >= cells).length >= rows,
    );
  return withRows(2, 2) ?? withRows(2, 1) ?? withRows(1, 1) ?? names[0] ?? '';
}

/** Gives every row of a merged range its value. Across columns the value stays in the first, where it was typed. */
function fillMerges(sheet: WorkSheet): { line: number }[] {
  const rows = rowsOf(sheet);
  const merges = (sheet['!merges'] ?? []).filter(({ s, e }) => e.r > s.r && rows[s.r]?.[s.c]?.v !== undefined);
  for (const { s, e } of merges) {
    for (let r = s.r + 1; r <= Math.min(e.r, rows.length - 1); r++) {
      const row = rows[r];
      if (row && filledCount(row) > 0) row[s.c] = rows[s.r]?.[s.c];
    }
  }
  return merges.map(({ e }) => ({ line: e.r + 1 }));
}

export async function readWorkbook(files: Files, input: Input, settings: Reading, job: Job): Promise<Read> {
  const { name, bytes } = input;
  checkSize(name, bytes.size, LIMITS.workbookBytes);
  await checkpoint(job, `Opening ${name}`);
  const book = await open(input, job);
  const sheetName = chooseSheet(name, book, settings.sheet);
  const sheet = book.Sheets[sheetName];
  if (!sheet)
    throw new Refusal('file', `Sheet ${quoted(sheetName)} of ${name} is damaged. Open it in Excel and save it again.`, {
      place: { file: name },
    });

  const merges = fillMerges(sheet);
  const rows = rowsOf(sheet);
  const text = cellReader(book.Workbook?.WBProps?.date1904 === true);
  const hasContent = (cell: CellObject | undefined) => cell !== undefined && (cell.f !== undefined || cell.t !== 'z');
  const length = rows.findLastIndex((cells) => cells?.some(hasContent)) + 1;
  const width = rows.reduce((most, cells) => Math.max(most, (cells?.findLastIndex(hasContent) ?? -1) + 1), 0);
  const numberColumns = new Set<number>();
  const toRecord = (r: number): FileRecord => {
    const cells = new Array<string>(width);
    for (let c = 0; c < width; c++) {
      const cell = rows[r]?.[c];
      if (cell?.f !== undefined && (cell.t === 'z' || cell.v === undefined)) {
        const message = `${name}, row ${r + 1}, has a formula that was never calculated. Open the workbook in Excel and save it again.`;
        throw new Refusal('file', message, { place: { file: name, line: r + 1 } });
      }
      cells[c] = cell?.t === 'z' ? '' : text(cell);
      if (cell?.t === 'n' && !Number.isInteger(cell.v)) numberColumns.add(c);
    }
    return { line: r + 1, lineCount: 1, cells };
  };
  const between = (from: number, to: number) =>
    Array.from({ length: Math.min(to, length) - from }, (_, at) => toRecord(from + at));

  const firstFilled = Math.max(
    0,
    rows.findIndex((cells) => filledCount(cells) > 0),
  );
  const start = locateTable(
    name,
    between(firstFilled, Math.max(firstFilled, settings.headerLine ?? 0) + HEAD_ROWS),
    settings,
  );
  async function* records() {
    numberColumns.clear();
    for (let r = start.first.line - 1; r < length; r += BATCH_ROWS) {
      await checkpoint(job, `Reading ${name}`, r / length);
      yield between(r, r + BATCH_ROWS);
    }
  }

  const notes: string[] = [];
  const others = book.SheetNames.filter((other) => other !== sheetName && rowsOf(book.Sheets[other]).some(filledCount));
  if (others.length && settings.sheet === undefined)
    notes.push(`Sheet ${quoted(sheetName)} was read. The workbook also has ${list(others.map(quoted))}.`);
  const merged = merges.filter(({ line }) => line > start.first.line).length;
  if (merged)
    notes.push(
      `${plural(merged, 'merged cell covers', 'merged cells cover')} several rows; each of those rows was given the value.`,
    );
  const about = { kind: 'workbook', sheet: sheetName, sheets: book.SheetNames, notes } as const;
  const result = await tabulate(
    files,
    { name, start, records },
    { ...settings, footer: settings.footer ?? 'skip' },
    about,
  );
  for (const field of result.fields) if (numberColumns.has(field.column - SYSTEM_COLUMNS)) field.storedNumbers = true;
  return result;
}
