// Opens a workbook of any kind. XLSX is streamed, and SheetJS reads the older and rarer kinds whole.
import { type ParsingOptions, read, set_cptable, type WorkBook } from '@e965/xlsx';
import type { Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { errorText, Refusal } from '../base/problem';
import { readZip } from '../base/zip';
import type { Input } from './delimited';
import { encodingOf } from './encoding';
import { type Book, SheetCells } from './excel/book';
import { cellReader } from './excel/cell-text';
import { XlsxPackage } from './excel/xlsx';
import { notATable } from './not-a-table';
import { documentIn } from './zipped';

const OPTIONS: ParsingOptions = {
  dense: true,
  cellNF: true,
  cellText: false,
  cellHTML: false,
  sheetStubs: true,
  raw: true,
  UTC: true,
};

/** SheetJS cuts these to 16 bits. */
const WIDE_REFERENCE = /&#(?:x[\da-f]{5,6}|\d{5,7});/gi;

const mended = (xml: string) =>
  xml.replace(WIDE_REFERENCE, (reference) => String.fromCodePoint(Number(`0${reference.slice(2, -1)}`)));

function bookOf({ SheetNames, Sheets, Workbook }: WorkBook): Book {
  const sheets = SheetNames.map((name, at) => {
    const [sheet, cells] = [Sheets[name], new SheetCells(cellReader(Workbook?.WBProps?.date1904 === true))];
    for (const [row, own = []] of (sheet?.['!data'] ?? []).entries())
      for (const [column, cell] of own.entries()) if (cell) cells.add(row, column, cell);
    for (const merge of sheet?.['!merges'] ?? []) cells.merges.push(merge);
    return { name, isHidden: !!Workbook?.Sheets?.[at]?.Hidden, cells: sheet && cells };
  });
  return { sheets, asksToCalculate: false };
}

async function openPackage({ name, bytes }: Input, job: Job): Promise<Book> {
  const parts = await readZip(bytes);
  const kind = documentIn(parts);
  if (kind !== 'a workbook') throw notATable(name, kind ?? 'a zip inside another file');
  const size = [...parts.values()].reduce((sum, part) => sum + part.uncompressedSize, 0);
  checkSize(name, size, LIMITS.workbookUnpackedBytes, 'unpacks to');
  const streamed = await new XlsxPackage(name, parts, job).read();
  if (streamed) return streamed;
  // SheetJS ignores checksums, and would read a damaged cell as it finds it.
  for (const part of parts.values()) await part.getData(new WritableStream(), { signal: job.signal });
  return bookOf(read(await bytes.read(0, bytes.size), OPTIONS));
}

/** A web page's table or Excel's XML, which ERP systems save as `.xls`. */
async function openMarkup({ name, bytes }: Input, data: Uint8Array, job: Job): Promise<WorkBook> {
  const declared = /(?:charset|encoding)=["']?((?:windows|iso|cp)[-\w]+)/i.exec(
    String.fromCharCode(...data.subarray(0, 2000)),
  )?.[1];
  // Unless it streams, Node 20 decodes Windows-1252 as Latin-1.
  const decoder = new TextDecoder((await encodingOf(name, bytes, declared)).encoding);
  const text = decoder.decode(data, { stream: true }).trimStart();
  job.signal.throwIfAborted();
  if (
    text.slice(0, 4000).includes('urn:schemas-microsoft-com:office:spreadsheet') &&
    !/<table[^>]*>\s*<(?:tr|col[\s>g]|t[hb])/i.test(text)
  )
    return read(mended(text), { ...OPTIONS, type: 'string' });
  if (!/<td[\s>]/i.test(text) || /<input[^>]*type=["']?password/i.test(text))
    throw notATable(
      name,
      /<html|<!doctype html/i.test(text) ? 'a web page, perhaps one to log in on' : 'an XML document',
    );
  // The library knows only the entities that HTML cannot do without.
  const { decodeHTMLStrict } = await import('entities/decode');
  const decoded = text.slice(text.search(/<table/i)).replace(/&#?\w+;/g, (entity) => {
    const character = decodeHTMLStrict(entity);
    return { '<': '&lt;', '>': '&gt;', '&': '&amp;', '\u00a0': '&nbsp;' }[character] ?? character;
  });
  return read(`<html>${decoded}`, { ...OPTIONS, type: 'string' });
}

export async function openWorkbook(input: Input, job: Job): Promise<Book> {
  const { name, bytes } = input;
  try {
    const [first] = await bytes.read(0, 1);
    if (first === 0x50) return await openPackage(input, job);
    const data = await bytes.read(0, bytes.size);
    if (first !== 0xd0) return bookOf(await openMarkup(input, data, job));
    if (/\.(?:doc|ppt|msg)$/i.test(name)) throw notATable(name, 'a Word, PowerPoint or Outlook file');
    // Excel 95 wrote its text in code pages.
    set_cptable(await import('@e965/xlsx/dist/cpexcel.full.mjs'));
    return bookOf(read(data, OPTIONS));
  } catch (error) {
    job.signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const cause = /password|encrypt/i.test(errorText(error))
      ? 'is protected by a password. Save a copy without one'
      : /\.zip$/i.test(name)
        ? 'is damaged or cut short, and cannot be unpacked'
        : 'is damaged, or is not an Excel workbook. Open it in Excel and save it again';
    throw new Refusal('file', `${name} ${cause}.`, { place: { file: name }, detail: errorText(error) });
  }
}
