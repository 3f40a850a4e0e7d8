// In SQL, an empty cell is neither equal to 'void' nor different from it, so `Status <> 'void'` drops its row.
// A spreadsheet's filter keeps that row. This finds the places in a formula where the two part ways.
import { parse, type Syntax } from './syntax';
import { type Token, tokenise } from './tokens';

/** A test for what something is not, such as `<>` or `not in`, by its range of characters. */
export interface Negation {
  from: number;
  to: number;
  /** The same test as a spreadsheet would take it, where an empty cell differs from any value. */
  emptyDiffers: string;
}

/** The outermost negations of a formula that the engine has accepted. */
export function negationsIn(formula: string): Negation[] {
  const tokens = tokenise(formula);
  const rangeOf = ({ from, to }: Syntax) => ({ from: (tokens[from] as Token).from, to: (tokens[to - 1] as Token).to });
  const textOf = (node: Syntax) => formula.slice(rangeOf(node).from, rangeOf(node).to);
  // A spreadsheet takes an empty cell to equal these, so it drops the row too.
  const isNothing = (node: Syntax) => /^(?:''|[0.]+)$/.test(textOf(node));

  const within = (node: Syntax): Negation[] => {
    if (node.negated) return [{ ...rangeOf(node), emptyDiffers: `coalesce(${textOf(node)}, true)` }];
    if (node.name !== '=' || !['<>', '!='].includes(node.words?.[0] ?? '')) return node.operands.flatMap(within);
    const emptyDiffers = `((${node.operands.map(textOf).join(') is distinct from (')}))`;
    return node.operands.some(isNothing) ? [] : [{ ...rangeOf(node), emptyDiffers }];
  };
  return within(parse(tokens));
}

export const withEmptyDiffering = (formula: string, negations: Negation[]): string =>
  negations.reduceRight(
    (text, { from, to, emptyDiffers }) => text.slice(0, from) + emptyDiffers + text.slice(to),
    formula,
  );
