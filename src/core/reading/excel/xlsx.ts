// Streams the parts of an XLSX workbook through an XML parser. The libraries that stream whole rows drop number formats,
// merged cells and formulas, without which a padded code or a formula that was never calculated would be misread.
import { SSF } from '@e965/xlsx';
import type { FileEntry } from '@zip.js/zip.js/lib/zip-core-native.js';
import { Parser } from 'htmlparser2';
import { checkpoint, type Job } from '../../base/job';
import { type Book, SheetCells } from './book';
import { cellReader } from './cell-text';
import { type Attributes, isTrue, Runs, sheetVisitor, unescaped, type Visitor } from './xlsx-cells';

/** Excel has these formats built in for East Asian dates and times, and SheetJS's table lacks them. */
const isEastAsianDate = (id: number) => (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
const builtInFormat = (id: number): string | undefined =>
  SSF.get_table()[isEastAsianDate(id) ? (id === 32 || id === 33 ? 21 : 22) : id];

const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1);

export class XlsxPackage {
  private readonly parts: Map<string, FileEntry>;
  private readonly size: number;
  private done = 0;

  constructor(
    private readonly name: string,
    entries: Map<string, FileEntry>,
    private readonly job: Job,
  ) {
    this.parts = new Map([...entries].map(([path, entry]) => [resolved(path, ''), entry]));
    this.size = [...entries.values()].reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  }

  /** Nothing if the workbook is of another kind, such as XLSB or ODS. */
  async read(): Promise<Book | undefined> {
    const main = (await this.linksOf('')).find(({ type }) => type === 'officeDocument')?.path;
    if (!main?.endsWith('.xml')) return undefined;
    const links = await this.linksOf(main);
    const pathOf = (wanted: string) => links.find(({ type }) => type === wanted)?.path;
    const listed: Attributes[] = [];
    let [date1904, asksToCalculate] = [false, false];
    await this.visit(main, {
      open(tag, attributes) {
        if (tag === 'sheet') listed.push(attributes);
        else if (tag === 'workbookPr') date1904 ||= isTrue(attributes.date1904);
        else if (tag === 'calcPr') asksToCalculate = isTrue(attributes.fullCalcOnLoad);
      },
    });
    const [strings, formats] = [await this.strings(pathOf('sharedStrings')), await this.formats(pathOf('styles'))];
    const sheets = [];
    for (const { name = '', state = 'visible', ...rest } of listed) {
      const id = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
      const [path, cells] = [links.find((link) => link.id === id)?.path, new SheetCells(cellReader(date1904))];
      const isThere = await this.visit(path, sheetVisitor(cells, strings, formats));
      sheets.push({ name: unescaped(name), isHidden: state !== 'visible', cells: isThere ? cells : undefined });
    }
    return { sheets, asksToCalculate };
  }

  /** The parts that a part refers to. The package itself is the part `''`. */
  private async linksOf(part: string) {
    const links: { id?: string; type?: string; path: string }[] = [];
    await this.visit(part.replace(/[^/]*$/, '_rels/$&.rels'), {
      open(tag, { Id: id, Type = '', Target = '' }) {
        if (tag === 'Relationship') links.push({ id, type: Type.split('/').at(-1), path: resolved(Target, part) });
      },
    });
    return links;
  }

  private async strings(path: string | undefined): Promise<string[]> {
    const [strings, runs] = [[] as string[], new Runs()];
    await this.visit(path, {
      open: (tag) => runs.open(tag),
      close: (tag, text) => (tag === 'si' ? strings.push(runs.take()) : runs.close(tag, text)),
    });
    return strings;
  }

  /** The number format of each style. */
  private async formats(path: string | undefined): Promise<(string | undefined)[]> {
    const [own, ids] = [new Map<number, string | undefined>(), [] as number[]];
    let [list, isChoice] = ['', false];
    await this.visit(path, {
      open(tag, { numFmtId = '0', formatCode }) {
        if (/^(?:numFmts|cellStyleXfs|cellXfs|dxfs)$/.test(tag)) list = tag;
        else if (tag === 'numFmt' && list === 'numFmts') own.set(Number(numFmtId), formatCode);
        else if (tag === 'xf' && list === 'cellXfs' && !isChoice) ids.push(Number(numFmtId));
        // A style may be given twice: as a `Choice` for one program, and a `Fallback` for all others.
        else if (tag === 'Choice') isChoice = true;
      },
      close(tag) {
        if (tag === 'Choice') isChoice = false;
      },
    });
    return ids.map((id) => own.get(id) ?? builtInFormat(id));
  }

  /** Says whether the part exists. Throws if it fails its checksum or leaves a tag open. */
  private async visit(
    path: string | undefined,
    { open, close, skim = (xml, parse) => parse(xml) }: Visitor,
  ): Promise<boolean> {
    const part = this.parts.get(path ?? '');
    if (!part) return false;
    let text = '';
    const parser = new Parser(
      {
        onopentag(tag, attributes) {
          text = '';
          open?.(withoutPrefix(tag), attributes);
        },
        ontext(more) {
          text += more;
        },
        onclosetag: (tag) => close?.(withoutPrefix(tag), text),
      },
      { xmlMode: true },
    );
    const decoder = new TextDecoder('utf-8', { fatal: true });
    const write = (chunk: Uint8Array) => {
      skim(decoder.decode(chunk, { stream: true }), (xml) => parser.write(xml));
      this.done += chunk.length;
      return checkpoint(this.job, `Opening ${this.name}`, this.done / this.size);
    };
    await part.getData(new WritableStream({ write }), { signal: this.job.signal });
    // Whatever the parser closes now was cut short.
    close = (tag) => {
      throw new Error(`${path} ends inside <${tag}>.`);
    };
    parser.end();
    return true;
  }
}

/** A part's path, given relative to another part. Paths ignore letter case, and some programs write backslashes. */
const resolved = (path: string, from: string) =>
  new URL(path.replaceAll('\\', '/'), `file:///${from}`).pathname.slice(1).toLowerCase();
