import { type Style, WorkbookWriter } from '@cj-tech-master/excelts';
import type { Job } from '../base/job';
import type { FileId, Files } from '../base/store';
import { freeName } from '../base/words';
import { type Entry, headings, type Sheet } from '../findings/sheets';
import { type FactBlock, hasSeveralSets, type Report, sheetBatches } from './report';
import { rowXml, type Styled } from './xlsx-rows';

/** Excel's limits. */
const [SHEET_ROWS, NAME_CHARACTERS] = [1_048_576, 31];

/** The XML of more rows at once would outlive the cheap kind of garbage collection. */
const WRITTEN_ROWS = 200;

const HEADING = {
  font: { bold: true, color: { argb: 'FFFFFFFF' } },
  fill: { type: 'pattern', pattern: 'solid', fgColor: { argb: 'FF2B3A67' } },
} as const;

const TITLE = { font: { bold: true, size: 15 } };
const FACT = { alignment: { wrapText: true, vertical: 'top', horizontal: 'left' } } as const;

/** Streams sheets into a file. */
class Book {
  private readonly writer;
  private readonly book;
  private readonly names = new Set<string>();
  private readonly decimalStyles: number[] = [];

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
    const sheet = this.startSheet('Summary', [26, 110], { views: [{ showGridLines: false }] });
    const rows = blocks.flatMap((block) => [
      [],
      this.styled([block.title, null], HEADING),
      ...block.facts.map((fact) => this.styled(fact, FACT)),
    ]);
    sheet.stream.write([this.styled([title], TITLE), ...rows].map((cells, at) => rowXml(at + 1, cells)).join(''));
    sheet.commit();
  }

  /** Rows past a sheet's end continue on further sheets. */
  async addRows(title: string, rows: Sheet): Promise<void> {
    const head = headings(rows);
    const sample = [head, ...(await rows.read(0, Math.min(50, rows.length)))];
    const widths = head.map((_, c) => Math.min(50, 4 + Math.max(...sample.map((row) => String(row[c] ?? '').length))));
    for (let from = 0; from === 0 || from < rows.length; from += SHEET_ROWS - 1) {
      const to = Math.min(rows.length, from + SHEET_ROWS - 1);
      const autoFilter = { from: { row: 1, col: 1 }, to: { row: to - from + 1, col: head.length } };
      const sheet = this.startSheet(title, widths, { views: [{ state: 'frozen', ySplit: 1 }], autoFilter });
      let row = 1;
      sheet.stream.write(rowXml(row, this.styled(head, HEADING)));
      for await (const batch of sheetBatches(rows, this.job, from, to))
        for (let at = 0; at < batch.length; at += WRITTEN_ROWS) {
          const some = batch.slice(at, at + WRITTEN_ROWS);
          sheet.stream.write(some.map((cells) => rowXml(++row, this.withDecimals(cells, rows.decimals))).join(''));
        }
      sheet.commit();
    }
  }

  async close(): Promise<FileId> {
    await this.book.commit();
    return this.writer.close();
  }

  /** A sheet whose stream is ready for the XML of its rows. */
  private startSheet(title: string, widths: number[], options: Parameters<WorkbookWriter['addWorksheet']>[1]) {
    const sheet = this.book.addWorksheet(this.sheetName(title), options);
    sheet.columns = widths.map((width) => ({ width }));
    // Committing a row writes all that comes before the rows. An empty one writes nothing else.
    sheet.addRow([]).commit();
    return sheet;
  }

  private styled(cells: Entry[], look: Partial<Style>): Styled[] {
    const style = this.book.styles.addStyleModel(look);
    return cells.map((value) => ({ value, style }));
  }

  /** Our own totals go in as numbers, so that they can be added up, unless Excel would round them. */
  private withDecimals(cells: Entry[], decimals: number[] = []): (Entry | Styled)[] {
    if (decimals.length === 0) return cells;
    return cells.map((cell, column) => {
      if (!decimals.includes(column) || typeof cell !== 'string' || cell.replace(/\D/g, '').length > 15) return cell;
      const fraction = cell.replace(/^[^.]*/, '').replace(/\d/g, '0');
      this.decimalStyles[fraction.length] ??= this.book.styles.addStyleModel({ numFmt: `#,##0${fraction}` });
      return { value: Number(cell), style: this.decimalStyles[fraction.length] as number };
    });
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
