import { count } from '../../base/words';
import type { Columns } from './columns';
import { type Amount, closestNotation, isSame, type Sums } from './sums';
import type { Figure, OddLine } from './survey';

/** The result of checking a line as the total of some rows. */
export interface Agreement {
  rows: number;
  /** A figure that is not their sum. */
  differing?: Figure;
  /** Whether it agrees only if the lines that were set aside are counted. That does not prove it to be a total. */
  needsAside: boolean;
  isZero: boolean;
}

const isWorded = ({ wording }: OddLine): boolean =>
  wording === 'total' || wording === 'worded' || wording === 'trailer';

/** Whether a figure is the number of rows. A trailer's count may include the header and the trailer itself. */
function isCount({ amount: [hundredths] }: Figure, { wording }: OddLine, { rows, rowsAside }: Sums): boolean {
  const over = hundredths / 100 - rows;
  return over === 0 || over === rowsAside || (wording === 'trailer' && (over === 1 || over === 2));
}

export function agreement(line: OddLine, sums: Sums, { amounts, steady, money, running }: Columns): Agreement {
  const found: Agreement = { rows: sums.rows, differing: undefined, needsAside: false, isZero: true };
  const isSum = (amount: Amount, place: number) => {
    if (isSame(amount, sums.of(place, line.currency, false))) return true;
    const withAside = isSame(amount, sums.of(place, line.currency, true));
    found.needsAside ||= withAside;
    return withAside;
  };
  // A line that is cut short, or is a record of another kind, has its figures in other columns than the rows do.
  const isAdrift = (figure: Figure) =>
    isWorded(line) && (figure.place < 0 || line.wording === 'trailer' || line.cells.length <= (amounts.at(-1) ?? 0));
  let [agrees, moneyAgrees, counts] = [false, false, false];
  const others: Figure[] = [];
  for (const figure of line.figures) {
    const { amount, place, isWhole, repeats } = figure;
    if ((place >= 0 && isSum(amount, place)) || (isAdrift(figure) && amounts.some((_, at) => isSum(amount, at)))) {
      agrees = true;
      moneyAgrees ||= !isWhole || money.has(figure.column);
      found.isZero &&= amount[0] === 0;
    } else if (isWhole && isCount(figure, line, sums)) counts = true;
    else if (!repeats && !running.includes(figure.column)) others.push(figure);
  }
  // An account number in a total's label may stand in a column of document numbers, and is then not a sum.
  const isPartOfLabel = ({ isWhole, place, column }: Figure) =>
    isWorded(line) && isWhole && (place < 0 ? agrees : moneyAgrees && steady.includes(column) && !money.has(column));
  const isMean = ({ amount: [own] }: Figure, place: number) => {
    const sumsOnLine = line.figures.filter((figure) => !others.includes(figure)).map(({ amount }) => amount[0]);
    const weighted = sumsOnLine.flatMap((a, at) => sumsOnLine.toSpliced(at, 1).map((b) => (a / b) * 100));
    return [sums.of(place, line.currency, false)[0] / sums.rows, ...weighted].some(
      (mean) => Math.abs(mean - own) < 0.51,
    );
  };
  const differing = others.filter(
    (figure) =>
      !isPartOfLabel(figure) && !(moneyAgrees && !figure.isWhole && figure.place >= 0 && isMean(figure, figure.place)),
  );
  found.differing = differing.find(({ isWhole }) => !isWhole) ?? differing[0];
  if (!agrees && !(counts && isWorded(line))) found.differing ??= line.figures[0];
  return found;
}

/** How far a figure is above what its lines come to, in hundredths. */
export function shortfall({ amount, place }: Figure, { currency }: OddLine, sums: Sums): number {
  const sum = sums.of(place, currency, true);
  const notation = closestNotation(amount, sum);
  return amount[notation] - sum[notation];
}

/** The end of a sentence on a total that does not agree. */
export function differenceWords(figure: Figure, line: OddLine, sums: Sums, field: string): string {
  if (figure.place < 0)
    return `states ${figure.text}, which is neither a sum nor the count of its ${count(sums.rows)} rows`;
  const sum = sums.of(figure.place, line.currency, false);
  const notation = closestNotation(figure.amount, sum);
  const options = { minimumFractionDigits: figure.isWhole ? 0 : 2, maximumFractionDigits: 2 };
  const [stated, added] = [figure.amount, sum].map((each) =>
    (each[notation] / 100 + 0).toLocaleString('en-US', options),
  );
  const isDouble = Math.abs(sum[notation] - 2 * figure.amount[notation]) < 1;
  return `gives a total of ${stated} for ${field}, but its rows add up to ${added}${isDouble ? ', twice as much, so some may be subtotals' : ''}`;
}
