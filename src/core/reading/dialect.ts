// How a text file writes its cells, from its first lines and the user's choices.

import { isEmpty } from './lines/records';
import { chosenWidths, detectLayout } from './printed/layout';
import { detectSeparator } from './separator';
import type { ReadOptions } from './settings';
import { type CsvDialect, headRecords } from './text-records';

const SINGLE_QUOTED = /^'[^'\r\n]*'([,;\t|])'[^'\r\n]*'(?:\1'[^'\r\n]*')*\r?$/m;

/** A spreadsheet that opened a CSV file as one column saves each of its lines as one quoted cell. */
function wrappedSeparator(head: string): string | undefined {
  const lines = headRecords(head, { quote: '"' }, 1, 60).flatMap((record) => (isEmpty(record) ? [] : record.cells));
  const separator = head.startsWith('"') ? detectSeparator(lines.join('\n'), '"') : undefined;
  const isInHeader = separator && lines[0]?.includes(separator) && !lines[0].includes(`${separator.trim()} `);
  return isInHeader && !/^[-\d.,\s]+$/.test(lines[0] ?? '') ? separator : undefined;
}

export function dialectOf(head: string, { separator, widths, quotes = true }: ReadOptions): CsvDialect {
  const layout = widths
    ? chosenWidths(widths)
    : separator === undefined || separator === '|'
      ? detectLayout(head)
      : undefined;
  if (layout && (widths || separator === undefined || layout.kind === 'framed')) return { layout };
  const quote = !quotes ? undefined : SINGLE_QUOTED.test(head.split('\n', 10).join('\n')) ? "'" : '"';
  const found = separator ?? detectSeparator(head, quote);
  const wrapped = found === undefined && quote ? wrappedSeparator(head) : undefined;
  return { separator: found ?? wrapped, quote, isWrapped: !!wrapped };
}
