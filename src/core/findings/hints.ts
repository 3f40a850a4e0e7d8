import type { Cell } from '../tables/body';
import type { RowList } from '../tables/row-list';
import type { Ignorable } from '../values/key-options';
import type { Anomalies } from './anomalies';

/** In order: a key gets the first cause that explains it. */
export const CAUSE_LABELS = {
  'empty-key': 'Empty key',
  spaces: 'Spaces or invisible characters',
  case: 'Letter case',
  'leading-zeros': 'Leading zeros',
  accents: 'Accents',
  punctuation: 'Punctuation',
  format: 'Number or date spelled otherwise',
  'excel-damage': 'Damaged by Excel',
  encoding: 'Damaged by a wrong encoding',
  several: 'Several small differences',
  typo: 'Likely typo',
  condition: 'A condition or filter fails',
  combination: 'Parts exist, but not together',
  'part-absent': 'Part of the key is absent',
  absent: 'Not in the source',
};
export type Cause = keyof typeof CAUSE_LABELS;
export const CAUSES = Object.keys(CAUSE_LABELS) as Cause[];

/** How two texts differ, where a rule can tell. */
export type Difference = Ignorable | 'format' | 'excel-damage' | 'encoding';

/** The cause of a key whose parts differ from another's in these ways. */
export function causeOf(differences: Difference[][]): Cause {
  const [only, second] = new Set(differences.flat().map((kind) => (kind === 'inner-spaces' ? 'spaces' : kind)));
  return second || !only ? 'several' : only;
}

/** What is known of one key. */
export interface Hint {
  cause: Cause;
  /** The key that it nearly matches, a cell for each part. */
  nearest?: Cell[];
  /** A row that has that key. */
  nearestRow?: number;
  /** For each part of the key, how it differs from that part of `nearest`. */
  differences?: Difference[][];
  /** Positions of the parts that the source lacks. */
  absentParts?: number[];
}

/** Hints by the first row of their key. */
export interface Search {
  hints: Map<number, Hint>;
  /** Says so if the search was cut short. */
  notes: string[];
}

/** Why keys are missing, or which are nearly duplicates. Worked out after the verdict, which it never changes. */
export interface Explanation {
  /** By the first row of each key. */
  hints: Map<number, Hint>;
  /** The target's field for each part of a key. */
  parts: string[];
  causes: { cause: Cause; rows: number; keys: number }[];
  offers: { ignore: Ignorable[][]; rows: number; words: string; sentence: string }[];
  /** Sentences on source keys that repeat or that the options merge, and on any search that was cut short. */
  warnings: string[];
}

const EMPTY: Hint = { cause: 'empty-key' };

/** An anomaly's hint. A row with an empty key has that as its cause, even where the search was cut short. */
export const hintAt = (
  { hints }: Pick<Explanation, 'hints'>,
  found: Anomalies,
  list: RowList,
  at: number,
): Hint | undefined =>
  /^(?:deleted: )?empty key/.test(found.labels[list.labels[at] as number] ?? '')
    ? EMPTY
    : hints.get(list.leads[at] as number);

export const nearestHeading = (part: string, parts: string[]): string => `Nearest ${parts.length > 1 ? part : 'key'}`;
