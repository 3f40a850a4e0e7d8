// Finds the rows that each total covers. A group starts at the top of the table, under a heading, or after a total, and
// groups nest, so the places where one could have started are kept on a stack.
import { type Agreement, agreement, shortfall } from './agreement';
import type { Columns } from './columns';
import { CONTINUED } from './labels';
import { Sums } from './sums';
import type { LineSurvey, OddLine } from './survey';

/** A place where a group could start, with the rows from there to the next such place. */
interface Opening {
  sums: Sums;
  heading?: OddLine;
  /** For the place after a total: how many levels of totals that one covered. */
  level: number;
}

export interface Total extends Agreement {
  line: OddLine;
  /** The heading of the group that it closes. */
  heading?: OddLine;
  /** What it covers, if it does not agree. */
  sums?: Sums;
}

/** How to treat doubtful lines during one walk through the file. */
export interface Assumed {
  isTotal(line: OddLine, agrees: boolean): boolean;
  /** Whether to set aside a line that is no total. The totals below it may then agree either with it or without it. */
  isAside(line: OddLine): boolean;
  /** Whether a total that does not agree may close this heading. */
  isKnownHeading(line: OddLine): boolean;
}

/** Deeper than any report nests. Past it, places in the middle are forgotten, so a table of sparse rows stays quick. */
const MOST_OPENINGS = 24;

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? ([] as string[]);

/** Whether a total's label has a heading's text, or its number. */
export function mentionsHeading({ label }: OddLine, heading: OddLine): boolean {
  const [own, others] = [wordsOf(label), wordsOf(heading.label)];
  const number = others.find((word) => /\d/.test(word));
  return ` ${own.join(' ')} `.includes(` ${others.join(' ')} `) || (!!number && own.includes(number));
}

class Openings {
  private readonly stack: Opening[];
  /** What the last total covered, for the next line if that has the same total in another currency. */
  private closed?: { sums: Sums; line: OddLine };

  constructor(
    private readonly columns: Columns,
    private readonly assumed: Assumed,
  ) {
    this.stack = [{ sums: this.noSums(), level: Number.POSITIVE_INFINITY }];
  }

  get top(): Sums {
    return (this.stack.at(-1) as Opening).sums;
  }

  /** The rows from a place on. */
  from(at: number): Sums {
    if (at === this.stack.length - 1) return this.top;
    const sums = this.noSums();
    for (let next = at; next < this.stack.length; next++) sums.addAll((this.stack[next] as Opening).sums);
    return sums;
  }

  open(heading: OddLine): void {
    if (this.stack.length === MOST_OPENINGS) this.forget(MOST_OPENINGS / 2);
    this.stack.push({ sums: this.noSums(), heading, level: -1 });
  }

  /** Whether a line is an open heading, printed again on a new page. */
  isRepeat({ label, atHeader }: OddLine): boolean {
    const repeats = (text?: string) => !!text && label.startsWith(text) && CONTINUED.test(label.slice(text.length));
    return !!atHeader && this.stack.some(({ heading }) => repeats(heading?.label));
  }

  /** Finds the place from which the rows add up to this line. If there is none, it picks the likeliest place. */
  find(line: OddLine): { at: number; total: Total } {
    const { stack, closed, columns } = this;
    if (closed && this.top.rows === 0 && line.currency !== undefined && line.currency !== closed.line.currency) {
      const beside = agreement(line, closed.sums, columns);
      if (!beside.differing) return { at: -1, total: { ...beside, line } };
    }
    const all: { at: number; total: Total }[] = [];
    for (let at = stack.length - 1; at >= 0; at--) {
      const [{ heading }, sums] = [stack[at] as Opening, this.from(at)];
      if (sums.rows === 0 && !heading && at > 0) continue;
      // Of two like headings with one total after them, the first heads no group.
      const hasSibling = heading && stack.some((other, next) => next > at && other.heading?.shape === heading.shape);
      if (hasSibling && !mentionsHeading(line, heading)) continue;
      const total: Total = Object.assign(agreement(line, sums, columns), { line, heading, sums });
      all.push({ at, total });
      // Only a heading just above this place would cover the same rows.
      if (!total.differing && !(stack[at - 1]?.heading && stack[at - 1]?.sums.rows === 0)) break;
    }
    const agreeing = all.filter(({ total }) => !total.differing);
    const isNamed = ({ total: { heading } }: (typeof all)[number]) => !!heading && mentionsHeading(line, heading);
    if (agreeing.length > 0) return (agreeing.length > 1 && agreeing.find(isNamed)) || (agreeing[0] as (typeof all)[0]);
    const isLikely = ({ total: { heading } }: (typeof all)[number]) => !heading || this.assumed.isKnownHeading(heading);
    return all.find(isNamed) ?? (all.find(isLikely) as (typeof all)[0]);
  }

