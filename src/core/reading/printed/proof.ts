// Decides which odd lines are totals and headings. One line that adds up can be chance, so lines of one shape are
// judged together.
import { hasDecimals, isFilled } from '../lines/records';
import { type Assumed, findGroups, type Lines, mentionsHeading, type ReportGroups, type Total } from './groups';
import type { OddLine } from './survey';

export interface Proof extends ReportGroups {
  /** Lines that stay rows until the user says otherwise, by what they look like. */
  doubtful: { totals: OddLine[]; balances: OddLine[] };
}

/** A line that is not labelled as a total must add up at least this many rows to be taken for one. */
const PROVING_ROWS = 3;

function byShape<T>(items: T[], shapeOf: (item: T) => string): Map<string, T[]> {
  const shapes = new Map<string, T[]>();
  for (const item of items) {
    const own = shapes.get(shapeOf(item));
    if (own) own.push(item);
    else shapes.set(shapeOf(item), [item]);
  }
  return shapes;
}

const isEvidence = ({ differing, needsAside }: Total) => !differing && !needsAside;

/**
 * Decides what the lines of one shape are, given those of them that were tried as totals. `last` is the table's last
 * line with figures, if that is an odd line.
 */
function judge(
  lines: OddLine[],
  totals: Total[],
  last: OddLine | undefined,
  nameColumn: number,
): 'total' | 'doubtful' | 'row' {
  const [{ wording, gaps, cells }] = lines as [OddLine];
  const agreeing = totals.filter(isEvidence);
  const mostAgree = agreeing.length * 2 >= lines.length;
  const covers = (rows: number) => agreeing.some((total) => total.rows >= rows && !total.isZero);
  const isLast = lines.at(-1) === last;
  const namesHeading = totals.some(({ line, heading }) => heading && mentionsHeading(line, heading));
  if (wording === 'total') return 'total';
  if (wording === 'trailer') return lines.length === 1 && isLast ? 'total' : 'row';
  if (wording === 'worded') {
    // `Total Fitness` may be a customer with few details.
    const mayBeName = isFilled(cells[nameColumn]) && agreeing.length === 0 && !namesHeading;
    if ((gaps > 1 && !mayBeName) || (mostAgree && (gaps > 0 || covers(2)))) return 'total';
    return gaps > 0 || mostAgree ? 'doubtful' : 'row';
  }
  if (namesHeading && gaps > 1 && mostAgree) return 'total';
  // The last line of a balanced journal also equals the sum of those above it. So one line that adds up is not enough,
  // unless it has no label and the table ends in an odd line.
  const isEnough = agreeing.length > 1 || (last && wording === 'none');
  if (mostAgree && covers(PROVING_ROWS) && wording !== 'code' && isEnough) return 'total';
  if (wording === 'result' && gaps > 0 && lines.length > 1) return 'doubtful';
  if (wording !== 'none') return mostAgree && (covers(PROVING_ROWS) || (gaps > 1 && covers(2))) ? 'doubtful' : 'row';
  const standsOut = isLast && (gaps > 1 || !!last?.isApart) && (last?.row ?? 0) > 1;
  return standsOut || (mostAgree && (gaps > 1 || covers(2))) ? 'doubtful' : 'row';
}

/** The lines right under a total that have a label but no code. They are often worked out from it, and not rows. */
function linesAfterTotals(odd: OddLine[], isTotal: (line: OddLine) => boolean): Set<OddLine> {
  const found = new Set<OddLine>();
  for (const [at, line] of odd.entries()) {
    const before = odd[at - 1];
    if (!before || line.above || !(found.has(before) || isTotal(before)) || isTotal(line)) continue;
    if (line.wording === 'result' || (line.wording === 'other' && (!line.mayHead || line.cells.some(hasDecimals))))
      found.add(line);
  }
  return found;
}

