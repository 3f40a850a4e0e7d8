import { isAscii, plainText } from '../../values/loose-text';
import { ENGLISH_MONTHS } from '../../values/month-names';

const LEAST_LETTERS = 5;
const MOST_CHARACTERS = 120;
const BASE = 0x01000193;
const FILTER_BITS = 24;
/** A similar source text counts as a typo only if the chance that it is similar by coincidence is at most this. */
const COINCIDENCE = 0.02;

const wordsOf = (text: string): string[] =>
  (isAscii(text) ? text.toLowerCase().match(/[a-z\d]+/g) : plainText(text).match(/[\p{L}\p{N}]+/gu)) ?? [];
const lettersIn = (text: string) => text.replace(/\P{L}/gu, '').length;
const isMonth = (word: string) => ENGLISH_MONTHS.some((month) => month.toLowerCase().startsWith(word));
const slot = (hash: number) => Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);

const POWERS = new Int32Array(MOST_CHARACTERS + 1).fill(1);
for (let at = 1; at < POWERS.length; at++) POWERS[at] = Math.imul(POWERS[at - 1] as number, BASE);
const shortenings = new Int32Array(MOST_CHARACTERS + 2);

/**
 * Fills `shortenings` with the hash of a text, and of the text less each one character that is not a digit. Returns how
 * many.
 */
function shorten(text: string): number {
  let whole = 0;
  for (let at = 0; at < text.length; at++) whole = (Math.imul(whole, BASE) + text.charCodeAt(at)) | 0;
  let size = 0;
  shortenings[size++] = whole;
  for (let at = 0, prefix = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const next = (Math.imul(prefix, BASE) + code) | 0;
    if (code > 57) shortenings[size++] = whole + Math.imul(prefix - next, POWERS[text.length - 1 - at] as number);
    prefix = next;
  }
  return size;
}

/** Whether one letter added, dropped or replaced, or two swapped, turns one text into the other. */
function oneEditApart(a: string, b: string): boolean {
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && a[start] === b[start]) start++;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) [endA, endB] = [endA - 1, endB - 1];
  const [left, right] = [a.slice(start, endA), b.slice(start, endB)];
  if (/\P{L}/u.test(left + right)) return false;
  return Math.max(left.length, right.length) === 1 || (left.length === 2 && right === `${left[1]}${left[0]}`);
}

/**
 * Finds the missing texts that are within a letter or two of a source text, in time that grows with its length alone.
 */
export class TypoIndex {
  private readonly filter = new Uint8Array(2 ** (FILTER_BITS - 3));
  private readonly byHash = new Map<number, number[]>();
  private readonly skeletons = new Map<number, string>();
  /** The missing texts' words, and whether any source text has them. */
  private readonly inSource = new Map<string, boolean>();
  private readonly sourceLengths = new Array<number>(MOST_CHARACTERS + 3).fill(0);

  add(id: number, text: string, skeleton: string): void {
    const words = wordsOf(text).filter((word) => /^\p{L}+$/u.test(word));
    if (words.join('').length < LEAST_LETTERS - 1 || skeleton.length > MOST_CHARACTERS) return;
    this.skeletons.set(id, skeleton);
    for (const word of words) this.inSource.set(word, false);
    for (const hash of shortenings.subarray(0, shorten(skeleton))) {
      const at = slot(hash);
      this.filter[at >> 3] = (this.filter[at >> 3] as number) | (1 << (at & 7));
      const ids = this.byHash.get(hash);
      if (ids) ids.push(id);
      else this.byHash.set(hash, [id]);
    }
  }

  /** The ids of the missing texts that are close to a source text. Call it once for each, as it also counts them. */
  neighbours(text: string, skeleton: string): number[] {
    if (this.skeletons.size === 0 || skeleton.length > MOST_CHARACTERS + 1) return [];
    this.sourceLengths[skeleton.length] = (this.sourceLengths[skeleton.length] as number) + 1;
    for (const word of wordsOf(text)) if (this.inSource.has(word)) this.inSource.set(word, true);
    const found = new Set<number>();
    for (let n = shorten(skeleton) - 1; n >= 0; n--) {
      const at = slot(shortenings[n] as number);
      if (!((this.filter[at >> 3] as number) & (1 << (at & 7)))) continue;
      for (const id of this.byHash.get(shortenings[n] as number) ?? []) found.add(id);
    }
    return [...found];
  }

  /**
   * Whether a missing text is a typo of its only neighbour, rather than another name or the next code. Call it only
   * after `neighbours` has seen every source text.
   */
  isTypo(id: number, text: string, neighbour: string, neighbourSkeleton: string): boolean {
    const own = this.skeletons.get(id) as string;
    const letters = lettersIn(neighbourSkeleton);
    if (letters < LEAST_LETTERS || !oneEditApart(own, neighbourSkeleton)) return false;
    // Estimates the chance of a coincidence, at four bits a letter. Among very many short names, most have a neighbour.
    const asLong = this.sourceLengths[neighbourSkeleton.length] as number;
    if ((asLong * 25 * letters) / 16 ** letters > COINCIDENCE) return false;

    const [words, neighbourWords] = [wordsOf(text), wordsOf(neighbour)];
    const slips = words.filter((word) => !neighbourWords.includes(word));
    const meant = neighbourWords.filter((word) => !words.includes(word));
    if ([...slips, ...meant].some((word) => /\p{N}/u.test(word))) return false;
    if (slips.some((word) => word.length > 2 && (this.inSource.get(word) || isMonth(word)))) return false;
    const longest = Math.max(0, ...meant.map((word) => word.length));
    const isAbbreviation = (word: string) => word.length < 4 && neighbour.includes(word.toUpperCase());
    return longest >= LEAST_LETTERS || (longest > 2 && letters >= 8 && !meant.some(isAbbreviation));
  }
}