  close(at: number, { line, heading, differing }: Total): void {
    const { stack } = this;
    let level = 0;
    while (stack.length > at + 1) {
      level = Math.max(level, (stack.at(-1) as Opening).level + 1);
      this.forget(stack.length - 1);
    }
    const sums = this.top;
    this.closed = line.currency === undefined ? undefined : { sums: this.noSums().addAll(sums), line };
    // The totals that enclose this one will be off by the same amount. It is set aside, so that it is reported once.
    for (const figure of differing ? line.figures.filter(({ place }) => place >= 0) : [])
      sums.setAside(line.currency ?? 0, figure.place, shortfall(figure, line, sums));
    if (heading) this.forget(at);
    // A group of groups starts before the first of them, so the places between them can go.
    for (let top = stack.at(-1) as Opening; !top.heading && top.level <= level; top = stack.at(-1) as Opening)
      this.forget(stack.length - 1);
    stack.push({ sums: this.noSums(), level });
  }

  private forget(at: number): void {
    const [gone] = this.stack.splice(at, 1) as [Opening];
    this.stack[at - 1]?.sums.addAll(gone.sums);
  }

  private noSums(): Sums {
    return new Sums(this.columns.amounts.length);
  }
}

export type Lines = Pick<LineSurvey, 'odd' | 'rest' | 'columns'>;

export interface ReportGroups {
  totals: Total[];
  /** Balances that are the sum so far, and headings that are printed again. */
  carried: OddLine[];
  repeats: OddLine[];
  /** How many rows come after the last total. */
  uncovered: number;
  /** Whether a total covers all the rows above it, or below it. */
  hasGrandTotal: boolean;
}

export function findGroups({ odd, rest, columns }: Lines, assumed: Assumed): ReportGroups {
  const openings = new Openings(columns, assumed);
  const found: ReportGroups = { totals: [], carried: [], repeats: [], uncovered: 0, hasGrandTotal: false };
  let first: OddLine | undefined;
  let rows = 0;
  for (const line of odd) {
    if (line.above) openings.top.addAll(line.above);
    rows += line.above?.rows ?? 0;
    found.uncovered += line.above?.rows ?? 0;
    if (line.mayHead) {
      if (openings.isRepeat(line)) found.repeats.push(line);
      else openings.open(line);
      continue;
    }
    if (line.figures.length === 0) continue;
    const { at, total } = openings.find(line);
    if (rows === 0 && line.wording === 'total' && !total.heading && !first) first = line;
    else if (line.wording === 'balance' && !total.differing && !total.isZero) found.carried.push(line);
    else if (line.wording !== 'balance' && assumed.isTotal(line, !total.differing)) {
      found.hasGrandTotal = total.rows + (total.sums?.rowsAside ?? 0) >= rows || (at < 0 && found.hasGrandTotal);
      total.sums = total.differing && new Sums(columns.amounts.length).addAll(total.sums as Sums);
      found.totals.push(total);
      found.uncovered = 0;
      if (at >= 0) openings.close(at, total);
    } else {
      const isAside = assumed.isAside(line);
      for (const { place, text } of line.figures)
        if (place >= 0) openings.top.add(line.currency ?? 0, place, text, isAside);
      openings.top[isAside ? 'rowsAside' : 'rows']++;
      rows++;
    }
  }
  found.uncovered += rest.rows;
  if (!first) return found;
  // A total above the rows covers them all.
  openings.top.addAll(rest);
  const sums = openings.from(0);
  return {
    ...found,
    totals: [{ ...agreement(first, sums, columns), line: first, sums }, ...found.totals],
    uncovered: 0,
    hasGrandTotal: true,
  };
}
