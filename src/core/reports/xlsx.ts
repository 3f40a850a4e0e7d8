import { WorkbookWriter } from '@cj-tech-master/excelts';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { FileId, Files } from '../base/store';
import { count, freeName, quoted } from '../base/words';
import { type Entry, headings, type Sheet } from '../findings/sheets';
import { type FactBlock, hasSeveralSets, type Report, sheetBatches } from './report';

/** Excel's limits. */
const [SHEET_ROWS, CELL_CHARACTERS, NAME_CHARACTERS] = [1_048_576, 32_767, 31];

const HEADING = {
  font: { bold: true, color: { argb: 'FFFFFFFF' } },
  fill: { type: 'pattern', pattern: 'solid', fgColor: { argb: 'FF2B3A67' } },
} as const;

/**
 * Outer white space, and what XML cannot hold as it is. The library keeps these in rich text, but not in plain strings.
 */
const DELICATE = /^\s|\s$|[^ -\ufffd]|_x[0-9a-f]{4}_/i;
/** The library drops these characters even in rich text, so they are written as XLSX escapes, such as `_x0001_`. */
const CONTROLS = /[^\t\n\r -\ufffd]/;

function cellValue(cell: Entry): Entry | { richText: { text: string }[] } {
  if (typeof cell !== 'string') return cell;
  if (cell.length > CELL_CHARACTERS) {
    throw new Refusal(
      'limit',
      `A cell that starts ${quoted(cell)} is longer than the ${count(CELL_CHARACTERS)} characters that Excel can hold. Use CSV, which keeps it whole.`,
    );
  }
  if (!CONTROLS.test(cell)) return DELICATE.test(cell) ? { richText: [{ text: cell }] } : cell;
  return cell.replace(/[^!-\ufffd]|_/g, (c) => `_x${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`);
}

/** Our own totals go in as numbers, so that they can be added up, unless Excel would round them. */
function asDecimal(cell: Entry | undefined): { value?: number; numFmt?: string } {
  if (typeof cell !== 'string' || cell.replace(/\D/g, '').length > 15) return {};
  return { value: Number(cell), numFmt: `#,##0${cell.replace(/^[^.]*/, '').replace(/\d/g, '0')}` };
}

/** Streams sheets into a file. Users' text goes in as strings, so nothing is run, rounded or turned into a date. */
class Book {
  private readonly writer;
  private readonly book;
  private readonly names = new Set<string>();

  constructor(
    files: Files,
    private readonly job: Job,
  ) {
    const writer = files.create();
    const stream = new WritableStream<Uint8Array>({ write: (chunk) => writer.write(chunk) });
    this.writer = writer;
    this.book = new WorkbookWriter({
      stream,
      useStyles: true,
      useSharedStrings: false,
      creator: 'Tieout',
      lastModifiedBy: 'Tieout',
      trueStreaming: true,
      zip: { zlib: { level: 1 } },
    });
  }

  addFacts(title: string, blocks: FactBlock[]): void {
    const sheet = this.book.addWorksheet('Summary', { views: [{ showGridLines: false }] });
    sheet.columns = [{ width: 26 }, { width: 110 }];
    this.names.add('summary');
    sheet.addRow([cellValue(title)]).font = { bold: true, size: 15 };
    for (const block of blocks) {
      sheet.addRow([]);
      sheet
        .addRow([cellValue(block.title), ''])
        .eachCell({ includeEmpty: true }, (cell) => Object.assign(cell, HEADING));
      for (const fact of block.facts)
        sheet.addRow(fact.map(cellValue)).alignment = { wrapText: true, vertical: 'top', horizontal: 'left' };
    }
    sheet.commit();
  }

  /** Rows past a sheet's end continue on further sheets. */
  async addRows(title: string, rows: Sheet): Promise<void> {
    const head = headings(rows);
    const sample = [head, ...(await rows.read(0, Math.min(50, rows.length)))];
    const widths = head.map((_, c) => ({
      width: Math.min(50, 4 + Math.max(...sample.map((row) => String(row[c] ?? '').length))),
    }));
    for (let from = 0; from === 0 || from < rows.length; from += SHEET_ROWS - 1) {
      const to = Math.min(rows.length, from + SHEET_ROWS - 1);
      const autoFilter = { from: { row: 1, col: 1 }, to: { row: to - from + 1, col: head.length } };
      const sheet = this.book.addWorksheet(this.sheetName(title), {
        views: [{ state: 'frozen', ySplit: 1 }],
        autoFilter,
      });
      sheet.columns = widths;
      sheet.addRow(head.map(cellValue)).eachCell((cell) => Object.assign(cell, HEADING));
      for await (const batch of sheetBatches(rows, this.job, from, to))
        for (const cells of batch) {
          const row = sheet.addRow(cells.map(cellValue));
          for (const c of rows.decimals ?? []) Object.assign(row.getCell(c + 1), asDecimal(cells[c]));
          row.commit();
        }
      sheet.commit();
    }
  }

  async close(): Promise<FileId> {
    await this.book.commit();
    return this.writer.close();
  }

  private sheetName(title: string): string {
    const safe = [...title.replace(/[\\/?*[\]:'\p{Cc}]/gu, ' ')]
      .reduce((name, c) => (name.length + c.length > NAME_CHARACTERS - 3 ? name : name + c), '')
      .trim();
    const name = freeName(
      safe || 'Rows',
      (candidate) => this.names.has(candidate.toLowerCase()) || candidate.toLowerCase() === 'history',
    );
    this.names.add(name.toLowerCase());
    return name;
  }
}

export async function xlsxReport(
  files: Files,
  { title, summary, sections }: Pick<Report, 'title' | 'summary' | 'sections'>,
  job: Job,
): Promise<FileId> {
  const book = new Book(files, job);
  book.addFacts(title, summary);
  for (const { operation, found, rows, keys, nearDuplicates } of sections) {
    const suffix = hasSeveralSets(operation) ? ` ${found.source ?? found.dataset}` : '';
    const [rowsTitle, keysTitle] = found.workbookSheets.map((name) => `${operation.index + 1} ${name}${suffix}`);
    if (rows.length > 0) await book.addRows(rowsTitle as string, rows);
    if (rows.length > 0 && keysTitle) await book.addRows(keysTitle, keys());
    if (nearDuplicates) await book.addRows(`${operation.index + 1} Near duplicates`, nearDuplicates);
  }
  return book.close();
}

export async function xlsxSheets(files: Files, sheets: [title: string, sheet: Sheet][], job: Job): Promise<FileId> {
  const book = new Book(files, job);
  for (const [title, sheet] of sheets) await book.addRows(title, sheet);
  return book.close();
}
