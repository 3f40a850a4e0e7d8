import type { Unsettled } from '../fields/notes';

export type UnsettledIn = Unsettled & { dataset: string };

/**
 * One way of reading the unsettled fields. Working out an operation under it also records which of them were used,
 * so that the operation can be worked out again the other way.
 */
export class Assumptions {
  readonly used = new Map<string, UnsettledIn>();

  constructor(private readonly flipped: readonly string[] = []) {}

  /** Whether to take the field's other reading. Fields that are spelled alike are taken to be meant alike. */
  takesOther(unsettled: UnsettledIn): boolean {
    const { dataset, field, profile, doubt } = unsettled;
    const marks = profile.reading?.kind === 'number' ? /[.,]/ : /[-/]/;
    const key =
      doubt === 'rival' && profile.examples && !field.rival
        ? `${profile.reading?.kind} ${marks.exec(profile.examples[0]?.text ?? '')}`
        : JSON.stringify([dataset, field.name, doubt]);
    if (!this.used.has(key)) this.used.set(key, unsettled);
    return this.flipped.includes(key);
  }

  /** Each doubt taken the other way on its own, then all at once. */
  alternatives(): { assumptions: Assumptions; about: UnsettledIn }[] {
    const keys = [...this.used.keys()];
    return [...keys.map((key) => [key]), ...(keys.length > 1 ? [keys] : [])].map((flipped) => ({
      assumptions: new Assumptions(flipped),
      about: this.used.get(flipped[0] as string) as UnsettledIn,
    }));
  }
}
