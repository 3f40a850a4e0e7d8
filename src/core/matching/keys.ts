import { isIsoDay } from '../fields/dates';
import type { Profile, ValueReading } from '../fields/profile';
import { Refusal } from '../problem';
import type { Typed } from '../runs/scope';
import { type Dialect, DUCKDB } from '../sql/dialect';
import { quoted } from '../words';
import type { ComparedAs, Ignorable } from './options';

/** One side of a pair: a field or a formula. */
export interface Operand {
  name: string;
  dialect: Dialect;
  profile: Profile;
  /** SQL for its text. */
  text: string;
  /** SQL for its value under `profile.reading`. */
  value(): string;
  /** Its type, where the engine can compare that exactly only with the same type. */
  inexact?: string;
}

/** SQL for the two sides of a pair, which are equal exactly when the keys match. NULL is an empty key. */
export interface Comparison {
  target: string;
  source: string;
  as: ComparedAs;
  ignored: readonly Ignorable[];
  /** Either side as text, which is equal exactly when the sides are. */
  asText(side: string): string;
  /** Whether equal values may be spelled differently. */
  spellingVaries: boolean;
  notes: string[];
}

const SPACES = String.raw`[\t\n\f\r\p{Z}]+`;

function textKey({ text, dialect }: Operand, ignored: readonly Ignorable[] = []): string {
  let sql = dialect.nfc(text);
  if (ignored.includes('spaces')) sql = `nullif(${dialect.replace(sql, `\\A${SPACES}|${SPACES}\\z`, false)}, '')`;
  if (ignored.includes('accents')) sql = dialect.withoutAccents(sql);
  // Going through capitals also joins letters that have two small forms, such as σ and ς.
  if (ignored.includes('case')) sql = `lower(upper(${sql}))`;
  if (ignored.includes('leading-zeros')) sql = dialect.replace(sql, String.raw`\A0+([\p{L}\p{N}])`, true);
  return sql;
}

export function formulaOperand(formula: string, { sql, type }: Typed): Operand {
  const text = `${sql}::VARCHAR`;
  const known = { name: formula, dialect: DUCKDB, text, value: () => sql };
  if (/^(?:DATE|TIMESTAMP)/.test(type)) {
    const reading: ValueReading = { kind: 'date', format: 'date-ymd', days: [], time: 'iso', timestamp: true, fits: 1 };
    return { ...known, profile: { type: 'timestamp', filled: 1, nulls: [], reading } };
  }
  if (!/INT|^DECIMAL|^DOUBLE|^FLOAT/.test(type) || /INTERVAL|\[/.test(type))
    return { ...known, profile: { type: 'text', filled: 1, nulls: [] } };
  const approximate = type === 'DOUBLE' || type === 'FLOAT';
  const places = approximate ? 10 : Number(/,(\d+)\)/.exec(type)?.[1] ?? 0);
  const reading: ValueReading = {
    kind: 'number',
    format: 'number-point',
    style: 'plain',
    places,
    wholeDigits: 38 - places,
    fits: 1,
  };
  return {
    ...known,
    value: () => (approximate ? `${sql}::DECIMAL(38, 10)` : sql),
    profile: { type: 'number', filled: 1, nulls: [], reading },
  };
}

/** What a field's cells can be compared as. Exponents and unit words are values only if the user said so. */
function valueKind({ type, reading }: Profile): ComparedAs {
  const loose = reading && (reading.kind === 'number' ? reading.style : reading.time) === 'loose';
  return !reading || (loose && type === 'text') ? 'text' : reading.kind;
}

const unitOf = ({ reading }: Profile) => (reading?.kind === 'number' ? reading.unit : undefined);

function naturalComparison(a: Profile, b: Profile): ComparedAs {
  const bothMixed = a !== b && a.type === 'text' && b.type === 'text';
  const otherUnits = unitOf(a) && unitOf(b) && unitOf(a) !== unitOf(b);
  return a.codes || b.codes || bothMixed || otherUnits || valueKind(a) !== valueKind(b) ? 'text' : valueKind(a);
}

/** One text per value, whatever its type. */
const valueText = (value: string, as: ComparedAs, dialect: Dialect) =>
  as === 'date'
    ? `CAST(CAST(${value} AS TIMESTAMP) AS VARCHAR)`
    : dialect.replace(
        dialect.replace(`CAST(${value} AS VARCHAR)`, String.raw`(\.\d*[1-9])0+\z`, true),
        String.raw`\.0*\z`,
        false,
      );

