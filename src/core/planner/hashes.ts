// When the hash of a key can rule rows out.

import type { Comparison, Operand } from '../query/keys';

export interface ComparedPair extends Comparison {
  operands: [target: Operand, source: Operand];
}

/**
 * Whether cells that are the same key under this comparison are sure to have the same hash. That is not so for dates
 * that are spelled in several ways, say. `ascii` tells whether the cells are all plain ASCII.
 */
export function isHashSure({ as, ignored, spellingVaries, operands }: ComparedPair, ascii: boolean): boolean {
  // The hash drops zeros that end a fraction, and these options can change what a fraction is.
  const keepsMarks = !ignored.includes('punctuation') && !ignored.includes('inner-spaces');
  return operands.every(({ profile: { codes, odd } }) =>
    as === 'text'
      ? (ascii || ignored.length === 0) && keepsMarks && codes !== 'decimal-places'
      : !spellingVaries && !odd,
  );
}
