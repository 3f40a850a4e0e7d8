import { literal } from './quoting';
import { FUNCTIONS } from './vocabulary';

/** The few things that DuckDB and Trino spell differently in the SQL that both are given. */
export interface Dialect {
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

const LETTER = String.raw`[\p{Latin}\p{Greek}]`;
const ACCENT = '[\u0300-\u036f]';
const VISIBLE = String.raw`[^\p{Z}\p{Cc}\p{Cf}]`;

export const DUCKDB: Dialect = {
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

/** A formula has no FROM, so on Trino only chance, the clock and the session can come into it. */
const UNREPEATABLE = /^(?:rand|random|uuid|shuffle|now|current_\w+|local\w+)$/;

export const TRINO: Dialect = {
  nfc: (text) => `normalize(${text}, NFC)`,
  withoutAccents: (text) => `normalize(regexp_replace(normalize(${text}, NFD), '(${LETTER})${ACCENT}+', '$1'), NFC)`,
  replace: (text, pattern, by) => `regexp_replace(${text}, ${literal(pattern)}, '${by}')`,
  isBlank: (text) => `NOT regexp_like(${text}, '${VISIBLE}')`,
  allows: (name) => name !== '' && !UNREPEATABLE.test(name),
};
