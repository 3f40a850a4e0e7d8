// A sheet's rows as XML. The library makes several objects for every cell, which takes several times as long, and it
// drops outer spaces and control characters.
import { Refusal } from '../base/problem';
import { count, quoted } from '../base/words';
import type { Entry } from '../findings/sheets';

/** Excel's limit. */
const CELL_CHARACTERS = 32_767;

/** What XML cannot hold as it is, and text that looks like the escape which XLSX has for that, such as `_x001B_`. */
const SPECIAL = /[<>&]|[^\t\n -\ufffd]|_(?=x[\da-f]{4}_)/gi;
/** Text with none of those, and no outer space or line break. */
const IS_PLAIN = /^(?! )[ -%'-;=?-^`-\ufffd]*(?<! )$/;
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
const escaped = (character: string) =>
  ENTITIES[character] ?? `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;

function textXml(text: string): string {
  if (text.length > CELL_CHARACTERS) {
    throw new Refusal(
      'limit',
      `A cell that starts ${quoted(text)} is longer than the ${count(CELL_CHARACTERS)} characters that Excel can hold. Use CSV, which keeps it whole.`,
    );
  }
  return IS_PLAIN.test(text)
    ? `<is><t>${text}</t></is>`
    : `<is><t xml:space="preserve">${text.replace(SPECIAL, escaped)}</t></is>`;
}

/** A cell with the number of one of the workbook's styles. */
export interface Styled {
  value: Entry;
  style: number;
}

const columnName = (column: number): string =>
  (column < 26 ? '' : columnName(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

/** Text goes in as a string, so nothing in it is run, rounded or turned into a date. Rows count from 1. */
export function rowXml(row: number, cells: (Entry | Styled)[]): string {
  let xml = `<row r="${row}">`;
  for (let column = 0; column < cells.length; column++) {
    const cell = cells[column] as Entry | Styled;
    if (cell === null) continue;
    const value = typeof cell === 'object' ? cell.value : cell;
    // A cell need give its place only after a gap. Without the others, the file packs twice as fast.
    const place = cells[column - 1] === null ? ` r="${columnName(column)}${row}"` : '';
    xml += `<c${place}${typeof cell === 'object' ? ` s="${cell.style}"` : ''}`;
    if (value === null) xml += '/>';
    else xml += typeof value === 'number' ? `><v>${value}</v></c>` : ` t="inlineStr">${textXml(value)}</c>`;
  }
  return `${xml}</row>`;
}
