import { z } from 'zod';
import { Refusal } from '../base/problem';
import { list, quoted } from '../base/words';
import { type LineChoice, loosePattern } from './lines/line-choices';
import { type FileRecord, filledCells } from './lines/records';
import { readOptions } from './settings';

export const readChoice = z.object({ label: z.string(), read: readOptions });
export type ReadChoice = z.infer<typeof readChoice>;

declare module '../base/problem' {
  interface Problem {
    /** Ways to read the files of `place.dataset`, where it matters which. */
    readings?: ReadChoice[];
  }
}

/** Something about how to read a file that could not be proven. A run asks about it if its result depends on it. */
export const doubt = z.object({
  text: z.string(),
  /** The first is how the file was read. */
  choices: z.array(readChoice),
  /** Set if the choice is of an encoding, and so changes only letters outside ASCII: the fields that have none. */
  sparedFields: z.array(z.string()).optional(),
});
export type FileDoubt = z.infer<typeof doubt>;

export const questionAbout = ({ file, text, choices }: FileDoubt & { file: string }, dataset: string): Refusal =>
  new Refusal('unsettled', `${file}: ${text} The result depends on it, so choose how to read the file.`, {
    place: { dataset, file },
    readings: choices,
  });

const MOST_PATTERNS = 50;
const LABELS = { row: 'Keep as', total: 'Leave out as', skip: 'Leave out', header: 'Take as the header' };

/** Such as `Line 9 (“Saldo 70.00”)`. */
export function lineWords(records: FileRecord[]): string {
  const example = quoted(
    filledCells(records[0] as FileRecord)
      .map((cell) => cell.trim())
      .join(' '),
  );
  const numbers = list(
    records.slice(0, 4).map(({ line }) => line),
    4,
    records.length,
  );
  return records.length > 1 ? `Lines ${numbers} (such as ${example})` : `Line ${numbers} (${example})`;
}

/** A doubt about lines that were read as rows. `what` names what else they may be, in the singular and the plural. */
export function linesDoubt(
  records: (FileRecord & { wording?: string })[],
  what: [string, string],
  others: LineChoice['as'][],
): FileDoubt[] {
  if (records.length === 0) return [];
  const many = Number(records.length > 1);
  const patterns = [
    ...new Set(records.slice(0, 5000).map(({ cells, wording }) => loosePattern(cells, wording === 'code'))),
  ].slice(0, MOST_PATTERNS);
  const nouns: Record<string, string[]> = { row: ['a row', 'rows'], total: ['a total', 'totals'] };
  const choices = (['row', ...others] as const).map((as) => ({
    label: [LABELS[as], nouns[as]?.[many] ?? []].flat().join(' '),
    read: { lines: patterns.map((like) => ({ like, as })) },
  }));
  return [{ text: `${lineWords(records)} may be ${what[many]}, not ${nouns.row?.[many]}.`, choices }];
}
