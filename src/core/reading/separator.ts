import { commonest, type FileRecord, isEmpty, kindOf } from './lines/records';
import { type CsvDialect, headRecords } from './text-records';

/** Commas come last because they also occur inside the cells of other files. */
const CANDIDATES = ['\t', ';', '|', ','];

/** Rare separators. They also occur inside codes, so one counts only if every line has the same number of them. */
const RARE = ['~', '^', '¦', '\x1f', '\x01'];

/**
 * Whether the commas are inside the cells of a single column: decimal commas, or names such as `Doe, Jane`, under a
 * header that has no comma.
 */
function isOneColumn([first, second, ...rest]: FileRecord[]): boolean {
  if (first?.cells.length !== 1 || !second || second.line > first.line + first.lineCount) return false;
  const split = [second, ...rest].filter(({ cells }) => cells.length > 1);
  const isNumber = ({ cells }: FileRecord) => kindOf(cells.join(',')) === 'number';
  const isProse = ({ cells }: FileRecord) => cells.slice(1).every((cell) => cell.startsWith(' '));
  return split.slice(0, 2).every(isNumber) || split.every(isProse);
}

function rareSeparator(head: string, quote: CsvDialect['quote']): string | undefined {
  return RARE.find((separator) => {
    const records = head.includes(separator) ? headRecords(head, { separator, quote }, 1, 60) : [];
    const table = records.filter((record) => !isEmpty(record));
    const from = table.findIndex(({ cells }) => cells.length > 1);
    const [first, ...others] = table.slice(from);
    // In codes such as `A~1` the mark is no separator, whether they are the only column or stand beside others.
    const isHeader = from === 0 || !first?.cells.some((cell) => /\d/.test(cell));
    const isAlone = !first?.cells.some((cell) => /[\t;|]|,\D/.test(cell));
    return (
      from >= 0 &&
      others.length > from &&
      isHeader &&
      isAlone &&
      others.every(({ cells }) => cells.length === first?.cells.length)
    );
  });
}

/**
 * The separator that splits the longest run of the first records. Ties go to the one that gives the most records the
 * same width. Undefined for a file of one column.
 */
export function detectSeparator(head: string, quote: CsvDialect['quote']): string | undefined {
  const rare = rareSeparator(head, quote);
  if (rare) return rare;
  const score = (separator: string) => {
    const records = headRecords(head, { separator, quote }, 1, 60).filter((record) => !isEmpty(record));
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
    // The true separator also splits the header, so its run is longer than that of decimal commas or lists in cells.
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
