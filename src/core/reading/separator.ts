import { commonest, type FileRecord, isEmpty, kindOf } from './records';
import { headRecords } from './text-records';

/** Commas come last because they also occur inside the cells of other files. */
const CANDIDATES = ['\t', ';', '|', ','];

/** Decimal commas, or names such as `Doe, Jane`, under a header of one word. */
function isOneColumn([first, second, ...rest]: FileRecord[]): boolean {
  if (first?.cells.length !== 1 || !second || second.line > first.line + first.lineCount) return false;
  const split = [second, ...rest].filter(({ cells }) => cells.length > 1);
  const isNumber = ({ cells }: FileRecord) => kindOf(cells.join(',')) === 'number';
  const isProse = ({ cells }: FileRecord) => cells.slice(1).every((cell) => cell.startsWith(' '));
  return split.slice(0, 2).every(isNumber) || split.every(isProse);
}

/** The separator that cuts the longest run of the first records, and the most of them evenly. None for one column. */
export function detectSeparator(head: string, quotes: boolean): string | undefined {
  const score = (separator: string) => {
    const records = headRecords(head, { separator, quotes }, 1, 60).filter((record) => !isEmpty(record));
    const table = records.slice(
      Math.max(
        0,
        records.findIndex(({ cells, broken }) => cells.length > 1 && !broken),
      ),
    );
    const widths = table.filter(({ cells, broken }) => cells.length > 1 && !broken).map(({ cells }) => cells.length);
    const fromTheTop = table.length === records.length;
    if (!fromTheTop && (widths.length < 2 || widths.length * 2 <= table.length)) return 0;
    if (separator === ',' && isOneColumn(records)) return 0;
    // The true separator's run includes the header, where decimal commas or a list inside a cell do not.
    const marks = table.map(({ cells, broken }) => (cells.length > 1 && !broken ? 'x' : ' ')).join('');
    const width = commonest(widths);
    return (
      Math.max(...marks.split(' ').map((run) => run.length)) + widths.filter((found) => found === width).length / 100
    );
  };
  const [best] = CANDIDATES.filter((separator) => head.includes(separator))
    .map((separator) => {
      // Typed by hand, a file may have a space after every separator, and its quotes then follow that space.
      const outsideQuotes = head.replace(/"[^"]*"/g, '""');
      const spaced =
        separator !== '\t' &&
        !new RegExp(`[${separator}](?! )`).test(outsideQuotes) &&
        outsideQuotes.includes(separator);
      const plain = score(separator);
      return {
        separator: spaced && plain > 0 ? `${separator} ` : separator,
        score: spaced && plain > 0 ? score(`${separator} `) : plain,
      };
    })
    .sort((a, b) => b.score - a.score);
  // A file of bare separators is empty, not one column of them.
  return best?.score ? best.separator : /^\s*([,;|])[\s,;|]*$/.exec(head)?.[1];
}
