// Left to itself, DuckDB rounds: it gives `coalesce` the places of one argument, works `%` and `floor` out in doubles,
// and reads '0.004' beside an amount as 0.00. This rewrites a formula, from the inside out, so that everything but
// division is exact or an error.
import { quoted } from '../base/words';
import {
  decimal,
  failing,
  fittingDouble,
  isApproximate,
  placesOfType,
  placesShown,
  plainLiteral,
  quotientAsDecimal,
  roundedToEven,
  withGoodDigits,
} from './exact-numbers';
import type { Expression } from './formula';
import { literal } from './quoting';
import { parse, type Syntax } from './syntax';
import { formulaError, type Token } from './tokens';

/** What a formula needs to know of a field, beyond its type. */
export interface FieldFacts {
  name: string;
  /** The currency or other unit that all its numbers have. */
  unit?: string;
  /** Set if its values have more digits than its SQL type holds: SQL for the extra digits, and SQL to sort by them. */
  rest?: { digits: string; order: string };
  /** Rewrites a date that is written in the field's notation as an ISO date. Any other text is returned unchanged. */
  isoDate(text: string): string;
  /**
   * Call this wherever the result depends on how the field sorts. If that order is in doubt and the other one is being
   * tried, it returns a function that wraps SQL to sort the other way.
   */
  otherOrder(): Promise<((sql: string) => string) | undefined>;
}

export interface Surroundings {
  /** The engine's types for expressions. */
  typesOf(sqls: string[]): Promise<string[]>;
  fieldAt(token: Token): FieldFacts | undefined;
}

/** A part of a formula, rewritten as SQL. */
interface Term {
  sql: string;
  /** The fields whose values reach its result directly or through a sum. Their units must agree. */
  fields: FieldFacts[];
  /** Set for a text in quotes. */
  text?: string;
  /**
   * Set for a field with more digits than its SQL type holds. `sql` then fails on a row that has extra digits, `held`
   * is the value without them, and `order` sorts by them.
   */
  long?: { held: string; order: string };
}
type Typed = Term & { type: string };

const ROUNDING = ['round', 'round_even', 'floor', 'ceil', 'ceiling', 'trunc'];
const CHOOSING = ['case', 'if', 'coalesce', 'ifnull', 'greatest', 'least', 'list'];
const COMPARING = ['=', '<', 'between', 'in', 'nullif', 'list_contains', 'list_position'];
const INEXACT = ['sqrt', 'exp', 'ln', 'log', 'log10', 'log2'];
const POWERS = ['^', 'pow', 'power'];
/** These look at nothing finer than a second, so a time's further digits cannot matter to them. */
const CALENDAR = /^(?:is|year\w*|quarter|month\w*|week\w*|iso\w+|day\w*|hour|minute|second|last_day|date_?trunc)$/;
const ADDING = ['+', '-'];
const REWRITTEN = [
  ...ROUNDING,
  ...CHOOSING,
  ...COMPARING,
  ...POWERS,
  ...ADDING,
  '*',
  '%',
  'mod',
  'cast',
  'printf',
  'format',
];

const isNumber = ({ type }: Typed) => isApproximate(type) || placesOfType(type) !== undefined;
const mostPlaces = (terms: Typed[]) => Math.max(0, ...terms.map(({ type }) => placesOfType(type) ?? 0));
const wholeLiteral = (term?: Term) =>
  /^\(?-? ?\d+\)?$/.test(term?.sql ?? '') ? Number(term?.sql.replace(/[() ]/g, '')) : undefined;

/** Casts numbers to one type, with room for the places of all of them. Beside a double, they must fit a double. */
function aligned(terms: Typed[]): string[] {
  if (terms.some(({ type }) => isApproximate(type)))
    return terms.map(({ sql, type }) => (placesOfType(type) === undefined ? sql : fittingDouble(sql)));
  const places = mostPlaces(terms);
  return terms.map((term) => (places > 0 && isNumber(term) ? decimal(term.sql, places, term.type) : term.sql));
}

const withoutNoise = ({ sql, type }: Typed) => (type === 'DOUBLE' ? quotientAsDecimal(sql) : sql);

/**
 * Compares two values that may have extra digits. Those decide only where the parts that the engine holds are equal.
 */
function compareLong(a: Term, operator: string, b: Term): string {
  const [left, right] = [a, b].map(({ sql, long }) => long ?? { held: sql, order: "'0'" });
  return `CASE WHEN ${left?.held} = ${right?.held} THEN ${left?.order} ${operator} ${right?.order} ELSE ${left?.held} ${operator} ${right?.held} END`;
}

