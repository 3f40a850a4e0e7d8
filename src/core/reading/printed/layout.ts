// Text that is printed in columns: between bars, or at fixed widths. Its padding is layout, so cells are trimmed.
import { commonest } from '../lines/records';

export interface Layout {
  kind: 'fixed' | 'framed';
  /** How many lines come before the table. They are not cut into cells. */
  above: number;
  split(line: string): string[];
}

/** Where a column starts, and where it ends. */
type Span = [from: number, to: number];

const spansOf = (line: string, pattern: RegExp): Span[] =>
  [...line.matchAll(pattern)].map((found) => [found.index, found.index + found[0].length]);
/** Runs of words with single spaces between them. */
const phrases = (line: string) => spansOf(line, /\S+(?: \S+)*/g);

const MOST_TITLES = 45;
const IS_RULER = /^[\s|+:]*[-=_]{3}[-=_\s|+:]*$/;

/** Where a line can be cut between a column that ends at `end` and one that starts at `next`. Words are never cut. */
function cutBetween(line: string, end: number, next: number): number | undefined {
  if (end === next || line.length <= end) return end;
  const wide = line.indexOf('  ', end - 1);
  if (wide >= 0 && wide < next) return wide + 1;
  const space = line.lastIndexOf(' ', next - 1);
  if (space >= end) return space;
  // A number that is too long for its column reaches out to the left.
  const wordEnd = `${line} `.indexOf(' ', next);
  return line[space - 1] === ' ' && wordEnd - next > end - space ? space : undefined;
}

const splitAt = (columns: Span[]) => (line: string) => {
  const cells = new Array<string>(columns.length).fill('');
  let [from, cell] = [0, 0];
  for (let next = 1; next < columns.length; next++) {
    const cut = cutBetween(line, (columns[next - 1] as Span)[1], (columns[next] as Span)[0]);
    if (cut === undefined || cut < from) continue;
    cells[cell] = line.slice(from, cut).trim();
    [from, cell] = [cut, next];
  }
  cells[cell] = line.slice(from).trim();
  return cells;
};

export function chosenWidths(widths: number[]): Layout {
  const columns: Span[] = [];
  for (const width of widths) {
    const from = columns.at(-1)?.[1] ?? 0;
    columns.push([from, from + width]);
  }
  return { kind: 'fixed', above: 0, split: splitAt(columns) };
}

/** SAP's lists, and the tables of database clients and Markdown. */
function framed(lines: string[]): Layout | undefined {
  const hasBars = (line: string) => line.includes('|') && !IS_RULER.test(line);
  const barsIn = (line: string) => spansOf(line, /\|/g).map(([at]) => at);
  const count = commonest(lines.filter(hasBars).map((line) => barsIn(line).length));
  const above = lines.findIndex((line) => hasBars(line) && barsIn(line).length === count);
  const header = lines[above];
  if (!header || above > MOST_TITLES || ![-1, 1, 2].some((step) => IS_RULER.test(lines[above + step] ?? '')))
    return undefined;
  const hasFrame = /^\s*\|.*\|\s*$/.test(header);
  if (!hasFrame && !/^-+(?:\+-+)+$/.test(lines[above + 1] ?? '')) return undefined;
  const bars = barsIn(header);
  const split = (line: string) => {
    if (!hasBars(line)) return [line.trim()];
    // A bar inside a text is not one of the frame's.
    const isAligned = bars.every((at) => line[at] === '|');
    const cells = isAligned ? [-1, ...bars].map((at, place) => line.slice(at + 1, bars[place])) : line.split('|');
    const inner = hasFrame ? cells.slice(cells[0]?.trim() ? 0 : 1, cells.at(-1)?.trim() ? undefined : -1) : cells;
    return inner.map((cell) => cell.trim());
  };
  return { kind: 'framed', above, split };
}

function underRuler(lines: string[]): Layout | undefined {
  const at = lines
    .slice(0, MOST_TITLES)
    .findIndex((line) => /^ *[-=]+(?: +[-=]+)+ *$/.test(line) && /[-=]{3}/.test(line));
  if (at < 0) return undefined;
  const columns = spansOf(lines[at] as string, /[-=]+/g);
  const split = splitAt(columns);
  const isHeader = (line = '') => split(line).filter(Boolean).length * 2 > columns.length && !/[\t;|]/.test(line);
  const under = (lines[at + 2] ?? '') === lines[at];
  if (!isHeader(lines[under ? at + 1 : at - 1])) return undefined;
  // A header of two lines has its upper words over the same columns, and no gap above the lower.
  const hasUpper =
    !under &&
    !lines[at - 3]?.trim() &&
    /^\s/.test(lines[at - 2] ?? '') &&
    split(lines[at - 2] ?? '').filter(Boolean).length > 1;
  return { kind: 'fixed', above: under ? at : at - (hasUpper ? 2 : 1), split };
}

/** Spans that are less than two spaces apart, as one. */
function merged(spans: Span[]): Span[] {
  const columns: Span[] = [];
  for (const [from, to] of spans.toSorted(([a], [b]) => a - b)) {
    const last = columns.at(-1);
    if (last && from < last[1] + 2) last[1] = Math.max(last[1], to);
    else columns.push([from, to]);
  }
  return columns;
}

/** Finds columns where there is no ruler, from the gaps of two or more spaces in the fullest lines. */
function byGaps(lines: string[]): Layout | undefined {
  const all = lines.flatMap((line, at) =>
    line.trim() && !IS_RULER.test(line) ? { at, line, spans: phrases(line) } : [],
  );
  const several = all.filter(({ spans }) => spans.length > 1);
  if (several.length < 2 || several.length * 2 <= all.length) return undefined;
  const most = Math.max(...several.map(({ spans }) => spans.length));
  let columns: Span[] = [];
  // The fullest and lowest lines come first, so that the table's rows set the columns and a title does not.
  const fitting = several
    .toSorted((a, b) => b.spans.length - a.spans.length || b.at - a.at)
    .filter(({ spans }) => {
      const wider = merged([...columns, ...spans]);
      const fits = wider.length >= Math.max(columns.length, spans.length);
      if (fits) columns = wider;
      return fits && spans.length * 2 > most;
    });
  const [first] = fitting.toSorted((a, b) => a.at - b.at);
  const hasSeparator = /[\t;|]|(?<!\d),|,(?!\d)/.test(first?.line ?? '');
  if (!first || hasSeparator || fitting.length < 2 || columns.length > most + 1) return undefined;
  return { kind: 'fixed', above: first.at, split: splitAt(columns) };
}

export function detectLayout(head: string): Layout | undefined {
  const lines = head.replaceAll('\f', '').split(/\r\n?|\n/, 300);
  return framed(lines) ?? underRuler(lines) ?? byGaps(lines);
}
