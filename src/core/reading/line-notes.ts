// What a user is told of a file's lines.
import { count, list, plural, quoted } from '../base/words';
import { type FileDoubt, linesDoubt, lineWords } from './doubts';
import type { FileInfo } from './file-info';
import type { Start } from './header';
import { filledCells, isFilled, kindOf } from './lines/records';
import { differenceWords } from './printed/agreement';
import type { Proof } from './printed/proof';
import type { Tail } from './tail';

/** Counts lines of one kind, and remembers the first few for a note. */
export class Noted {
  count = 0;
  private readonly lines: number[] = [];

  constructor(lines: { line: number }[] = []) {
    for (const { line } of lines) this.add(line);
  }

  add(line: number): void {
    if (this.count++ < 8) this.lines.push(line);
  }

  note(one: string, many: string): string[] {
    const where = `${this.count > 1 ? 'lines' : 'line'} ${list(this.lines, 8, this.count)}`;
    return this.count ? [`${plural(this.count, one, many)} (${where}).`] : [];
  }
}

/** What the choice of header means, where a user might not expect it. */
export function startNotes({ first, header, titles, names: given }: Start, names: string[]): string[] {
  const notes: string[] = [];
  const [title] = titles.flatMap(filledCells);
  if (title)
    notes.push(
      `The table starts on line ${first.line}, under ${plural(titles.length, 'title line')} (${quoted(title)}).`,
    );
  if (header.length === 0)
    return [...notes, `Line ${first.line} looks like a row, not a header, so the fields are numbered.`];
  const renamed = names.filter((name, column) => isFilled(given[column]) && name !== given[column]?.trim());
  if (renamed.length) notes.push(`Repeated headers were renamed to ${list(renamed.map(quoted))}.`);
  if (kindOf(filledCells(first)[0]) !== 'text')
    notes.push(`Line ${first.line} was taken as the header, though it starts with a value.`);
  return notes;
}

const MOST_DIFFERENCES = 3;

/** Sentences on how the rows differ from the file's own totals and row count. Undefined if it states neither. */
export function differencesOf(proof: Proof, tail: Tail, rows: number, names: string[]): string[] | undefined {
  const last = proof.totals.at(-1)?.line;
  if (!last && !tail.count) return undefined;
  const differing = proof.totals.filter((total) => total.differing);
  const sentences = differing
    .slice(0, MOST_DIFFERENCES)
    .flatMap(({ line, differing: figure, sums }) =>
      figure && sums
        ? `Line ${line.line} ${differenceWords(figure, line, sums, quoted(names[figure.column] ?? ''))}.`
        : [],
    );
  if (differing.length > MOST_DIFFERENCES)
    sentences.push(`${plural(differing.length - MOST_DIFFERENCES, 'more total does', 'more totals do')} not agree.`);
  if (last && proof.uncovered > 0)
    sentences.push(
      `No total covers the ${proof.uncovered > 1 ? `${count(proof.uncovered)} rows` : 'row'} after line ${last.line}.`,
    );
  if (tail.count && tail.count.rows !== rows)
    sentences.push(
      `Line ${tail.count.line} gives a count of ${count(tail.count.rows)}, but the file has ${plural(rows, 'row')}.`,
    );
  return sentences;
}

/** Why a file's totals prove less than a grand total of just its rows would. Undefined if there is no such reason. */
export function provisoOf({ totals, hasGrandTotal }: Proof, tail: Tail, leftOut: number): FileInfo['proviso'] {
  if (totals.length > 0 && !hasGrandTotal && !tail.count) return 'subtotals';
  return leftOut > 0 && totals.some(({ needsAside }) => needsAside) ? 'left-out' : undefined;
}

export const doubtsOf = ({ doubtful }: Proof, tail: Tail): FileDoubt[] => [
  ...linesDoubt(doubtful.totals, ['a total', 'totals'], ['total', 'skip']),
  ...linesDoubt(doubtful.balances, ['a balance or a result', 'balances or results'], ['skip']),
  ...linesDoubt(tail.doubtful, ['a note', 'notes'], ['skip']),
];

export const shiftedDoubt = (records: Parameters<typeof lineWords>[0]): FileDoubt[] =>
  records.length === 0
    ? []
    : [
        {
          text: `${lineWords(records)} ${records.length > 1 ? 'have' : 'has'} too many cells, so values may stand under the wrong fields. A separator inside a cell needs quotes around it.`,
          choices: [
            { label: 'Keep such rows as they are', read: { shifted: 'keep' } },
            { label: 'Leave such rows out', read: { shifted: 'skip' } },
          ],
        },
      ];
