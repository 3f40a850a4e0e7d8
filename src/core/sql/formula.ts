import type { EngineError } from '../base/engine';
import type { Refusal } from '../base/problem';
import { findName, list, quoted } from '../base/words';
import type { Dialect } from './dialect';
import { identifier, literal } from './quoting';
import { formulaError, isSymbol, isWord, splitTerms, type Token, tokenise } from './tokens';
import { BEFORE_BRACKET, MACHINE_WORDS, QUERY_WORDS } from './vocabulary';

/** A dataset as a formula sees it, such as `target`. */
export interface FormulaDataset {
  alias: string;
  dialect: Dialect;
  dataset: string;
  names: string[];
  isEmpty(name: string): boolean;
}

export interface Expression {
  formula: string;
  sql: string;
  /** Each token, its SQL and where that starts in `sql`. */
  spans: { token: Token; sql: string; at: number }[];
  /** The tokens that may name a field, with its side's alias. */
  fields: Map<Token, { alias: string; name: string }>;
  /**
   * A field with no cells is compiled as an untyped NULL, which some date functions reject. This compiles the formula
   * again for each combination of those fields typed as dates, to be tried in turn.
   */
  retyped(): Expression[];
}

const SIDES = ['target', 'source'];

/**
 * The SQL column that holds a field's value in formulas. It is the field's name, unless that could clash: SQL ignores
 * letter case, and our own columns start with `#`.
 */