/** Lets values and odd cells share a column. */
function valueOrText(operand: Operand, as: ComparedAs, ignored?: readonly Ignorable[]): string {
  const canonical = valueText(operand.value(), as, operand.dialect);
  const odd = `'~' || ${textKey(operand, ignored)}`;
  // What the options make a whole number, as `071` without its zero, is that number.
  const mended = ignored?.length ? operand.dialect.replace(odd, String.raw`\A~(\d+)\z`, true) : odd;
  return `'=' || ${operand.profile.odd ? `coalesce(${canonical}, ${mended})` : canonical}`;
}

const hasOneSpelling = (reading: ValueReading) =>
  reading.kind === 'date' ? isIsoDay(reading) : reading.style === 'plain' && reading.places === 0;

function textNotes(target: Operand, source: Operand): string[] {
  const sides = target === source ? [target] : [target, source];
  const notes = sides
    .filter(({ profile }) => profile.codes === 'decimal-places')
    .map(
      ({ name, profile }) =>
        `${quoted(name)} holds both ${profile.examples?.map(({ text }) => text).join(' and ')}, so it may hold codes and was compared as text.`,
    );
  const types = sides.map(({ profile }) => (profile.type === 'timestamp' ? 'date' : profile.type));
  if (notes.length === 0 && types[0] !== types.at(-1) && sides.every(({ profile }) => profile.filled > 0)) {
    notes.push(`${quoted(target.name)} (${types[0]}) and ${quoted(source.name)} (${types[1]}) were compared as text.`);
  }
  return notes;
}

type Options = { ignore?: Ignorable[]; compare?: ComparedAs };

/** The filled side keeps its own idea of which cells are the same key, as text, which the empty side also is. */
function againstNothing(filled: Operand, empty: Operand, options: Options, emptySide: 'target' | 'source'): Comparison {
  const own = compareKeys(filled, filled, options);
  const key = `(${own.target})::VARCHAR`;
  return { ...own, target: key, source: key, [emptySide]: empty.text, asText: String, spellingVaries: false };
}

/** Turns a pair into a comparison, for every operation. For a key within one dataset, pass its operand twice. */
export function compareKeys(target: Operand, source: Operand, options: Options): Comparison {
  const [a, b, ignored] = [target.profile, source.profile, options.ignore ?? []];
  if (target.inexact !== source.inexact) {
    const message = `Trino cannot compare ${quoted(target.name)} with ${quoted(source.name)} exactly, as only one of them is of type ${target.inexact ?? source.inexact}. Cast them to one type in the queries.`;
    throw new Refusal('data', message);
  }
  // A side with no cells has no type to go by, and matches nothing.
  if (target !== source && b.filled === 0) return againstNothing(target, source, options, 'source');
  if (target !== source && a.filled === 0) return againstNothing(source, target, options, 'target');
  const possible = options.compare === 'text' || (valueKind(a) === options.compare && valueKind(b) === options.compare);
  const as = options.compare && possible ? options.compare : naturalComparison(a, b);
  const unmet = options.compare && !possible && a.filled > 0 && b.filled > 0;
  const notes = unmet
    ? [
        `${quoted(target.name)} and ${quoted(source.name)} no longer both hold ${options.compare}s, so they were compared as ${as}.`,
      ]
    : [];
  if (as === 'text' || !a.reading || !b.reading) {
    const [left, right] = [textKey(target, ignored), textKey(source, ignored)];
    return {
      target: left,
      source: right,
      as: 'text',
      ignored,
      asText: String,
      spellingVaries: false,
      notes: unmet ? notes : textNotes(target, source),
    };
  }
  const sizes = [a.reading, b.reading].flatMap((reading) => (reading.kind === 'number' ? [reading] : []));
  const noCommonType =
    Math.max(0, ...sizes.map((r) => r.places)) + Math.max(0, ...sizes.map((r) => r.wholeDigits)) > 38;
  const mixed = a.odd || b.odd || noCommonType;
  const key = (operand: Operand) => (mixed ? valueOrText(operand, as, ignored) : operand.value());
  return {
    target: key(target),
    source: key(source),
    as,
    ignored,
    asText: mixed ? String : (side) => valueText(side, as, target.dialect),
    spellingVaries: !(hasOneSpelling(a.reading) && hasOneSpelling(b.reading)),
    notes,
  };
}
