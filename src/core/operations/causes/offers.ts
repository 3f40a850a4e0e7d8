import { list } from '../../base/words';
import type { Hint } from '../../findings/hints';
import { IGNORABLE, IGNORE_WORDS, type Ignorable } from '../../values/key-options';

/** Comparison options that would make keys match. */
export interface Offer {
  /** What to ignore in each part of the key, beside what is ignored already. */
  ignore: Ignorable[][];
  rows: number;
  /** Such as `leading zeros and letter case`. */
  words: string;
}

export const ignoredWords = (options: readonly Ignorable[]): string =>
  list(IGNORABLE.filter((option) => options.includes(option)).map((option) => IGNORE_WORDS[option]));

/** Such as `if leading zeros were ignored`. */
export const ifIgnored = (words: string): string =>
  `if ${words} ${[IGNORE_WORDS.case, IGNORE_WORDS.punctuation].includes(words) ? 'was' : 'were'} ignored`;

/**
 * Offers each option that the hints point to, best first, and then all of them together if that gains more. A cause can
 * cover more than its option ignores, so `rowsGained` must count with the operation's own comparison.
 */
export async function findOffers(
  hints: Hint[],
  rowsGained: (ignore: Ignorable[][]) => Promise<number>,
): Promise<Offer[]> {
  const seen: Set<string>[] = [];
  for (const { differences = [] } of hints) {
    for (const [part, kinds] of differences.entries())
      seen[part] = kinds.reduce((all, kind) => all.add(kind), seen[part] ?? new Set<string>());
  }
  const options = IGNORABLE.filter((option) => seen.some((kinds) => kinds.has(option)));
  const offers: Offer[] = [];
  for (const chosen of [...options.map((option) => [option]), ...(options.length > 1 ? [options] : [])]) {
    const ignore = seen.map((kinds) => chosen.filter((option) => kinds.has(option)));
    const rows = await rowsGained(ignore);
    const least = chosen.length > 1 ? Math.max(0, ...offers.map((offer) => offer.rows)) : 0;
    if (rows > least) offers.push({ ignore, rows, words: ignoredWords(chosen) });
    if (chosen.length === 1) offers.sort((a, b) => b.rows - a.rows);
  }
  return offers;
}
