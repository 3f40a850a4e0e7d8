// Empty cells in formulas. In SQL, `Debit - Credit` is NULL if either is empty, and so is `Status <> 'void'` for an
// empty Status. In a spreadsheet the first is a number and the second is true. Amounts follow the spreadsheet. A filter
// is refused if the two would keep different rows, so that the user says which is meant.

import { list, quoted } from '../base/words';
import { isApproximate, placesOfType } from '../sql/exact-numbers';
import { fieldsInFormula } from '../sql/formula';
import { identifier } from '../sql/quoting';
import { parse, type Syntax } from '../sql/syntax';
import { formulaError, type Token, tokenise } from '../sql/tokens';
import type { DatasetSql } from './dataset-sql';
import type { Scope } from './scope';

/** A part of a formula that a spreadsheet works out in another way, by its range of characters. */
interface Difference {
  kind: 'sum' | 'negation';
  from: number;
  to: number;
}

const isSum = ({ name }: Syntax) => name === '+' || name === '-';
const isUnequal = ({ name, words }: Syntax) => name === '=' && ['<>', '!='].includes(words?.[0] ?? '');

/** The terms of a sum such as `a + b - c`, each with the sign before it. */
function termsOf(node: Syntax): [sign: string, term: Syntax][] {
  const [left, right] = node.operands as [Syntax, Syntax];
  return isSum(node) ? [...termsOf(left), [node.name, right]] : [['', node]];
}

/** A formula that the engine has accepted, rewritten so that the given kinds of part work as in a spreadsheet. */
async function asInSpreadsheet(scope: Scope, formula: string, side: DatasetSql, kinds: Difference['kind'][]) {
  const tokens = tokenise(formula);
  const differences: Difference[] = [];
  const rangeOf = ({ from, to }: Syntax) => ({ from: (tokens[from] as Token).from, to: (tokens[to - 1] as Token).to });
  const readsField = (text: string) => fieldsInFormula(text, side.alias, side.names).length > 0;

  async function sum(node: Syntax): Promise<string | undefined> {
    const terms: { sign: string; text: string }[] = [];
    for (const [sign, term] of termsOf(node)) terms.push({ sign, text: await rewrite(term) });
    const cells = terms.map(({ text }) => text).filter(readsField);
    if (cells.length < 2) return undefined;
    for (const { text } of terms) {
      const { type } = await scope.formula(text, side);
      if (placesOfType(type) === undefined && !isApproximate(type) && type !== '"NULL"') return undefined;
    }
    differences.push({ kind: 'sum', ...rangeOf(node) });
    const isKnown = cells.map((text) => `(${text}) is not null`).join(' or ');
    return `case when ${isKnown} then ${terms.map(({ sign, text }) => `${sign} coalesce(${text}, 0)`).join(' ')} end`;
  }

  async function rewrite(node: Syntax): Promise<string> {
    const summed = kinds.includes('sum') && isSum(node) ? await sum(node) : undefined;
    if (summed) return summed;
    const operands: string[] = [];
    let [text, at] = ['', rangeOf(node).from];
    for (const operand of node.operands) {
      operands.push(await rewrite(operand));
      text += formula.slice(at, rangeOf(operand).from) + operands.at(-1);
      at = rangeOf(operand).to;
    }
    text += formula.slice(at, rangeOf(node).to);
    // A spreadsheet takes an empty cell to equal 0 and '', so with those it drops the row too.
    const differs = isUnequal(node) && !operands.some((operand) => /^(?:''|[0.]+)$/.test(operand));
    if (!kinds.includes('negation') || !(node.negated || differs)) return text;
    differences.push({ kind: 'negation', ...rangeOf(node) });
    return differs ? `((${operands.join(') is distinct from (')}))` : `coalesce(${text}, true)`;
  }
  return { rewritten: await rewrite(parse(tokens)), differences };
}

/** A formula in whose sums an empty cell is zero, unless all their cells are empty. */
export async function amountFormula(scope: Scope, formula: string, side: DatasetSql) {
  const asWritten = await scope.formula(formula, side);
  const { rewritten, differences } = await asInSpreadsheet(scope, formula, side, ['sum']);
  return differences.length ? scope.formula(rewritten, side) : asWritten;
}

/**
 * SQL for a condition that picks rows. If it drops a row that a spreadsheet would keep, the user must say which is
 * meant.
 */
export async function filterSql(scope: Scope, formula: string, side: DatasetSql): Promise<string> {
  const sql = await scope.condition(formula, side);
  const { rewritten, differences } = await asInSpreadsheet(scope, formula, side, ['sum', 'negation']);
  const fieldsIn = ({ from, to }: Difference) => fieldsInFormula(formula.slice(from, to), side.alias, side.names);
  const names = [...new Set(differences.flatMap(fieldsIn))];
  if (names.length === 0) return sql;

  const tests = [];
  for (const name of names) tests.push(`bool_or(${(await scope.formula(identifier(name), side)).sql} IS NULL)`);
  const inDoubt = `${sql} IS NULL AND ${await scope.condition(rewritten, side)}`;
  const rows: unknown[][] = [];
  for await (const batch of scope.batches(`SELECT ${tests.join(', ')} FROM ${side.from()} WHERE ${inDoubt}`))
    rows.push(...batch);
  const emptyIn = (part: Difference) => [...new Set(fieldsIn(part))].filter((name) => rows[0]?.[names.indexOf(name)]);
  const part = differences.find((each) => emptyIn(each).length > 0);
  if (!part) return sql;

  const [text, fields] = [formula.slice(part.from, part.to), emptyIn(part).map(identifier)];
  const each = (words: (field: string) => string) => fields.map(words).join('');
  const filled = each((field) => ` and ${field} is not null`);
  const remedies =
    part.kind === 'sum'
      ? `To count an empty cell as zero, write ${list(fields.map((field) => `coalesce(${field}, 0)`))}. To leave those rows out, add${filled}`
      : `To keep them, write (${text}${each((field) => ` or ${field} is null`)}). To leave them out, write (${text}${filled})`;
  const empty = `${list(emptyIn(part).map(quoted))} ${fields.length > 1 ? 'are' : 'is'} empty in some rows of ${side.dataset}`;
  throw formulaError(formula, part, `${empty}, and this filter does not say whether they count. ${remedies}.`);
}
