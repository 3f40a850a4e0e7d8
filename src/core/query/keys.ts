// Decides how two fields or formulas are compared as keys, and builds the SQL for it.

import { Refusal } from '../base/problem';
import { quoted } from '../base/words';
import { type Dialect, DUCKDB } from '../sql/dialect';
import { isApproximate, placesOfType, quotientAsDecimal } from '../sql/exact-numbers';
import { literal } from '../sql/quoting';
import type { Field } from '../tables/table';
import { isIsoDay } from '../values/dates';
import { foldedSql } from '../values/folds';
import type { ComparedAs, Ignorable } from '../values/key-options';
import { unitSql } from '../values/number-sql';
import { EXPONENT, MARK, type NumberNotation } from '../values/numbers';
import type { Notation, Profile } from '../values/profile';
import type { Typed } from './scope';

/** One side of a pair: a field or a formula. */
export interface Operand {
  name: string;
  field?: Field;
  dialect: Dialect;
  profile: Profile;
  /** SQL for its text. */
  text: string;
  /** SQL for its value under `profile.notation`. */
  value(): string;
  /** Where `value` lacks digits that the engine cannot hold: SQL for the whole value, as `valueText` would write it. */
  longText?(): string;
  /** Its type, where the engine can compare that exactly only with the same type. */
  inexact?: string;
}

/** SQL for the two sides of a pair, which are equal exactly when the keys match. NULL is an empty key. */
export interface Comparison {
  target: string;
  source: string;
  as: ComparedAs;
  ignored: readonly Ignorable[];
  /** Turns the SQL in `target` or `source` into SQL for a text. The texts are equal exactly when the keys match. */
  asText(side: string): string;
  /** Whether equal values may be spelled differently. */
  spellingVaries: boolean;
  notes: string[];
}

function textKey({ text, dialect }: Operand, ignored: readonly Ignorable[] = []): string {
  const folded = foldedSql(dialect.nfc(text), ignored, dialect);
  return ignored.includes('spaces') ? `nullif(${folded}, '')` : folded;
}

/** The operand, with a cell that holds only spaces as empty. */
export const blankAsEmpty = (operand: Operand): Operand => ({
  ...operand,
  text: `if(${operand.dialect.isBlank(operand.text)}, NULL, ${operand.text})`,
});

export function formulaOperand(formula: string, { sql, type }: Typed): Operand {
  const text = `${sql}::VARCHAR`;
  const known = { name: formula, dialect: DUCKDB, text, value: () => sql };
  if (/^(?:DATE|TIMESTAMP)/.test(type)) {
    const notation: Notation = { kind: 'date', format: 'date-ymd', days: [], time: 'iso', timestamp: true, fits: 1 };
    return { ...known, profile: { type: 'timestamp', filled: 1, nulls: [], notation } };
  }
  const approximate = isApproximate(type);
  const places = approximate ? 18 : placesOfType(type);
  if (places === undefined || type.endsWith('[]')) return { ...known, profile: { type: 'text', filled: 1, nulls: [] } };
  const notation: Notation = {
    kind: 'number',
    format: 'number-point',
    style: 'plain',
    places,
    wholeDigits: 38 - places,
    fits: 1,
  };
  return {
    ...known,
    value: () => (approximate ? quotientAsDecimal(sql) : sql),
    profile: { type: 'number', filled: 1, nulls: [], notation },
  };
}

const numbersOf = ({ notation }: Profile): NumberNotation | undefined =>
  notation?.kind === 'number' ? notation : undefined;

/** What a field's cells can be compared as. `12E3` and `12 kg` are values only if the user said so. */
export function valueKind(profile: Profile): ComparedAs {
  const style = numbersOf(profile)?.style;
  const onlyIfSet = profile.type === 'text' && (style === 'chosen' || style === 'measured');
  return !profile.notation || onlyIfSet ? 'text' : profile.notation.kind;
}

/** Whether equal numbers of two fields may be in different units. A bare number is in any currency, but not in `kg`. */
export function unitsMayDiffer(one: Profile, other: Profile): boolean {
  const [a, b] = [numbersOf(one), numbersOf(other)];
  if (!a || !b) return false;
  const bothHaveUnits = [a, b].every(({ unit, mixedUnits }) => unit || mixedUnits);
  const differ = a.unit !== b.unit || !!a.mixedUnits || !!b.mixedUnits;
  return differ && (bothHaveUnits || a.style === 'measured' || b.style === 'measured');
}

