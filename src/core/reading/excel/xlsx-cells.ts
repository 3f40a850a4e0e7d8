// The cells and strings in the XML of an XLSX workbook.
import { type CellObject, utils } from '@e965/xlsx';
import type { SheetCells } from './book';

export type Attributes = Record<string, string | undefined>;

/** Tags come without their namespace prefix. `close` gets the text since the last tag that opened. */
export interface Visitor {
  open?(tag: string, attributes: Attributes): void;
  close?(tag: string, text: string): void;
  /** Sees each chunk of XML first, and hands the parser what it does not take itself. */
  skim?(xml: string, parse: (xml: string) => void): void;
}

const LAST_ROW = 1 << 24;

export const isTrue = (value?: string): boolean => value === '1' || value === 'true';

/** XLSX spells a control character as `_x001B_`. */
export function unescaped(text: string): string {
  if (!/[_\r]/.test(text)) return text;
  return text
    .replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replaceAll('\r\n', '\n');
}

/** Collects the text of a string that may be in several runs. A Japanese reading aid, `rPh`, is not part of it. */
export class Runs {
  private text = '';
  private isAid = false;

  open(tag: string): void {
    if (tag === 'rPh') this.isAid = true;
  }

  close(tag: string, text: string): void {
    if (tag === 't' && !this.isAid) this.text += text;
    else if (tag === 'rPh') this.isAid = false;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return unescaped(text);
  }
}

/** A cell's value by its type, the attribute `t`. */
function typedValue(
  type: string | undefined,
  value: string | undefined,
  strings: string[],
): Pick<CellObject, 't' | 'v'> {
  if (value !== undefined && (type === 'str' || type === 'inlineStr')) return { t: 's', v: value };
  if (!value?.trim()) return { t: 'z' };
  if (type === 'b') return { t: 'b', v: isTrue(value) };
  if (type === 'd')
    return {
      t: 's',
      v: value
        .replace(/(?:T00:00:00)?(?:\.0+)?Z?$/, '')
        .replace('T', ' ')
        .trim(),
    };
  if (type === 'e') return { t: 's', v: value };
  const number = Number(value);
  if (type !== 's') return Number.isFinite(number) ? { t: 'n', v: number } : { t: 's', v: value };
  const shared = strings[number];
  if (shared === undefined) throw new Error(`There is no shared string ${value}.`);
  return { t: 's', v: shared };
}

/** A cell as nearly every program writes one. Taking these by a pattern is three times as fast as parsing them. */
const USUAL_CELL =
  /<c r="([A-Z]+\d+)"(?: s="(\d+)")?(?: t="(\w+)")?>(?:<v>([^<&]*)<\/v>|<is><t(?: xml:space="preserve")?>([^<&]*)<\/t><\/is>)<\/c>/g;

/** Fills `cells` from a sheet's XML. `formats` has the number format of each style. */
export function sheetVisitor(cells: SheetCells, strings: string[], formats: (string | undefined)[]): Visitor {
  const runs = new Runs();
  let [row, column] = [-1, -1];
  let [cell, value, formula]: [Attributes, string?, string?] = [{}];
  let [maySkim, lastCharacter] = [true, ''];

  function add(place?: string, style?: string, type?: string, text?: string, f?: string): void {
    // A row or cell that does not give its place follows the one before.
    if (place) ({ r: row, c: column } = utils.decode_cell(place));
    else column++;
    if (!(row >= 0 && row < LAST_ROW && column >= 0)) throw new Error(`There is no cell ${place}.`);
    const { t, v } = typedValue(type, type === 'str' && text ? unescaped(text) : text, strings);
    cells.add(row, column, { t, v, f, z: formats[Number(style ?? 0)] });
  }

  return {
    open(tag, attributes) {
      if (tag === 'c') [cell, value, formula] = [attributes, undefined, undefined];
      else if (tag === 'row') [row, column] = [attributes.r ? Number(attributes.r) - 1 : row + 1, -1];
      else if (tag === 'mergeCell') cells.merges.push(utils.decode_range(attributes.ref ?? ''));
      else runs.open(tag);
    },
    close(tag, text) {
      if (tag === 'v') value = text;
      else if (tag === 'c') add(cell.r, cell.s, cell.t, value, formula);
      else if (tag === 'f') formula = text;
      else if (tag === 'is') value = runs.take();
      else runs.close(tag, text);
    },
    skim(xml, parse) {
      // In a comment or a CDATA section, what looks like a cell is only text.
      maySkim &&= !xml.includes('<!') && lastCharacter + xml[0] !== '<!';
      lastCharacter = xml.at(-1) ?? lastCharacter;
      let done = 0;
      for (const found of maySkim ? xml.matchAll(USUAL_CELL) : []) {
        if (found.index > done) parse(xml.slice(done, found.index));
        add(found[1], found[2], found[3], found[4] ?? unescaped(found[5] as string));
        done = found.index + found[0].length;
      }
      parse(xml.slice(done));
    },
  };
}
