import { list } from '../words';
import type { Findings } from './account';
import type { Start } from './header';
import { againstTypes, type FileRecord, filledCells, isFilled, kindOf, typedColumns } from './records';
import type { Reading } from './settings';

/** How many of a table's last rows are looked at. */
export const TAIL_ROWS = 20;

const TOTAL =
  /^[\s*]*(?:(?:grand|sub|overall) ?)?(?:totals?|totale|totaal|totalt|totaux|totales|sum|summe|summa|somme|suma|gesamt(?:summe|ergebnis)?|endsumme|razem|celkem|итого|всего|合计|合計|总计)(?:\s+(?:général|general|generale|geral|amount|for .*|\(.*\)))?[\s*:]*$/iu;

/** A total's first text cell says so, and all that follows it is numbers. */
function isTotal(record: FileRecord): boolean {
  const [label, ...rest] = filledCells(record);
  return label !== undefined && TOTAL.test(label) && rest.length > 0 && rest.some((cell) => kindOf(cell) === 'number');
}

/** How many of the last rows are notes: sparse below a full table, and set apart by a gap or by words among values. */
function footerLength(tail: FileRecord[], { first, sample }: Start): number {
  const width = filledCells(first).length;
  const isSparse = (record: FileRecord) => filledCells(record).length * 2 <= width && !isTotal(record);
  const from = tail.findLastIndex((record) => !isSparse(record)) + 1;
  const [above, footer] = [tail[from - 1], tail.slice(from)];
  if (!above || !footer[0]) return 0;
  const rows = sample.filter(({ line }) => line <= above.line);
  if (rows.some(isSparse)) return 0;
  const misfit = footer.some((record) => againstTypes(record, typedColumns(rows)).misfits > 0);
  const isProse = (cell: string, column: number) =>
    isFilled(cell) &&
    /\S\s+\S+\s+\S|^```|:/.test(cell) &&
    !rows.some(({ cells }) => /\S\s+\S+\s+\S|:/.test(cells[column] ?? ''));
  const prose = footer.some(({ cells }) => cells.some(isProse));
  const apart = footer[0].line > above.line + above.lineCount;
  return (apart ? misfit || prose : misfit && footer.length > 1) || /^```/.test(footer[0].cells[0] ?? '')
    ? footer.length
    : 0;
}

export interface TailVerdict extends Pick<Findings, 'likelyTotal' | 'likelyFooter' | 'notes'> {
  rows: FileRecord[];
  footer: FileRecord[];
  total: FileRecord[];
}

/** Sorts a table's last rows into rows, a total and a footer, as the settings ask. What stays but is doubtful is flagged. */
export function judgeTail(tail: FileRecord[], start: Start, settings: Pick<Reading, 'total' | 'footer'>): TailVerdict {
  const verdict: TailVerdict = { rows: tail, footer: [], total: [], notes: [] };
  const footer = tail.slice(tail.length - footerLength(tail, start));
  const last = tail[tail.length - footer.length - 1];
  if (footer[0]) {
    const lines = `${footer.length > 1 ? 'Lines' : 'Line'} ${list(footer.map(({ line }) => line))}`;
    if (settings.footer === 'skip') verdict.footer = footer;
    else verdict.likelyFooter = footer[0].line;
    const fate = settings.footer === 'skip' ? 'left out' : 'read as rows';
    verdict.notes.push(`${lines} ${footer.length > 1 ? 'look' : 'looks'} like notes under the table: ${fate}.`);
  }
  if (last && isTotal(last)) {
    if (settings.total === 'skip') verdict.total = [last];
    else verdict.likelyTotal = last.line;
    verdict.notes.push(
      `Line ${last.line} looks like a total: ${settings.total === 'skip' ? 'left out' : 'read as a row'}.`,
    );
  }
  verdict.rows = tail.filter((record) => !verdict.footer.includes(record) && !verdict.total.includes(record));
  return verdict;
}
