import { FUNCTIONS } from './vocabulary';

/** The few things that DuckDB and Trino spell differently in the SQL that both are given. */
export interface Dialect {
  nfc(text: string): string;
  withoutAccents(text: string): string;
  /** Replaces every match, with the pattern's first group or with nothing. */
  replace(text: string, pattern: string, withGroup: boolean): string;
  /** Whether formulas may call a function. */
  allows(name: string): boolean;
  /** Whether a division inside `round` is a double that needs mending. */
  mendsRounding: boolean;
}

export const DUCKDB: Dialect = {
  nfc: (text) => `nfc_normalize(${text})`,
  withoutAccents: (text) => `strip_accents(${text})`,
  replace: (text, pattern, withGroup) => `regexp_replace(${text}, '${pattern}', '${withGroup ? '\\1' : ''}', 'g')`,
  allows: (name) => FUNCTIONS.includes(name),
  mendsRounding: true,
};

/** A formula has no FROM, so on Trino only chance, the clock and the session can come into it. */
const UNREPEATABLE = /^(?:rand|random|uuid|shuffle|now|current_\w+|local\w+)$/;

export const TRINO: Dialect = {
  nfc: (text) => `normalize(${text}, NFC)`,
  withoutAccents: (text) => `normalize(regexp_replace(normalize(${text}, NFD), '\\p{M}'), NFC)`,
  replace: (text, pattern, withGroup) => `regexp_replace(${text}, '${pattern}', '${withGroup ? '$1' : ''}')`,
  allows: (name) => name !== '' && !UNREPEATABLE.test(name),
  mendsRounding: false,
};
