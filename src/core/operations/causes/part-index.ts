import type { Difference } from '../../findings/hints';
import { skeleton } from '../../values/loose-text';
import { valuesIn } from '../../values/spelled-values';
import { damageOf, tracesOfDamaged, tracesOfWhole } from './damage';
import { type ComparisonContext, differencesOf } from './differences';
import { TypoIndex } from './typos';

/**
 * How a source text relates to the missing text `id`. An empty `differences` means that they are equal. If
 * `differences` is absent, they are only a letter or two apart, which may be a typo.
 */
export interface Relation {
  id: number;
  differences?: Difference[];
}

const NONE: Relation[] = [];
const REMEMBERED = 100_000;
/** Texts with the same letters and digits are compared with at most this many of the source's. */
const MOST_ALIKE = 32;

function addToIndex(index: Map<string, number[]>, tokens: string[], id: number): void {
  for (const token of tokens) {
    const ids = index.get(token);
    if (ids) ids.push(id);
    else if (token) index.set(token, [id]);
  }
}

/** One part of the missing keys, indexed so that each source text finds the few that it resembles. */
export class PartIndex {
  private readonly texts: string[] = [];
  private readonly ids = new Map<string, number>();
  private readonly byKey = new Map<string, number[]>();
  private readonly bySpelling = new Map<string, number[]>();
  private readonly damaged = new Map<string, number[]>();
  private readonly whole = new Map<string, number[]>();
  private readonly typos = new TypoIndex();
  private readonly related = new Map<string, Relation[]>();
  private readonly timesFound = new Map<string, number>();
  private recalled = 0;
  /** Whether some texts were not compared, as too many look alike. */
  isCutShort = false;
  /** Missing texts that some source row has in this part. */
  readonly present = new Set<number>();

  constructor(private readonly sides: ComparisonContext) {}

  /** `key` is what the comparison made of the text. Returns the text's id. */
  add(text: string, key: string, withTypos: boolean): number {
    const known = this.ids.get(text);
    if (known !== undefined) return known;
    const [id, bare] = [this.texts.push(text) - 1, skeleton(text)];
    this.ids.set(text, id);
    addToIndex(this.byKey, [key], id);
    addToIndex(this.bySpelling, this.spellings(text, bare, 0), id);
    addToIndex(this.damaged, tracesOfDamaged(text), id);
    addToIndex(this.whole, tracesOfWhole(text), id);
    if (withTypos && !this.sides.byValue) this.typos.add(id, text, bare);
    return id;
  }

  relate(text: string, key: string): Relation[] {
    // Skip the cache once it is full and has rarely been hit: this part's texts hardly repeat.
    if (this.related.size === REMEMBERED && this.recalled < REMEMBERED / 10) return this.search(text, key);
    const known = this.related.get(text);
    this.recalled += Number(!!known);
    if (known) return known;
    const found = this.search(text, key);
    if (this.related.size < REMEMBERED) this.related.set(text, found);
    return found;
  }

  isTypo(id: number, sourceText: string): boolean {
    return !this.present.has(id) && this.typos.isTypo(id, this.texts[id] as string, sourceText, skeleton(sourceText));
  }

  private spellings(text: string, bare: string, side: 0 | 1): string[] {
    return this.sides.byValue || bare === text ? [bare] : [bare, ...valuesIn(text.trim(), this.sides.formats[side])];
  }

  /** Many texts on both sides may differ only in their marks. Comparing each with each would grow quadratically. */
  private isCrowded(bare: string): boolean {
    if ((this.bySpelling.get(bare)?.length ?? 0) <= MOST_ALIKE) return false;
    const times = (this.timesFound.get(bare) ?? 0) + 1;
    this.timesFound.set(bare, times);
    this.isCutShort ||= times > MOST_ALIKE;
    return times > MOST_ALIKE;
  }

  private search(text: string, key: string): Relation[] {
    const bare = skeleton(text);
    let found: Map<number, Relation> | undefined;
    const note = (ids: number[] | undefined, differences: (id: number) => Difference[] | undefined) => {
      for (const id of ids ?? []) {
        found ??= new Map();
        if (!found.get(id)?.differences) found.set(id, { id, differences: differences(id) });
      }
    };
    note(this.byKey.get(key), (id) => {
      this.present.add(id);
      return [];
    });
    if (this.isCrowded(bare)) return found ? [...found.values()] : NONE;
    for (const token of this.spellings(text, bare, 1))
      note(this.bySpelling.get(token), (id) => differencesOf(this.texts[id] as string, text, this.sides));
    if (this.damaged.size)
      for (const trace of tracesOfWhole(text)) note(this.damaged.get(trace), () => [damageOf(trace)]);
    if (this.whole.size)
      for (const trace of tracesOfDamaged(text)) note(this.whole.get(trace), () => [damageOf(trace)]);
    const explained = found ? [...found.values()].filter(({ differences }) => differences) : NONE;
    const close = this.typos.neighbours(text, bare).filter((id) => !found?.get(id)?.differences);
    return close.length ? [...explained, ...close.map((id) => ({ id }))] : explained;
  }
}
