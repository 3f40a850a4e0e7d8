import type { Page } from '../../core/api/backend';
import type { Entry } from '../../core/reports/findings';
import { count } from '../../core/words';

/** Outer and doubled spaces, and every character that draws nothing or passes for a space. A joiner inside an emoji is left alone. */
const UNSEEN = /(^ +| +$| {2,}|(?!(?<=\p{Extended_Pictographic}|\ufe0f)\u200d)[\p{Cc}\p{Cf}]|(?! )\p{Z})/u;
const NAMES: Record<string, string> = { '\t': '→', '\n': '↵', '\r': 'CR', '\u00a0': 'NBSP' };
const SHOWN_CHARACTERS = 300;

const sign = (text: string) =>
  text.startsWith(' ')
    ? '·'.repeat(text.length)
    : (NAMES[text] ?? `U+${(text.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0')}`);

/** A cell with nothing hidden. */
export function CellText({ cell, ours }: { cell: Entry | undefined; ours?: boolean }) {
  if (cell === undefined || (ours && cell === null)) return null;
  if (typeof cell === 'number') return count(cell);
  if (!cell) return <span className="null">{cell === null ? 'NULL' : 'empty text'}</span>;
  if (cell.length <= SHOWN_CHARACTERS && !UNSEEN.test(cell)) return cell;
  return (cell.length > SHOWN_CHARACTERS ? `${cell.slice(0, SHOWN_CHARACTERS)}…` : cell)
    .split(UNSEEN)
    .map((part, at) =>
      at % 2 ? (
        <span key={at} className="unseen">
          {sign(part)}
        </span>
      ) : (
        part
      ),
    );
}

const NUMBER_LIKE = /^[-+(\p{Sc} ]*(?!0\d)\d[\d,'’\s]*(?:\.\d{3})*(?:[.,]\d+)?[-)%\p{Sc}\s]*$/u;

export interface Column {
  /** Position in a page's rows. */
  at: number;
  name: string;
  ours: boolean;
  number: boolean;
}

/** A page's columns. Those that look like numbers are set right; ours are left out where they say nothing. */
export function columnsOf({ about, fields, rows }: Page, hidden: string[] = []): Column[] {
  return [...about, ...fields]
    .map((name, at) => {
      const cells = rows.map((row) => row[at]).filter((cell) => cell !== null && cell !== 'NULL' && cell !== 'NA');
      return {
        at,
        name,
        ours: at < about.length,
        number: cells.length > 0 && cells.every((cell) => typeof cell === 'number' || NUMBER_LIKE.test(cell ?? '')),
      };
    })
    .filter(({ name, ours }) => !(ours && hidden.includes(name)));
}
