import type { Page } from '../../core/api/backend';
import { count } from '../../core/base/words';
import { nearestHeading } from '../../core/findings/hints';
import type { Entry } from '../../core/findings/sheets';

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

/** A cell with the stretch marked in which it differs from another. */
export function NearText({ cell, other, ours }: { cell: Entry | undefined; other: Entry | undefined; ours?: boolean }) {
  if (typeof cell !== 'string' || typeof other !== 'string' || cell === other || cell.length > SHOWN_CHARACTERS)
    return <CellText cell={cell} ours={ours} />;
  const [own, theirs] = [[...cell], [...other]];
  let [start, end] = [0, 0];
  const room = Math.min(own.length, theirs.length);
  while (end < room && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  while (start + end < room && own[start] === theirs[start]) start++;
  const middle = own.slice(start, own.length - end).join('');
  return (
    <>
      {own.slice(0, start).join('')}
      {middle && (
        <mark className="near">
          <CellText cell={middle} />
        </mark>
      )}
      {own.slice(own.length - end).join('')}
    </>
  );
}

const NUMBER_LIKE = /^[-+(\p{Sc} ]*(?!0\d)\d[\d,'’\s]*(?:\.\d{3})*(?:[.,]\d+)?[-)%\p{Sc}\s]*$/u;

export interface Column {
  /** Position in a page's rows. */
  at: number;
  name: string;
  ours: boolean;
  number: boolean;
  /** For a key and its nearest, the position of the other. */
  beside?: number;
}

/** A page's columns. Those that look like numbers are set right; ours are left out where they say nothing. */
export function columnsOf({ about, fields, rows }: Page, hidden: string[] = [], keyFields: string[] = []): Column[] {
  const pairs = keyFields
    .map((name) => [about.indexOf(nearestHeading(name, keyFields)), about.length + fields.indexOf(name)])
    .filter(([nearest]) => nearest !== -1);
  const besides = new Map(
    pairs.flatMap(([a, b]) => [
      [a, b],
      [b, a],
    ]),
  );
  const columns = [...about, ...fields]
    .map((name, at) => {
      const cells = rows.map((row) => row[at]).filter((cell) => cell !== null && cell !== 'NULL' && cell !== 'NA');
      return {
        at,
        name,
        beside: besides.get(at),
        ours: at < about.length,
        number:
          !besides.has(at) &&
          cells.length > 0 &&
          cells.every((cell) => typeof cell === 'number' || NUMBER_LIKE.test(cell ?? '')),
      };
    })
    .filter(({ name, ours }) => !(ours && hidden.includes(name)));
  // A nearest key reads best right after the key itself.
  const place = ({ at, beside }: Column) => (at < about.length && beside ? beside + 0.5 : at);
  return columns.sort((a, b) => place(a) - place(b));
}