function naturalComparison(a: Profile, b: Profile): ComparedAs {
  const bothMixed = a !== b && a.type === 'text' && b.type === 'text';
  const otherUnits = unitsMayDiffer(a, b) && ![a, b].some((profile) => numbersOf(profile)?.mixedUnits);
  return a.codes || b.codes || bothMixed || otherUnits || valueKind(a) !== valueKind(b) ? 'text' : valueKind(a);
}

/** SQL for a number or date as canonical text, so that equal values get equal text whatever their SQL types. */
export const valueText = (value: string, as: ComparedAs, dialect: Dialect) =>
  as === 'date'
    ? `CAST(CAST(${value} AS TIMESTAMP) AS VARCHAR)`
    : dialect.replace(
        dialect.replace(`CAST(${value} AS VARCHAR)`, String.raw`(\.\d*[1-9])0+\z`, '$1'),
        String.raw`\.0*\z`,
        '',
      );

/** SQL for a number's unit, or empty text. */
export function unitOf({ text, profile }: Operand): string {
  const notation = numbersOf(profile);
  return notation && notation.style !== 'plain' ? `coalesce(${unitSql(text, notation)}, '')` : "''";
}

/** SQL for a key as text: the canonical text of its value, or the cell's own text if it has no value. */
function valueOrText(operand: Operand, as: ComparedAs, ignored: readonly Ignorable[], withUnit: boolean): string {
  const { text, dialect, profile } = operand;
  const value = operand.longText?.() ?? valueText(operand.value(), as, dialect);
  const whole = withUnit ? `${value} || ${unitOf(operand)}` : value;
  const canonical = profile.textAsKeys
    ? `CASE WHEN NOT regexp_matches(${text}, ${literal(`${EXPONENT}|${MARK}`)}) THEN ${whole} END`
    : whole;
  const odd = `'~' || ${textKey(operand, ignored)}`;
  // If the ignore options leave a whole number, as when `071` loses its zero, it must match that number.
  const mended = ignored.length ? dialect.replace(odd, String.raw`\A~(\d+)\z`, '$1') : odd;
  return `'=' || ${profile.odd || profile.textAsKeys ? `coalesce(${canonical}, ${mended})` : canonical}`;
}

const hasOneSpelling = (notation: Notation) =>
  notation.kind === 'date' ? isIsoDay(notation) : notation.style === 'plain' && notation.places === 0;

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

/** The options under which another pair of fields is compared in the same way. */
export const optionsOf = (comparison?: Comparison): Required<Options> => ({
  compare: comparison?.as ?? 'text',
  ignore: [...(comparison?.ignored ?? [])],
});

/**
 * The comparison where one side has no cells. The filled side is compared as it would be with itself, so that its rows
 * still group by key. Its key is cast to text, which is the type of the empty side.
 */
function againstNothing(filled: Operand, empty: Operand, options: Options, emptySide: 'target' | 'source'): Comparison {
  const own = compareKeys(filled, filled, options);
  const key = `(${own.target})::VARCHAR`;
  return { ...own, target: key, source: key, [emptySide]: empty.text, asText: String, spellingVaries: false };
}

/** Turns a pair into a comparison, for every operation. For a key within one dataset, pass its operand twice. */
export function compareKeys(target: Operand, source: Operand, options: Options): Comparison {
  const [a, b, ignored] = [target.profile, source.profile, options.ignore ?? []];
  if (target.inexact !== source.inexact) {
    const message = `${target.dialect.name} cannot compare ${quoted(target.name)} with ${quoted(source.name)} exactly, as only one of them is of type ${target.inexact ?? source.inexact}. Cast them to one type in the queries.`;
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
  if (as === 'text' || !a.notation || !b.notation) {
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
  const sizes = [a.notation, b.notation].flatMap((notation) => (notation.kind === 'number' ? [notation] : []));
  const noCommonType =
    Math.max(0, ...sizes.map((r) => r.places)) + Math.max(0, ...sizes.map((r) => r.wholeDigits)) > 38;
  const withUnit = unitsMayDiffer(a, b);
  const mixed =
    noCommonType ||
    withUnit ||
    [target, source].some(({ profile, longText }) => profile.odd || profile.textAsKeys || longText);
  const key = (operand: Operand) => (mixed ? valueOrText(operand, as, ignored, withUnit) : operand.value());
  return {
    target: key(target),
    source: key(source),
    as,
    ignored,
    asText: mixed ? String : (side) => valueText(side, as, target.dialect),
    spellingVaries: !(hasOneSpelling(a.notation) && hasOneSpelling(b.notation)),
    notes,
  };
}
