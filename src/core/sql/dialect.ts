import { literal } from './quoting';
import { FUNCTIONS } from './vocabulary';

/** The pieces of SQL that differ between engines. Each method but `allows` takes SQL and returns SQL. */
export interface Dialect {
  name: string;
  nfc(text: string): string;
  /** Takes the accents off Latin and Greek letters. */
  withoutAccents(text: string): string;
  /** Replaces every match. In `by`, `$1` is the pattern's first group. */
  replace(text: string, pattern: string, by: string): string;
  /** Whether a text is nothing but spaces and invisible characters. */
  isBlank(text: string): string;
  /** Whether formulas may call a function. */
  allows(name: string): boolean;
}

export const LETTER = String.raw`[\p{Latin}\p{Greek}]`;
export const ACCENT = '[\u0300-\u036f]';
export const VISIBLE = String.raw`[^\p{Z}\p{Cc}\p{Cf}]`;

export const DUCKDB: Dialect = {
  name: 'DuckDB',
  nfc: (text) => `nfc_normalize(${text})`,
  // `strip_accents` takes the marks off every script, so it is given one letter at a time.
  withoutAccents: (
    text,
  ) => `CASE WHEN strlen(${text}) = length(${text}) THEN ${text} ELSE array_to_string(list_transform(
    regexp_extract_all(${text}, '(?s)${LETTER}${ACCENT}*|.'), lambda "#c": if(regexp_matches("#c", '${LETTER}'), strip_accents("#c"), "#c")), '') END`,
  replace: (text, pattern, by) => `regexp_replace(${text}, ${literal(pattern)}, '${by.replaceAll('$', '\\')}', 'g')`,
  isBlank: (text) =>
    `CASE WHEN ascii(${text}) BETWEEN 33 AND 126 THEN false ELSE NOT regexp_matches(${text}, '${VISIBLE}') END`,
  allows: (name) => FUNCTIONS.includes(name),
};
