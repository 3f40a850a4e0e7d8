import { Refusal } from '../base/problem';

export interface Token {
  kind: 'word' | 'name' | 'text' | 'number' | 'parameter' | 'symbol';
  /** Without quotes or braces. */
  value: string;
  from: number;
  to: number;
}

export const formulaError = (
  formula: string,
  { from, to }: Pick<Token, 'from' | 'to'>,
  message: string,
  detail?: string,
): Refusal => new Refusal('formula', message, { place: { formula, from, to }, detail });

const TOKEN = new RegExp(
  [
    String.raw`(?<skip>\s+|--[^\n]*|/\*[^]*?\*/)`,
    String.raw`(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`,
    String.raw`(?<word>[\p{L}_][\p{L}\p{M}\p{N}_]*)`,
    '"(?<name>(?:[^"]|"")*)"',
    "'(?<text>(?:[^']|'')*)'",
    String.raw`\$\{(?<parameter>[^}]*)\}`,
    String.raw`(?<symbol>::|\|\||<>|<=|>=|!=|==|//|/(?!\*)|[-+*%^<>=(),.\[\]:])`,
  ].join('|'),
  'uy',
);

const STRAYS: Record<string, string> = {
  ';': 'A formula is a single expression, so it cannot hold “;”.',
  "'": 'This text has no closing single quote.',
  '"': 'This field name has no closing double quote.',
  '/': 'This comment is never closed.',
  $: 'Write a parameter as ${NAME}.',
};

/** Splits a formula into tokens, and refuses any other character. The SQL is rebuilt from these tokens alone. */
export function tokenise(formula: string): Token[] {
  const tokens: Token[] = [];
  for (let from = 0; from < formula.length; ) {
    TOKEN.lastIndex = from;
    const groups = TOKEN.exec(formula)?.groups;
    if (!groups) {
      const stray = String.fromCodePoint(formula.codePointAt(from) as number);
      const message =
        STRAYS[stray] ??
        `A formula cannot hold “${stray}”. Put text in 'single quotes' and field names in "double quotes".`;
      throw formulaError(formula, { from, to: from + stray.length }, message);
    }
    const to = TOKEN.lastIndex;
    const [kind, raw] = Object.entries(groups).find(([, found]) => found !== undefined) as [
      Token['kind'] | 'skip',
      string,
    ];
    const value = kind === 'name' ? raw.replaceAll('""', '"') : kind === 'text' ? raw.replaceAll("''", "'") : raw;
    if (kind !== 'skip') tokens.push({ kind, value, from, to });
    from = to;
  }
  return tokens;
}

export const isSymbol = (token: Token | undefined, ...symbols: string[]): boolean =>
  token?.kind === 'symbol' && symbols.includes(token.value);
export const isWord = (token: Token | undefined, ...words: string[]): boolean =>
  token?.kind === 'word' && words.includes(token.value.toLowerCase());

/**
 * Splits at commas outside brackets. Unpaired brackets are refused, since they could close those that we put around the
 * formula.
 */
export function splitTerms(formula: string, tokens: Token[]): Token[][] {
  const terms: Token[][] = [[]];
  const open: Token[] = [];
  for (const token of tokens) {
    if (isSymbol(token, '(', '[')) open.push(token);
    if (isSymbol(token, ')', ']') && open.pop()?.value !== (token.value === ')' ? '(' : '[')) {
      throw formulaError(formula, token, `This “${token.value}” closes nothing.`);
    }
    if (isSymbol(token, ',') && open.length === 0) terms.push([]);
    else terms.at(-1)?.push(token);
  }
  if (open[0]) throw formulaError(formula, open[0], `This “${open[0].value}” is never closed.`);
  return terms;
}
