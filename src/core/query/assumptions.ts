import type { Unsettled } from './field-notes';

export type UnsettledIn = Unsettled & { dataset: string };

/**
 * One choice of notation for each unsettled field. Working out an operation under it also records which of those fields
 * were used, so that the operation can be worked out again with the other choices.
 */
export class Assumptions {
  readonly used = new Map<string, UnsettledIn>();

  constructor(private readonly flipped: readonly string[] = []) {}

  /**
   * Whether to take the field's other notation. It also records the doubt for `alternatives`. Fields whose ambiguous
   * cells are of the same kind and use the same mark switch together.
   */
  takesOther(unsettled: UnsettledIn): boolean {
    const { dataset, field, profile, doubt } = unsettled;
    const marks = profile.notation?.kind === 'number' ? /[.,]/ : /[-/]/;
    const key =
      doubt === 'rival' && profile.examples && !field.rival
        ? `${profile.notation?.kind} ${marks.exec(profile.examples[0]?.text ?? '')}`
        : JSON.stringify([dataset, field.name, doubt]);
    if (!this.used.has(key)) this.used.set(key, unsettled);
    return this.flipped.includes(key);
  }

  /** The other assumptions to try: each recorded doubt switched on its own, then all of them at once. */
  alternatives(): { assumptions: Assumptions; about: UnsettledIn }[] {
    const keys = [...this.used.keys()];
    return [...keys.map((key) => [key]), ...(keys.length > 1 ? [keys] : [])].map((flipped) => ({
      assumptions: new Assumptions(flipped),
      about: this.used.get(flipped[0] as string) as UnsettledIn,
    }));
  }
}
