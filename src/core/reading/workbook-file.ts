// Opens a workbook of any kind with SheetJS, mending first what that library would misread.
import { type ParsingOptions, read, set_cptable, type WorkBook } from '@e965/xlsx';
import type { Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { errorText, Refusal } from '../base/problem';
import { type Files, readWhole, writeWhole } from '../base/store';
import { readZip, writeZip } from '../base/zip';
import type { Input } from './delimited';
import { encodingOf } from './encoding';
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

/** The library cuts these to 16 bits, and has no format for the East Asian dates that Excel has built in. */
const WIDE_REFERENCE = /&#(?:x[\da-f]{5,6}|\d{5,7});/gi;
const EAST_ASIAN_DATE = /(<(?:\w+:)?xf [^>]*numFmtId=")(?:2[7-9]|3[0-6]|5[0-8])"/g;

const mended = (xml: string) =>
  xml
    .replace(WIDE_REFERENCE, (reference) => String.fromCodePoint(Number(`0${reference.slice(2, -1)}`)))
    .replace(EAST_ASIAN_DATE, (found, start) => `${start}${/3[23]"$/.test(found) ? 21 : 22}"`);

/** SheetJS checks neither how far a workbook unpacks nor its checksums, and would read a damaged cell as it finds it. */
async function checkedPackage(files: Files, { name, file, bytes }: Input, job: Job): Promise<Uint8Array> {
  const parts = await readZip(bytes);
  const kind = documentIn(parts);
  if (kind !== 'a workbook') throw notATable(name, kind ?? 'a zip inside another file');
  const size = [...parts.values()].reduce((sum, part) => sum + part.uncompressedSize, 0);
  checkSize(name, size, LIMITS.workbookUnpackedBytes, 'unpacks to');
  const faulty = new Set<string>();
  for (const [path, part] of parts) {
    let [decoder, before] = [new TextDecoder(), ''];
    const write = (chunk: Uint8Array) => {
      const text = before + decoder.decode(chunk, { stream: true });
      if (path.endsWith('.xml') && (text.includes('&#') || path.includes('styles')) && mended(text) !== text)
        faulty.add(path);
      before = text.slice(-200);
    };
    await part.getData(new WritableStream({ write }), { signal: job.signal });
  }
  if (faulty.size === 0) return readWhole(files, file);
  const entries = [];
  for (const [path, part] of parts) {
    const content = new Uint8Array(await part.arrayBuffer());
    const own = faulty.has(path) ? mended(new TextDecoder().decode(content)) : content;
    entries.push({ name: path, file: await writeWhole(files, own) });
  }
  return readWhole(files, await writeZip(files, entries, job));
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

export async function openWorkbook(files: Files, input: Input, job: Job): Promise<WorkBook> {
  const { name, bytes } = input;
  try {
    const [first] = await bytes.read(0, 1);
    if (first === 0x50) return read(await checkedPackage(files, input, job), OPTIONS);
    const data = await bytes.read(0, bytes.size);
    if (first !== 0xd0) return await openMarkup(input, data, job);
    if (/\.(?:doc|ppt|msg)$/i.test(name)) throw notATable(name, 'a Word, PowerPoint or Outlook file');
    // Excel 95 wrote its text in code pages.
    set_cptable(await import('@e965/xlsx/dist/cpexcel.full.mjs'));
    return read(data, OPTIONS);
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
