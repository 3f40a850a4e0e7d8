import type { Dialect } from '../sql/dialect';
import type { Ignorable } from './key-options';

/** Removes one kind of difference from a key, such as letter case. `sql` and `text` must give the same result. */
interface Fold {
  sql(text: string, dialect: Dialect): string;
  text(text: string): string;
}

/** A fold made of replacements, with patterns that JavaScript and every engine read alike. */
function replacing(...steps: [pattern: string, by: string][]): Fold {
  const compiled = steps.map(([pattern, by]) => [new RegExp(pattern, 'gu'), by] as const);
  const anchored = (pattern: string) => pattern.replace(/(^|\|)\^/g, '$1\\A').replace(/\$(?=\||$)/g, '\\z');
  return {
    sql: (text, dialect) => steps.reduce((sql, [pattern, by]) => dialect.replace(sql, anchored(pattern), by), text),
    text: (text) => compiled.reduce((folded, [pattern, by]) => folded.replace(pattern, by), text),
  };
}

const SPACE = String.raw`[\t\n\f\r\p{Z}]`;
const MARKS = String.raw`[\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Pc}.,;:!?/\\*"'´\x60 ]+`;
const DIGIT_BREAK: [string, string] = [String.raw`([0-9])[\p{Pd}/_ ]+([0-9])`, '$1-$2'];

/** Letters whose stroke or dots Unicode does not count as a mark of a Latin or Greek letter. */
const [STROKED, PLAIN] = ['øØłŁđĐıёЁ', 'oOlLdDiеЕ'];

/** In the order in which they are applied. */
export const FOLDS: Record<Ignorable, Fold> = {
  'inner-spaces': replacing([`${SPACE}+`, ' '], [String.raw`[\p{Cc}\p{Cf}]`, ''], [' +', ' ']),
  spaces: replacing([`^${SPACE}+|${SPACE}+$`, '']),
  // Only Latin and Greek letters lose their marks. In scripts such as Devanagari and kana, a mark changes the word.
  accents: {
    sql: (text, dialect) => `translate(${dialect.withoutAccents(text)}, '${STROKED}', '${PLAIN}')`,
    text: (text) =>
      text
        .normalize('NFD')
        .replace(/(?<=[\p{Script=Latin}\p{Script=Greek}])[\u0300-\u036f]+/gu, '')
        .normalize()
        .replace(new RegExp(`[${STROKED}]`, 'g'), (letter) => PLAIN[STROKED.indexOf(letter)] as string),
  },
  // Going through capitals also joins letters that have two small forms, such as σ and ς.
  case: { sql: (text) => `lower(upper(${text}))`, text: (text) => text.toUpperCase().toLowerCase() },
  // Punctuation is removed where it touches a letter. Between digits it is kept, so that `1.5` differs from `15` and
  // `12-3` from `1-23`. The last replacement runs twice, since its matches can overlap.
  punctuation: replacing(
    [String.raw`(\p{L})${MARKS}`, '$1'],
    [String.raw`${MARKS}(\p{L})`, '$1'],
    DIGIT_BREAK,
    DIGIT_BREAK,
  ),
  'leading-zeros': replacing([String.raw`^0+([\p{L}\p{N}])`, '$1']),
};

const ORDER = Object.keys(FOLDS) as Ignorable[];
const inOrder = (ignored: readonly Ignorable[]) => ORDER.filter((option) => ignored.includes(option));

export function foldedText(text: string, ignored: readonly Ignorable[]): string {
  let folded = text;
  for (const option of ORDER) if (ignored.includes(option)) folded = FOLDS[option].text(folded);
  return folded;
}

export const foldedSql = (text: string, ignored: readonly Ignorable[], dialect: Dialect): string =>
  inOrder(ignored).reduce((sql, option) => FOLDS[option].sql(sql, dialect), text);
