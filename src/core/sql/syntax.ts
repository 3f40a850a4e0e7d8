// Finds the operators, calls and CASEs of a formula that the engine has already accepted, so nothing here can fail.
// What it does not know becomes an `other` node, whose tokens reach the engine as they were written.
import { isSymbol, isWord, type Token } from './tokens';

export interface Syntax {
  /** An operator or a function in small letters, or `token`, `group`, `list`, `case`, `cast`, `is` or `other`. */
  name: string;
  /** Its tokens, by position. `to` is not among them. */
  from: number;
  to: number;
  operands: Syntax[];
  /** For a CASE, the word before each operand. For a cast, the words of its type. For a comparison, its operator. */
  words?: string[];
  /** Set for NOT, and for NOT IN, NOT LIKE and their kin. */
  negated?: boolean;
}

const COMPARISONS = ['=', '==', '<>', '!=', '<', '<=', '>', '>='];
/** Arithmetic operators from the lowest precedence to the highest, as in DuckDB. */
const ARITHMETIC = [['||'], ['+', '-'], ['*', '/', '//', '%'], ['^']];

export function parse(tokens: Token[]): Syntax {
  const word = (at: number, ...words: string[]) => isWord(tokens[at], ...words) && !isSymbol(tokens[at - 1], '.');
  const symbol = (at: number, ...symbols: string[]) => isSymbol(tokens[at], ...symbols);
  const textOf = (at: number) => tokens[at]?.value.toLowerCase() ?? '';

  const closers = new Map<number, number>();
  const open: number[] = [];
  for (const at of tokens.keys()) {
    if (symbol(at, '(', '[') || word(at, 'case')) open.push(at);
    else if (symbol(at, ')', ']') || word(at, 'end')) closers.set(open.pop() as number, at);
  }

  /** The positions of the tokens outside any bracket or CASE. A whole bracket or CASE counts as its first token. */
  function outer(from: number, to: number): number[] {
    const found = [];
    for (let at = from; at < to; at = (closers.get(at) ?? at) + 1) found.push(at);
    return found;
  }

  const between = (from: number, cuts: number[], to: number) =>
    [...cuts, to].flatMap((end, at) => {
      const start = at ? (cuts[at - 1] as number) + 1 : from;
      return start < end ? expression(start, end) : [];
    });

  const inside = (opener: number) => {
    const end = closers.get(opener) as number;
    const commas = outer(opener + 1, end).filter((at) => symbol(at, ','));
    return between(opener + 1, commas, end);
  };

  function expression(from: number, to: number): Syntax {
    const places = outer(from, to);
    const node = (name: string, operands: Syntax[], words?: string[]) => ({ name, from, to, operands, words });
    const beforeNot = (at: number) => (word(at - 1, 'not') ? at - 1 : at);

    let ranges = 0;
    const joints = places.filter((at) => {
      if (word(at, 'between')) ranges++;
      if (word(at, 'and')) return ranges === 0 || !ranges--;
      const isFrom = word(at, 'from') && !word(at - 1, 'distinct');
      return isFrom || symbol(at, ':') || word(at, 'or', 'for', 'both', 'leading', 'trailing', 'placing');
    });
    if (joints.length) return node('other', between(from, joints, to));
    if (word(from, 'not')) return { ...node('other', between(from + 1, [], to)), negated: true };

    const is = places.findLast((at) => word(at, 'is', 'isnull', 'notnull'));
    if (is !== undefined) {
      const other = places.find((at) => at > is && word(at, 'from'));
      if (other === undefined) return node('is', [expression(from, is)]);
      const operator = word(is + 1, 'not') ? 'is not distinct from' : 'is distinct from';
      return node('=', [expression(from, is), expression(other + 1, to)], [operator]);
    }

    const comparison = places.findLast((at) => symbol(at, ...COMPARISONS));
    if (comparison !== undefined) {
      const left = expression(from, comparison);
      if (word(comparison + 1, 'any', 'all')) return node('in', [left, ...inside(comparison + 2)]);
      const name = /^[<>]=?$/.test(textOf(comparison)) ? '<' : '=';
      return node(name, [left, expression(comparison + 1, to)], [textOf(comparison)]);
    }

    const test = places.findLast((at) => at > from && word(at, 'between', 'in', 'like', 'ilike', 'glob', 'similar'));
    if (test !== undefined) {
      const left = expression(from, beforeNot(test));
      const cuts = places.filter((at) => at > test && word(at, 'and', 'escape', 'to'));
      const negated = beforeNot(test) < test;
      if (word(test, 'in') && closers.get(test + 1) === to - 1 && symbol(test + 1, '('))
        return { ...node('in', [left, ...inside(test + 1)]), negated };
      const name = word(test, 'between', 'in') ? textOf(test) : 'other';
      return { ...node(name, [left, ...between(test + 1, cuts, to)]), negated };
    }

    for (const operators of ARITHMETIC) {
      const followsValue = (at: number) => at > from && (tokens[at - 1]?.kind !== 'symbol' || symbol(at - 1, ')', ']'));
      const at = places.findLast((place) => symbol(place, ...operators) && followsValue(place));
      if (at !== undefined) return node(textOf(at), [expression(from, at), expression(at + 1, to)]);
    }
    if (symbol(from, '+', '-')) return node('sign-prefix', [expression(from + 1, to)]);
    return suffixed(from, to, places);
  }

  /** Parses a value whose only operators are suffixes: `::type`, `[position]` and `.call()`. */
  function suffixed(from: number, to: number, places: number[]): Syntax {
    const node = (name: string, operands: Syntax[], words?: string[]) => ({ name, from, to, operands, words });
    const typeAfter = (at: number, end: number) => tokens.slice(at + 1, end).map(({ value }) => value.toLowerCase());
    const last = places.at(-1) as number;
    const isCall = symbol(last, '(') && tokens[last - 1]?.kind === 'word';

    if (isCall && symbol(last - 2, '.')) return node(textOf(last - 1), [expression(from, last - 2), ...inside(last)]);
    const cast = places.findLast((at) => symbol(at, '::'));
    if (cast !== undefined) return node('cast', [expression(from, cast)], typeAfter(cast, to));
    if (last > from && symbol(last, '[')) return node('other', [expression(from, last), ...inside(last)]);
    if (word(from, 'case') && places.length === 1) {
      const cuts = outer(from + 1, to - 1).filter((at) => word(at, 'when', 'then', 'else'));
      const operands = between(from + 1, cuts, to - 1);
      return node(
        'case',
        operands,
        operands.map((operand) => textOf(operand.from - 1)),
      );
    }
    if (places.length === 1 && symbol(from, '(', '[')) {
      const operands = inside(from);
      return node(symbol(from, '[') ? 'list' : operands.length === 1 ? 'group' : 'other', operands);
    }
    if (isCall && last === from + 1) {
      const as = outer(last + 1, to - 1).find((at) => word(at, 'as'));
      return as ? node('cast', [expression(last + 1, as)], typeAfter(as, to - 1)) : node(textOf(from), inside(last));
    }
    if (to - from === 1 || (to - from === 3 && symbol(from + 1, '.'))) return node('token', []);
    return node(
      'other',
      places.flatMap((at) => (symbol(at, '(', '[') ? inside(at) : [])),
    );
  }

  return expression(0, tokens.length);
}