class Rewriter {
  private readonly tokens: Token[];

  constructor(
    private readonly expression: Expression,
    private readonly surroundings: Surroundings,
  ) {
    this.tokens = expression.spans.map(({ token }) => token);
  }

  whole(): Promise<Term> {
    return this.term(parse(this.tokens), false);
  }

  /** The SQL by which a term sorts: its value, followed by its extra digits if it has any. */
  async sortKeys(term: Term): Promise<string[]> {
    if (term.long) return [term.long.held, term.long.order];
    const [type = ''] = await this.surroundings.typesOf([term.sql]);
    const order = await this.otherOrder([term]);
    return [order ? order(term.sql) : isApproximate(type) ? withGoodDigits(term.sql) : term.sql];
  }

  /** Rewrites one node. `rounded` is true if an enclosing part of the formula rounds the node's value. */
  private async term(node: Syntax, rounded: boolean): Promise<Term> {
    const { name, words = [] } = node;
    if (name === 'token') return this.leaf(node);
    const rounds = ROUNDING.includes(name) || (name === 'cast' && /int|^(?:decimal|numeric)\(/.test(words.join('')));
    const operands: Term[] = [];
    for (const operand of node.operands) operands.push(await this.term(operand, rounded || rounds));
    const [first] = operands as [Term];

    if (name === 'group') return { ...first, sql: `(${first.sql})` };
    if (INEXACT.includes(name) && !rounded) throw this.inexact(node);
    if (CALENDAR.test(name) || (name === 'cast' && words.join() === 'date'))
      return {
        sql: this.written(
          node,
          operands.map(({ sql, long }) => long?.held ?? sql),
        ),
        fields: [],
      };
    const fields = [...CHOOSING, ...ADDING, 'abs', 'sign-prefix'].includes(name)
      ? operands.flatMap((operand) => operand.fields)
      : [];
    if (!REWRITTEN.includes(name))
      return {
        sql: this.written(
          node,
          operands.map(({ sql }) => sql),
        ),
        fields,
      };
    return { sql: await this.rewritten(node, await this.typed(node, operands), rounded), fields };
  }

  private leaf(node: Syntax): Term {
    const token = this.tokens[node.to - 1] as Token;
    const sql = this.written(node, []);
    if (token.kind === 'number') return { sql: this.number(node, token.value), fields: [] };
    if (token.kind === 'text') return { sql, fields: [], text: token.value };
    const field = this.surroundings.fieldAt(token);
    if (!field?.rest) return { sql, fields: field ? [field] : [] };
    const message = `${quoted(field.name)} has more digits than this formula can work with. Say where to cut it, with round(…, 2) for a number or date_trunc('second', …) for a time.`;
    const long = { held: sql, order: field.rest.order };
    return { sql: failing(`${field.rest.digits} <> ''`, message, sql), fields: [field], long };
  }

  private number(node: Syntax, text: string): string {
    const plain = plainLiteral(text);
    if (plain === undefined) throw this.refuse(node, 'A number in a formula may have up to 38 digits.');
    return plain;
  }

  /**
   * Adds each operand's type. A quoted text beside a number or a date is converted to one here, so that the engine does
   * not cut digits off it.
   */
  private async typed(node: Syntax, operands: Term[]): Promise<Typed[]> {
    const withTypes = async (terms: Term[]) => {
      const types = await this.surroundings.typesOf(terms.map(({ sql }) => sql));
      return terms.map((term, at) => ({ ...term, type: types[at] ?? '' }));
    };
    const typed = await withTypes(operands);
    if (['printf', 'format'].includes(node.name)) return typed;
    const meant = typed.map((term, at): Term => {
      const text = term.text?.trim();
      if (text === undefined) return term;
      const peers = this.peersOf(node, at).map((peer) => typed[peer] as Typed);
      if (peers.some(isNumber) && /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(text))
        return { sql: `(${this.number(node, text)})`, fields: [] };
      const date = peers.find(({ type }) => /^(?:DATE|TIMESTAMP)$/.test(type));
      if (!date || ADDING.includes(node.name)) return term;
      const iso = date.fields[0]?.isoDate(text) ?? text;
      if (/\.\d{6}0*[1-9]/.test(iso)) throw this.refuse(node, 'A time in a formula may go down to the microsecond.');
      return { sql: iso.includes(':') ? `CAST(${literal(iso)} AS TIMESTAMP)` : literal(iso), fields: [] };
    });
    return meant.some((term, at) => term !== typed[at]) ? withTypes(meant) : typed;
  }

  /** The positions of the operands that must share a type with the one at `at`, including `at` itself. */
  private peersOf({ name, operands, words = [] }: Syntax, at: number): number[] {
    const isResult = (place: number) =>
      name === 'if' ? place > 0 : name !== 'case' || /then|else/.test(words[place] ?? '');
    return [...operands.keys()].filter((place) => isResult(place) === isResult(at));
  }

  private async rewritten(node: Syntax, terms: Typed[], rounded: boolean): Promise<string> {
    const { name } = node;
    const sqls = terms.map(({ sql }) => sql);
    if (COMPARING.includes(name)) return this.comparison(node, terms);
    if (ROUNDING.includes(name)) return this.rounding(node, terms);
    if (POWERS.includes(name)) return this.power(node, terms, rounded);
    if (name === 'cast') return this.cast(node, terms[0] as Typed, rounded);
    if (CHOOSING.includes(name)) return this.choice(node, terms);
    if (ADDING.includes(name)) this.checkUnits(node, terms);
    if (name === '%' || name === 'mod') {
      const exact = terms.map((term) =>
        term.type === 'DOUBLE' ? { ...term, sql: withoutNoise(term), type: 'DECIMAL(38,18)' } : term,
      );
      return this.written(node, aligned(exact));
    }
    if (name === 'printf' || name === 'format') {
      const shown = placesShown(terms[0]?.text ?? '');
      const ready = (term: Typed, places?: number) =>
        places === undefined ? term.sql : `round(${withoutNoise(term)}, ${places})`;
      const isFraction = ({ type }: Typed, at: number) =>
        type.startsWith('DECIMAL') || (type === 'DOUBLE' && shown[at - 1] !== undefined);
      return this.written(
        node,
        terms.map((term, at) => (isFraction(term, at) ? fittingDouble(ready(term, shown[at - 1])) : term.sql)),
      );
    }
    return this.written(node, sqls);
  }

  private async choice(node: Syntax, terms: Typed[]): Promise<string> {
    const results = this.peersOf(node, terms.length - 1);
    const chosen = results.map((at) => terms[at] as Typed);
    this.checkUnits(node, chosen);
    const same = aligned(chosen);
    const sqls = terms.map(({ sql }, at) => same[results.indexOf(at)] ?? sql);
    const opposite = { greatest: 'least', least: 'greatest' }[node.name];
    return opposite && (await this.otherOrder(terms)) ? `${opposite}(${sqls})` : this.written(node, sqls);
  }

  private async comparison(node: Syntax, terms: Typed[]): Promise<string> {
    const { name, words: [word = ''] = [] } = node;
    this.checkUnits(node, terms);
    const [value, other, last] = terms as [Typed, Typed, Typed];
    const places = mostPlaces(terms);
    const fitsHeld = terms.every((term) => !isApproximate(term.type) && (!term.long || mostPlaces([term]) === places));
    if (terms.some(({ long }) => long) && fitsHeld) {
      if (name === '=' || name === '<') return compareLong(value, word, other);
      if (name === 'between')
        return `(${node.negated ? 'NOT' : ''} (${compareLong(value, '>=', other)} AND ${compareLong(value, '<=', last)}))`;
    }
    const order = name === '<' || name === 'between' ? await this.otherOrder(terms) : undefined;
    if (order)
      return this.written(
        node,
        terms.map(({ sql }) => order(sql)),
      );
    if (terms.some(({ type }) => type.endsWith('[]'))) return this.written(node, aligned(terms));
    const approximate = terms.some(({ type }) => isApproximate(type));
    const sqls = terms.map((term) => (approximate && isNumber(term) ? withGoodDigits(term.sql) : term.sql));
    return name === 'nullif' ? `if((${sqls.join(') = (')}), NULL, ${value.sql})` : this.written(node, sqls);
  }

  private rounding(node: Syntax, terms: Typed[]): string {
    const { name } = node;
    const [value, second] = terms as [Typed, Typed?];
    const places = second ? wholeLiteral(second) : 0;
    // Digits that lie past the one after the last place cannot change how a number rounds or is cut.
    const canIgnoreRest = (name === 'round' || name === 'trunc') && (places ?? 99) < mostPlaces([value]);
    const sql = value.long && canIgnoreRest ? value.long.held : withoutNoise(value);
    if (name === 'round_even') {
      if (places === undefined) throw this.refuse(node, 'Write the places that round_even keeps as a whole number.');
      return roundedToEven(decimal(sql, value.type === 'DOUBLE' ? 18 : mostPlaces([value])), places);
    }
    const isWhole = placesOfType(value.type) === 0;
    return isWhole && !second ? `(${sql})` : this.written(node, [sql, ...terms.slice(1).map((term) => term.sql)]);
  }

  private power(node: Syntax, terms: Typed[], rounded: boolean): string {
    const [base, exponent] = terms as [Typed, Typed];
    const [times, places] = [wholeLiteral(exponent), placesOfType(base.type)];
    const asWritten = this.written(node, [base.sql, exponent.sql]);
    // Division may be inexact. A negative power is a division, and a base that is a double is the result of one.
    if (isApproximate(base.type) || !isNumber(base) || (times ?? 0) < 0) return asWritten;
    if (times === undefined || places === undefined || times > 38 || places * times > (rounded ? 12 : 30)) {
      if (rounded) return asWritten;
      throw this.inexact(node);
    }
    const factor = decimal(base.sql, places);
    return times === 0 ? `if(${factor} IS NULL, NULL, 1)` : `(${Array(times).fill(factor).join(' * ')})`;
  }

  /**
   * A cast that names its decimal places rounds, as the user asked. A cast of a number to a bare `decimal` or `double`
   * is dropped, since it could round without the user knowing.
   */
  private cast(node: Syntax, value: Typed, rounded: boolean): string {
    const type = node.words?.join('') ?? '';
    if (/^(?:decimal|numeric|dec|double|doubleprecision|float\d?|real)$/.test(type)) {
      if (isNumber(value)) return `(${value.sql})`;
      if (rounded && type.startsWith('double')) return this.written(node, [value.sql]);
      throw this.refuse(node, `A cast to ${type} may round. Name the places, as in cast(… as decimal(18, 2)).`);
    }
    return this.written(node, [/int|^(?:decimal|numeric)/.test(type) ? withoutNoise(value) : value.sql]);
  }

  private checkUnits(node: Syntax, terms: Term[]): void {
    const [one, ...others] = terms.flatMap(({ fields }) => fields).filter(({ unit }) => unit && unit !== '%');
    const other = others.find(({ unit }) => unit !== one?.unit);
    if (!one || !other) return;
    throw this.refuse(
      node,
      `${quoted(one.name)} is in ${one.unit} and ${quoted(other.name)} is in ${other.unit}, so they cannot be added or compared. Multiply one by a rate.`,
    );
  }

  private async otherOrder(terms: Term[]) {
    const orders = [];
    for (const field of terms.flatMap(({ fields }) => fields)) orders.push(await field.otherOrder());
    return orders.find(Boolean);
  }

  /** The node as the user wrote it, with new SQL in the place of each operand. */
  private written({ from, to, operands }: Syntax, sqls: string[]): string {
    const pieces = this.expression.spans.slice(from, to).map(({ sql }) => sql);
    for (const [at, operand] of operands.entries()) {
      const own = pieces
        .slice(operand.from - from, operand.to - from)
        .filter(Boolean)
        .join(' ');
      const sql = sqls[at] as string;
      pieces.fill('', operand.from - from, operand.to - from);
      // Brackets would change an `other`, such as `year from Posted`, and a list after IN.
      pieces[operand.from - from] = sql === own || ['other', 'list'].includes(operand.name) ? sql : `(${sql})`;
    }
    return pieces.filter(Boolean).join(' ');
  }

  private inexact(node: Syntax) {
    return this.refuse(
      node,
      'This has no exact result. Say how many places you want, by putting it inside round(…, 2).',
    );
  }

  private refuse({ from, to }: Syntax, message: string) {
    const range = { from: this.tokens[from]?.from ?? 0, to: this.tokens[to - 1]?.to ?? 0 };
    return formulaError(this.expression.formula, range, message);
  }
}

/** Rewrites a formula as exact SQL. The engine must already have accepted the formula as it was written. */
export const exactSql = async (expression: Expression, surroundings: Surroundings): Promise<string> =>
  `(${(await new Rewriter(expression, surroundings).whole()).sql})`;

/** Like `exactSql`, for one term of a sort criterion. Sorting by it may take more than one expression. */
export async function exactSortKeys(expression: Expression, surroundings: Surroundings): Promise<string[]> {
  const rewriter = new Rewriter(expression, surroundings);
  return (await rewriter.sortKeys(await rewriter.whole())).map((sql) => `(${sql})`);
}
