// Helpers that the searches for causes share, to select and compare the parts of a key.

import type { Value } from '../../base/engine';
import type { ComparedPair } from '../../planner/hashes';
import { isAscii } from '../../values/loose-text';
import { settledFormat } from '../../values/spelled-values';
import type { ComparisonContext } from './differences';

export const sidesOf = ({ operands: [a, b], as, ignored }: ComparedPair): ComparisonContext => ({
  ignored,
  byValue: as !== 'text',
  formats: [settledFormat(a.profile), settledFormat(b.profile)],
});

export const normalised = (text: Value | undefined): string =>
  isAscii(text as string) ? (text as string) : (text as string).normalize();

/**
 * The columns to select for one side of a key: each part's text, and what the comparison makes of it where that is
 * not the text itself. `keyAt` gives the position of the second.
 */
export function keyColumns(pairs: ComparedPair[], side: 'target' | 'source') {
  const columns = pairs.map(({ operands }) => operands[side === 'target' ? 0 : 1].text);
  const keyAt = pairs.map((pair, at) =>
    pair.as === 'text' && pair.ignored.length === 0 ? at : columns.push(pair.asText(pair[side])) - 1,
  );
  return { sql: columns.join(', '), width: columns.length, keyAt };
}
