// Which of a workbook's sheets are read.

import { checkpoint, type Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { findName, freeName, list, looseName, quoted } from '../base/words';
import { stackTables } from '../tables/stack';
import type { Table } from '../tables/table';
import type { Input } from './delimited';
import { type Book, type BookSheet, filledCount } from './excel/book';
import { type ContentInfo, type LineCounts, noLines } from './file-info';
import { isFilled } from './lines/records';
import type { ReadOptions } from './settings';
import { Sheet } from './sheet';
import type { Read } from './tabulate';
import { openWorkbook } from './workbook-file';

/** The visible sheets with this many rows of this many cells. One that could not be parsed may have them. */
const sheetsWith = (book: Book, rows: number, cells: number) =>
  book.sheets.filter((sheet) => {
    let found = 0;
    return !sheet.isHidden && (sheet.cells?.rows.some((row) => filledCount(row) >= cells && ++found >= rows) ?? true);
  });

const sheetNames = ({ sheets }: Book) => sheets.map(({ name }) => name);

/** The first visible sheet that holds a table, so not a cover sheet; failing that, the first that holds anything. */
function chooseSheet(file: string, book: Book, wanted?: string): BookSheet {
  const names = sheetNames(book);
  if (wanted === undefined) {
    const [first] = [...sheetsWith(book, 2, 2), ...sheetsWith(book, 2, 1), ...sheetsWith(book, 1, 1), ...book.sheets];
    return first ?? { name: '', isHidden: false };
  }
  const found = book.sheets.find(({ name }) => name === findName(names, wanted));
  if (found) return found;
  const message = `${file} has no sheet ${quoted(wanted)}. Its sheets are ${list(names.map(quoted))}.`;
  throw new Refusal('settings', message, { place: { file } });
}

/** Several sheets' rows as one table, which gains the field `Sheet`. */
async function joinSheets(files: Files, file: string, parts: Read[], job: Job): Promise<Read> {
  const [first] = parts as [Read];
  const all = parts
    .flatMap(({ fields }) => fields)
    .filter(({ name }, at, own) => own.findIndex((other) => looseName(other.name) === looseName(name)) === at);
  const fields = all.map(({ name }) => ({
    name,
    storedNumbers:
      parts.some((part) => part.fields.some((field) => field.name === name && field.storedNumbers)) || undefined,
  }));
  const layers = parts.map(({ body, fields: own, info: { sheet = '' } }) => {
    const table: Table = {
      bodies: [body],
      fields: own,
      rowCount: body.rowCount,
      origins: [`${file}, ${sheet}`],
      separator: ',',
    };
    const places = all.map(({ name }) => own.findIndex((field) => looseName(field.name) === looseName(name)));
    return { table, columns: [...places.map((column) => ({ column })), { text: sheet }] };
  });
  const sheetField = {
    name: freeName('Sheet', (name) => all.some((field) => looseName(field.name) === looseName(name))),
    declared: 'text' as const,
  };
  const table = await stackTables(files, [...fields, sheetField], layers, job);

  const lines = noLines();
  for (const { info } of parts)
    for (const kind of Object.keys(lines) as (keyof LineCounts)[]) lines[kind] += info.lines[kind];
  const ofEach = (own: (info: ContentInfo) => string[] | undefined) =>
    parts.flatMap(({ info }) => own(info)?.map((text) => `Sheet ${quoted(info.sheet ?? '')}: ${text}`) ?? []);
  const differences = ofEach((info) => info.differences);
  const doubts = parts.flatMap(
    ({ info }) =>
      info.doubts?.map((each) => ({ ...each, text: `Sheet ${quoted(info.sheet ?? '')}: ${each.text}` })) ?? [],
  );
  const info = {
    ...first.info,
    lines,
    differences: differences.length > 0 || parts.every((part) => part.info.differences) ? differences : undefined,
    proviso: parts.find((part) => part.info.proviso)?.info.proviso,
    doubts: doubts.length ? doubts : undefined,
    notes: [
      `The sheets ${list(
        parts.map((part) => quoted(part.info.sheet ?? '')),
        12,
      )} were joined.`,
      ...ofEach(({ notes }) => notes),
    ],
  };
  return { body: table.bodies[0], fields: table.fields, origins: table.origins, info };
}

async function readSheets(files: Files, input: Input, book: Book, settings: ReadOptions, job: Job): Promise<Read> {
  const chosen = new Sheet(input, book, chooseSheet(input.name, book, settings.sheet));
  const read = await chosen.read(files, settings, job);
  const headersOf = (sheet: Sheet) => {
    try {
      return sheet.start(settings).names.filter(isFilled).map(looseName);
    } catch {
      return [];
    }
  };
  const own = headersOf(chosen);
  const others = sheetsWith(book, 2, 1).flatMap((sheet) =>
    sheet.name === chosen.name || !sheet.cells ? [] : new Sheet(input, book, sheet),
  );
  // A sheet with one field more or less is still another month or company of the same table.
  const alike = others.filter((sheet) => {
    const headers = headersOf(sheet);
    return own.filter((name) => headers.includes(name)).length >= Math.max(own.length, headers.length) * 0.8;
  });
  const rest = others.flatMap((sheet) => (alike.includes(sheet) ? [] : sheet.name));
  read.info.otherTables = [...(settings.joinSheets ? [] : alike.map(({ name }) => name)), ...rest];
  if (rest.length > 0 && settings.sheet === undefined)
    read.info.notes.unshift(`Sheet ${quoted(chosen.name)} was read. The workbook also has ${list(rest.map(quoted))}.`);
  if (settings.joinSheets && !input.everyLine) {
    const parts = [read];
    for (const sheet of alike) parts.push(await sheet.read(files, settings, job));
    return joinSheets(files, input.name, parts, job);
  }
  if (alike.length > 0 && settings.joinSheets === undefined && settings.sheet === undefined) {
    const choices = [
      { label: `Read only ${quoted(chosen.name)}`, read: { joinSheets: false } },
      { label: `Join ${alike.length + 1} sheets`, read: { joinSheets: true } },
    ];
    const text = `Only sheet ${quoted(chosen.name)} was read, but ${list(alike.map(({ name }) => quoted(name)))} ${alike.length > 1 ? 'have' : 'has'} the same fields.`;
    read.info.doubts = [{ text, choices }, ...(read.info.doubts ?? [])];
  }
  return read;
}

export async function readWorkbook(files: Files, input: Input, settings: ReadOptions, job: Job): Promise<Read> {
  checkSize(input.name, input.bytes.size, LIMITS.workbookBytes);
  await checkpoint(job, `Opening ${input.name}`);
  const book = await openWorkbook(input, job);
  return readSheets(files, input, book, settings, job).catch((error) => {
    // Whatever is wrong with one sheet, another may be the one that was meant.
    if (error instanceof Refusal) error.problem.sheets = sheetNames(book);
    throw error;
  });
}
