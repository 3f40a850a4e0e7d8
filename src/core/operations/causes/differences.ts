import type { Difference } from '../../findings/hints';
import { FOLDS as KEY_FOLDS } from '../../values/folds';
import type { Ignorable } from '../../values/key-options';
import { repairEncoding, withoutPunctuation } from '../../values/loose-text';
import { numbersIn, valuesIn } from '../../values/spelled-values';

/** What a comparison of two fields knows beyond their cells. */
export interface ComparisonContext {
  ignored: readonly Ignorable[];
  /** Whether the fields were compared by value. Two numbers or dates that did not match then really are different. */
  byValue: boolean;
  formats: [string | undefined, string | undefined];
}

const { punctuation: _, ...TEXT_FOLDS } = KEY_FOLDS;
/**
 * In the order in which they are applied. Punctuation is handled apart, in `alike`, because a hint may point out more
 * differences of punctuation than the key option can safely ignore.
 */
const FOLDS = {
  encoding: repairEncoding,
  ...(Object.fromEntries(Object.entries(TEXT_FOLDS).map(([kind, fold]) => [kind, fold.text])) as Record<
    keyof typeof TEXT_FOLDS,
    (text: string) => string
  >),
};

/** The places where punctuation or spaces stand between digits, each as the number of digits after it. */
const digitBreaks = (text: string) =>
  Array.from(text.matchAll(/(?<=\d)[^\p{L}\d]+(?=\d)/gu), ({ index }) => text.slice(index).replace(/\D/g, '').length);

/**
 * Whether the punctuation in two texts gives them different meanings: `1.5` is not `15`, `12-3` is not `1-23`, and
 * `-007` is not `7`. A long code such as `4000.10` may still be `400010`.
 */
function marksMatter(a: string, b: string, { formats }: ComparisonContext): boolean {
  const [fewer = [], more = []] = [digitBreaks(a), digitBreaks(b)].sort((x, y) => x.length - y.length);
  if (fewer.some((at) => !more.includes(at))) return true;
  if ([/^\s*[-\u2212]\d[^\p{L}]*$/u, /%/].some((mark) => mark.test(a) !== mark.test(b))) return true;
  if (fewer.length < more.length && [a, b].some((text) => /^\d{1,3}$/.test(text))) return true;
  const [left, right] = [numbersIn(a, formats[0]), numbersIn(b, formats[1])];
  const otherNumber = left.length > 0 && right.length > 0 && !left.some((value) => right.includes(value));
  return otherNumber && (a.replace(/\D/g, '').length < 6 || left[0]?.startsWith('-') !== right[0]?.startsWith('-'));
}

function sameValue(a: string, b: string, { formats }: ComparisonContext): boolean {
  const [unitA, unitB] = [a, b].map((text) => /\p{Sc}/u.exec(text)?.[0]);
  const values = valuesIn(b, formats[1]);
  return (!unitA || !unitB || unitA === unitB) && valuesIn(a, formats[0]).some((value) => values.includes(value));
}

function alike(one: string, other: string, forgiven: readonly Difference[], sides: ComparisonContext): boolean {
  let [a, b] = [one, other];
  for (const [kind, fold] of Object.entries(FOLDS)) {
    if (forgiven.includes(kind as Difference)) [a, b] = [fold(a), fold(b)];
  }
  if (a === b) return true;
  if (forgiven.includes('format') && sameValue(a, b, sides)) return true;
  if (!forgiven.includes('punctuation')) return false;
  const bare = (text: string) =>
    forgiven.includes('leading-zeros') ? FOLDS['leading-zeros'](withoutPunctuation(text)) : withoutPunctuation(text);
  return bare(a) === bare(b) && !marksMatter(a, b, sides);
}

const RULES: Difference[] = [
  'spaces',
  'inner-spaces',
  'case',
  'leading-zeros',
  'accents',
  'punctuation',
  'format',
  'encoding',
];

/** The fewest ways in which two texts that did not match differ, or nothing if no rule explains it. */
export function differencesOf(a: string, b: string, sides: ComparisonContext): Difference[] | undefined {
  const { ignored, byValue, formats } = sides;
  const isValue = (text: string, side: 0 | 1) => !/^0\d+$/.test(text) && valuesIn(text, formats[side]).length > 0;
  if (byValue && isValue(a, 0) && isValue(b, 1)) return undefined;
  const single = RULES.find((rule) => alike(a, b, [...ignored, rule], sides));
  if (single) return [single];
  if (!alike(a, b, RULES, sides)) return undefined;
  return RULES.reduceRight((needed, rule) => {
    const others = needed.filter((other) => other !== rule);
    return alike(a, b, [...ignored, ...others], sides) ? others : needed;
  }, RULES);
}
