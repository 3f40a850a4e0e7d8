import type { Dialect } from '../sql/dialect';
import { ACCENT, LETTER, VISIBLE } from '../sql/dialect';
import { literal } from '../sql/quoting';

/**
 * The functions whose result can change from run to run. All others are allowed on Trino: a formula has no FROM, so
 * beside its row it can depend only on chance, the clock and the session.
 */
const UNREPEATABLE = /^(?:rand|random|uuid|shuffle|now|current_\w+|local\w+)$/;

export const TRINO: Dialect = {
  name: 'Trino',
  nfc: (text) => `normalize(${text}, NFC)`,
  withoutAccents: (text) => `normalize(regexp_replace(normalize(${text}, NFD), '(${LETTER})${ACCENT}+', '$1'), NFC)`,
  replace: (text, pattern, by) => `regexp_replace(${text}, ${literal(pattern)}, '${by}')`,
  isBlank: (text) => `NOT regexp_like(${text}, '${VISIBLE}')`,
  allows: (name) => name !== '' && !UNREPEATABLE.test(name),
};