export function valueColumn(names: string[], name: string): string {
  const clashes =
    name.startsWith('#') || names.some((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  return identifier(clashes ? `#${name}#${names.indexOf(name)}` : name);
}

const qualifierOf = (tokens: Token[], at: number) =>
  isSymbol(tokens[at - 1], '.') && isWord(tokens[at - 2], ...SIDES) ? tokens[at - 2]?.value.toLowerCase() : undefined;
const mayBeField = (tokens: Token[], at: number) =>
  (tokens[at]?.kind === 'word' || tokens[at]?.kind === 'name') && !isSymbol(tokens[at + 1], '(', '.');

/**
 * Whether a word is an SQL keyword at this position, even if a field has the same name. Examples are `date` in
 * `date '2026-01-01'` and `cast(x as date)`, and `year` in `interval 1 year` and `extract(year from x)`.
 */
function isKeywordHere(tokens: Token[], at: number): boolean {
  const before = tokens[at - 1];
  const afterValue =
    before &&
    (before.kind === 'word'
      ? !isWord(before, ...BEFORE_BRACKET, 'case')
      : before.kind !== 'symbol' || isSymbol(before, ')', '::'));
  return (
    tokens[at]?.kind === 'word' && (afterValue || tokens[at + 1]?.kind === 'text' || isWord(tokens[at - 2], 'extract'))
  );
}

/** The fields of one side that a formula may read. A keyword that is also a field's name counts, which does no harm. */
export function fieldsInFormula(formula: string, alias: string, names: string[]): string[] {
  const tokens = tokenise(formula);
  return tokens.flatMap(({ value }, at) =>
    mayBeField(tokens, at) && (qualifierOf(tokens, at) ?? alias) === alias ? (findName(names, value) ?? []) : [],
  );
}

function unknownField(formula: string, token: Token, sides: FormulaDataset[]): Refusal {
  const known = list([...new Set(sides.flatMap(({ names }) => names))].map(quoted), 12);
  const datasets = [...new Set(sides.map(({ dataset }) => dataset))];
  const subject = datasets.length > 1 ? `Neither ${datasets.join(' nor ')} has a` : `${datasets[0]} has no`;
  return formulaError(
    formula,
    token,
    `${subject} field ${quoted(token.value)}. The fields are ${known}. Text goes in 'single quotes'.`,
  );
}

const ambiguousField = (formula: string, token: Token) =>
  formulaError(formula, token, `Both datasets have ${quoted(token.value)}. Write “target.” or “source.” before it.`);

function compile(
  formula: string,
  tokens: Token[],
  sides: FormulaDataset[],
  parameters: ReadonlyMap<string, string>,
  dateBits = 0,
): Expression {
  const fields: Expression['fields'] = new Map();
  let empties = 0;
  const refuse = (token: Token, message: string) => formulaError(formula, token, message);

  const nameSql = (token: Token, at: number): string => {
    const word = token.kind === 'word' ? token.value.toLowerCase() : '';
    const before = tokens[at - 1];
    const qualifier = qualifierOf(tokens, at);
    const visible = sides.filter(({ alias }) => (qualifier ?? alias) === alias);
    if (visible.length === 0)
      throw refuse(tokens[at - 2] as Token, `This formula can only read fields of ${sides[0]?.dataset}.`);
    const owners = mayBeField(tokens, at)
      ? visible.filter(({ names }) => findName(names, token.value) !== undefined)
      : [];
    const startsQuery =
      QUERY_WORDS.includes(word) ||
      (word === 'from' && (!before || (before.kind === 'symbol' && !isSymbol(before, ')', ']'))));
    const [owner] = owners;
    if (owner) {
      const name = findName(owner.names, token.value) as string;
      fields.set(token, { alias: owner.alias, name });
      // A field with no cells has no type, and must not break a formula that would work on any other month's file.
      if (owners.length === 1 && owner.isEmpty(name) && !isKeywordHere(tokens, at))
        return dateBits & (1 << empties++) ? 'NULL::DATE' : 'NULL';
      const column = valueColumn(owner.names, name);
      // A bare word may be a keyword or a field. DuckDB knows which, and has the field under that name.
      if (
        word &&
        !qualifier &&
        !startsQuery &&
        !MACHINE_WORDS.includes(word) &&
        /^\w+$/.test(word) &&
        column.toLowerCase() === `"${word}"`
      )
        return token.value;
      if (owners.length > 1) throw ambiguousField(formula, token);
      return qualifier ? column : `${owner.alias}.${column}`;
    }
    if (startsQuery && !qualifier)
      throw refuse(token, `A formula reads only its own row's fields, so it cannot hold a query (“${token.value}”).`);
    if (MACHINE_WORDS.includes(word) && !qualifier) {
      throw refuse(token, `“${token.value}” would change from run to run. Use a parameter, such as \${CUTOFF}.`);
    }
    if (isSymbol(tokens[at + 1], '(')) {
      if (sides[0]?.dialect.allows(word) || BEFORE_BRACKET.includes(word)) return token.value;
      throw refuse(
        token,
        `${quoted(token.value)} is not a function that formulas may use. They work on one row, and read no file or setting.`,
      );
    }
    if (!word || qualifier) throw unknownField(formula, token, visible);
    return token.value;
  };

  const tokenSql = (token: Token, at: number): string => {
    if (token.kind === 'word' || token.kind === 'name') return nameSql(token, at);
    if (token.kind === 'parameter') {
      const sql = parameters.get(token.value);
      if (sql === undefined)
        throw refuse(token, `There is no parameter ${quoted(token.value)}. Add it to the DTP's parameters.`);
      return sql;
    }
    if (token.kind === 'text') {
      const name = [...parameters.keys()].find((known) => token.value.includes(`\${${known}}`));
      if (name)
        throw refuse(token, `Write \${${name}} outside the quotes: a parameter is a value, not a piece of text.`);
      return literal(token.value.normalize('NFC'));
    }
    if (isSymbol(token, '*') && (at === 0 || isSymbol(tokens[at - 1], '(', '[', ',', '.'))) {
      throw refuse(token, 'A formula names its fields one by one. A field called * goes in "double quotes".');
    }
    return token.value;
  };

  const pieces = tokens.map(tokenSql);
  // Where a field was replaced by NULL, drop the `target.` or `source.` before it.
  for (const at of pieces.keys())
    if (pieces[at]?.startsWith('NULL') && qualifierOf(tokens, at)) pieces.fill('', at - 2, at);
  let length = 1;
  const spans = tokens.map((token, at) => {
    const span = { token, sql: pieces[at] as string, at: length };
    length += (pieces[at] as string).length + 1;
    return span;
  });
  const retyped = () =>
    Array.from({ length: 2 ** Math.min(empties, 6) - 1 }, (_, bits) =>
      compile(formula, tokens, sides, parameters, bits + 1),
    );
  return { formula, sql: `(${pieces.join(' ')})`, spans, fields, retyped };
}

const whole = (formula: string) => ({ from: 0, to: formula.length });

export function compileFormula(
  formula: string,
  sides: FormulaDataset[],
  parameters: ReadonlyMap<string, string>,
): Expression {
  const [tokens = [], second] = splitTerms(formula, tokenise(formula));
  if (tokens.length === 0) throw formulaError(formula, whole(formula), 'The formula is empty.');
  if (second) {
    const message =
      'A formula is one expression, but this has a comma. Join conditions with “and”, and write decimals with a point.';
    throw formulaError(formula, second[0] ?? whole(formula), message);
  }
  return compile(formula, tokens, sides, parameters);
}

export interface SortTerm {
  tokens: Token[];
  descending: boolean;
  nullsFirst: boolean;
}

export function parseSort(criterion: string): SortTerm[] {
  const all = tokenise(criterion);
  return splitTerms(criterion, isWord(all[0], 'order') && isWord(all[1], 'by') ? all.slice(2) : all).map((tokens) => {
    const nulls =
      tokens.length > 2 && isWord(tokens.at(-2), 'nulls') && isWord(tokens.at(-1), 'first', 'last')
        ? tokens.splice(-2)
        : [];
    const direction = tokens.length > 1 && isWord(tokens.at(-1), 'asc', 'desc') ? tokens.pop() : undefined;
    if (tokens.length === 0)
      throw formulaError(
        criterion,
        whole(criterion),
        'The sort criterion has a comma with nothing to sort by beside it.',
      );
    return { tokens, descending: isWord(direction, 'desc'), nullsFirst: isWord(nulls[1], 'first') };
  });
}

/** Each term's expression, and the words that follow it in ORDER BY. */
export function compileSort(criterion: string, side: FormulaDataset, parameters: ReadonlyMap<string, string>) {
  return parseSort(criterion).map(({ tokens, descending, nullsFirst }) => ({
    expression: compile(criterion, tokens, [side], parameters),
    order: `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
  }));
}

export const rangeOf = ({ spans }: Expression) => ({
  from: spans[0]?.token.from ?? 0,
  to: spans.at(-1)?.token.to ?? 0,
});

const plainTypes = (text: string) =>
  text
    .replace(/VARCHAR|STRING_LITERAL/g, 'text')
    .replace(/DECIMAL(?:\(\d+,\d+\))?|INTEGER_LITERAL|HUGEINT|BIGINT|INTEGER|DOUBLE/g, 'number')
    .replace(/DATE|TIMESTAMP|BOOLEAN/g, (type) => type.toLowerCase());

/**
 * Turns the engine's error about an expression into a plain message that points at the place in the formula. `offset`
 * is where the expression starts in the statement that failed.
 */
export function explainRejection(
  error: EngineError,
  expression: Expression,
  offset: number,
  sides: FormulaDataset[],
): Refusal {
  const { formula, spans } = expression;
  const reached = (error.position ?? -1) - offset;
  // The parser counts characters and the binder counts bytes.
  const before =
    error.kind === 'Parser'
      ? [...expression.sql].slice(0, reached).join('')
      : new TextDecoder().decode(new TextEncoder().encode(expression.sql).slice(0, reached));
  const position = reached < 0 ? -1 : before.length;
  const token = position < 0 ? undefined : spans.findLast(({ at }) => at <= position)?.token;
  const named = /(?:column(?: name)?|table) "(.*?)"/.exec(error.message)?.[1];
  const culprit = spans.find((span) => span.token.value.toLowerCase() === named?.toLowerCase())?.token;
  if (culprit)
    return /ambiguous/i.test(error.message) ? ambiguousField(formula, culprit) : unknownField(formula, culprit, sides);

  const refuse = (message: string) => formulaError(formula, token ?? rangeOf(expression), message, error.message);
  if (error.kind === 'Parser') {
    const wordCount = (word: string) => spans.filter((span) => isWord(span.token, word)).length;
    if (wordCount('case') > wordCount('end')) return refuse('Each CASE needs an END, after its last THEN or ELSE.');
    if (!token || (error.message.includes('")"') && !isSymbol(token, ')')))
      return refuse('The formula stops before it is complete.');
    return refuse(
      `The formula cannot be understood at ${quoted(token.value)}. A field name with spaces, or one that is an SQL word, goes in "double quotes".`,
    );
  }
  const compared = /Cannot (?:compare|mix) values of type (\S+) and (?:type )?(\S+)/.exec(error.message);
  const called = /argument types '(.*?)\((.*)\)'/.exec(error.message);
  const advice = 'Convert one with cast(… as text), or set the field’s type.';
  if (compared) return refuse(`The formula mixes ${plainTypes(`${compared[1]} with ${compared[2]}`)}. ${advice}`);
  if (called)
    return refuse(
      `“${called[1]?.replace(/^!?~~\*?$/, 'like')}” does not work on (${plainTypes(called[2] ?? '')}). ${advice}`,
    );
  return refuse(`The formula cannot be worked out: ${plainTypes(error.message.split('\n')[0] ?? '')}`);
}

/** A field's name as a formula spells it. */
export const nameInFormula = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name.toLowerCase()) ? name : identifier(name);

/** Takes a text that is either a field's name or a formula, and returns a formula. A name is put in quotes. */
export function asFormula(text: string, names: string[]): string {
  const name = findName(names, text);
  return name === undefined ? text : identifier(name);
}

export const formulasOf = (use: { formulas?: string[]; fieldsOrFormulas?: string[] }, names: string[]): string[] => [
  ...(use.formulas ?? []),
  ...(use.fieldsOrFormulas ?? []).map((text) => asFormula(text, names)),
];

const RESERVED = new Set([
  ...BEFORE_BRACKET,
  ...QUERY_WORDS,
  ...MACHINE_WORDS,
  ...`as asc desc end null nulls true false cast collate distinct left right full inner outer join on by at do some array fetch
    returning natural cross isnull notnull analyse analyze asymmetric symmetric placing variadic deferrable initially binary
    anti semi asof positional overlaps verbose freeze concurrently authorization collation tablesample unpack`.split(
    /\s+/,
  ),
]);