function proveLines({ odd, rest, columns }: Lines, choice: 'keep' | 'skip' | undefined): Proof {
  const candidates = odd.filter((line) => !line.mayHead && line.figures.length > 0);
  const doubtful: Proof['doubtful'] = { totals: [], balances: [] };
  if (candidates.length === 0 || choice === 'keep')
    return { totals: [], carried: [], repeats: [], uncovered: 0, hasGrandTotal: false, doubtful };

  const headsAll = odd.every((line, at) => !line.mayHead || (!line.above && (at === 0 || !!odd[at - 1]?.mayHead)));
  const walk = (assumed: Partial<Assumed>) =>
    findGroups(
      { odd, rest, columns },
      {
        isTotal: () => true,
        isAside: ({ wording }) => wording === 'balance',
        isKnownHeading: () => headsAll,
        ...assumed,
      },
    );
  // A wrong total that is taken for a row makes the next total disagree, and so does a sparse row that is taken for a
  // total. So the first walk takes every candidate for a total. If any disagrees, a second walk takes only those that
  // agree or are labelled as totals.
  const hopeful = walk({});
  const allAgree = hopeful.totals.every(isEvidence);
  const tries = allAgree
    ? [hopeful]
    : [hopeful, walk({ isTotal: (line, agrees) => agrees || line.wording === 'total' })];
  const totalsByShape = tries.map(({ totals }) => byShape(totals, ({ line }) => line.shape));
  const last = rest.rows === 0 ? candidates.at(-1) : undefined;
  const [first = -1] = columns.steady;
  const nameColumn = columns.patterns[first]?.size === 0 ? first : -1;
  const verdicts = new Map<string, ReturnType<typeof judge>>();
  for (const [shape, lines] of byShape(candidates, (line) => line.shape)) {
    const each = totalsByShape.map((totals) => judge(lines, totals.get(shape) ?? [], last, nameColumn));
    const best = each.includes('total') ? 'total' : each.includes('doubtful') ? 'doubtful' : 'row';
    verdicts.set(shape, best === 'doubtful' && choice === 'skip' ? 'total' : best);
  }

  const isTotal = ({ shape }: OddLine) => verdicts.get(shape) === 'total';
  const afterTotals = linesAfterTotals(odd, isTotal);
  const closed = tries.flatMap(({ totals }) =>
    totals.flatMap((each) => (isEvidence(each) && isTotal(each.line) && each.heading) || []),
  );
  const known = new Set(closed.map(({ shape }) => shape));
  const isSettled = allAgree && hopeful.totals.every(({ line }) => isTotal(line));
  const groups = isSettled
    ? hopeful
    : walk({
        isTotal,
        isAside: (line) =>
          line.wording === 'balance' || verdicts.get(line.shape) === 'doubtful' || afterTotals.has(line),
        isKnownHeading: ({ shape }) => known.has(shape) || headsAll,
      });

  const taken = new Set([...groups.carried, ...groups.totals.flatMap(({ line, heading }) => [line, heading])]);
  const end = groups.uncovered === 0 ? (groups.totals.at(-1)?.line.row ?? -1) : -1;
  let next = 0;
  for (const line of odd) {
    while ((groups.totals[next]?.line.row ?? Number.POSITIVE_INFINITY) < line.row) next++;
    if (taken.has(line)) continue;
    const hasFigures = !line.mayHead && line.figures.length > 0;
    // A line that the next total counts is a row.
    if ((hasFigures && line.wording === 'balance') || (afterTotals.has(line) && !groups.totals[next]?.needsAside))
      doubtful.balances.push(line);
    else if (hasFigures && !isTotal(line) && (verdicts.get(line.shape) === 'doubtful' || (end > 0 && line.row > end)))
      doubtful.totals.push(line);
  }
  return { ...groups, doubtful };
}

/**
 * Finds a table's totals and headings. `title` is the line above the header. If the header is printed again for each
 * group, that line may be the first group's heading.
 */
export function prove(lines: Lines, title: OddLine | undefined, { total }: { total?: 'keep' | 'skip' }): Proof {
  const next = lines.odd.find(({ atHeader }) => atHeader === 'above');
  if (title?.mayHead && next) {
    const proof = proveLines({ ...lines, odd: [title, ...lines.odd] }, total);
    if (proof.totals.some(({ heading, line }) => heading === title && line.row < next.row)) return proof;
  }
  return proveLines(lines, total);
}
