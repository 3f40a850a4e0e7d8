import { type Engine, EngineError, select, selectOne, type Value } from '../engine';
import { byValue, isDigits, isUnpaddedDate, looksLikeDate, orderMayMislead, reversed } from '../fields/doubtful-order';
import { isMixed } from '../fields/profile';
import type { Job } from '../job';
import { formulaOperand, type Operand } from '../matching/keys';
import { exactSortKeys, exactSql, type Surroundings } from '../sql/exact';
import { compileFormula, compileSort, type Expression, explainRejection, rangeOf } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import type { Field } from '../tables/table';
import type { Assumptions } from './assumptions';
import { type Loaded, Side } from './side';

const DESCRIBE = 'DESCRIBE SELECT ';
const isRejection = (error: unknown): error is EngineError => error instanceof EngineError && !error.outOfMemory;

export interface Typed {
  sql: string;
  /** DuckDB's name for the result's type. */
  type: string;
}

export interface SortKey {
  sql: string;
  /** The words that follow it in ORDER BY. */
  order: string;
}

/** What an operation builds and runs its SQL with, under one set of assumptions. */
export class Scope {
  /** Statements that were run, for the audit. */
  readonly statements: string[] = [];
  private readonly types = new Map<string, string>();

  constructor(
    protected readonly context: {
      engine: Engine;
      job: Job;
      parameters: ReadonlyMap<string, string>;
      loaded: ReadonlyMap<string, Loaded>;
    },
    protected readonly assumptions: Assumptions,
  ) {}

  /** One of the sides that the operation's `reads` names. */
  side(key: string): Side {
    return new Side(this.context.loaded.get(key) as Loaded, this.assumptions);
  }

  async formula(formula: string, ...sides: Side[]): Promise<Typed> {
    return this.check(compileFormula(formula, sides, this.context.parameters), sides);
  }

  async operand(formula: string, side: Side): Promise<Operand> {
    return formulaOperand(formula, await this.formula(formula, side));
  }

  /** A formula that must be true or false. */
  async condition(formula: string, ...sides: Side[]): Promise<string> {
    const { sql, type } = await this.formula(formula, ...sides);
    if (type === 'BOOLEAN' || type === '"NULL"') return sql;
    throw formulaError(
      formula,
      { from: 0, to: formula.length },
      'This formula must be true or false, such as Amount > 0.',
    );
  }

  async sortTerms(criterion: string, side: Side): Promise<SortKey[]> {
    const terms = [];
    for (const { expression, order } of compileSort(criterion, side, this.context.parameters)) {
      const keys = await this.sortKeys(expression, side);
      if (expression.fields.size === 0) {
        throw formulaError(
          criterion,
          rangeOf(expression),
          'This is the same for every row, so it sorts nothing. Name a field.',
        );
      }
      terms.push(...keys.map((sql) => ({ sql, order })));
    }
    return terms;
  }

  /** Sorts by whole fields, ascending. `decides` is false where the rows to be sorted are equal in all of them. */
  async fieldOrder(fields: Field[], side: Side, decides: boolean): Promise<SortKey[]> {
    const keys = [];
    for (const field of fields) {
      const [value, { rest }] = [side.value(field), side.facts(field)];
      const other = decides ? await this.otherOrder(side, field, false) : undefined;
      keys.push(other?.(value) ?? value, ...(rest ? [rest.order] : []));
    }
    return keys.map((sql) => ({ sql, order: 'ASC NULLS LAST' }));
  }

  integers(sql: string): Promise<Int32Array[]> {
    return this.context.engine.integers(this.noted(sql), this.context.job);
  }

  batches(sql: string): AsyncIterable<Value[][]> {
    return this.context.engine.batches(this.noted(sql), this.context.job);
  }

  one<Row extends Value[]>(sql: string): Promise<Row> {
    return selectOne<Row>(this.context.engine, this.noted(sql), this.context.job);
  }

  protected noted(sql: string): string {
    this.statements.push(sql);
    return sql;
  }

  protected async check(expression: Expression, sides: Side[]): Promise<Typed> {
    const accepted = await this.accepted(expression, sides);
    const surroundings = this.surroundings(accepted, sides);
    const sql = await exactSql(accepted, surroundings);
    const [type = ''] = await surroundings.typesOf([sql]);
    return { sql, type };
  }

  protected async sortKeys(expression: Expression, side: Side): Promise<string[]> {
    const accepted = await this.accepted(expression, [side]);
    return exactSortKeys(accepted, this.surroundings(accepted, [side]));
  }

  /**
   * Another order to try for a field that sorts letter by letter but looks like dates, or, if `evenDigits`, like numbers.
   * Nothing while the field's own order is assumed, or where its type was set.
   */
  protected async otherOrder(
    side: Side,
    field: Field,
    evenDigits: boolean,
  ): Promise<((sql: string) => string) | undefined> {
    const profile = side.profile(field);
    if (field.format || !orderMayMislead(profile) || isMixed(profile) || profile.filled === 0) return undefined;
    const { text } = side.operand(field);
    const shown = `CASE WHEN ${isUnpaddedDate(text)} OR ${looksLikeDate(text)} THEN ${side.row} END`;
    const sql = `SELECT count(${text}) <= 2 * count_if(${looksLikeDate(text)}) OR bool_or(${isUnpaddedDate(text)}),
      bool_and(${isDigits(text)}) AND min(strlen(${text})) < max(strlen(${text})),
      coalesce(min(${shown}), min(${side.row}) FILTER (${text} IS NOT NULL)), coalesce(arg_min(${text}, ${shown}), arg_min(${text}, ${side.row}))
      FROM ${side.from()}`;
    const [dates, digits, row, cell] = await selectOne<[boolean, boolean, number, string]>(
      this.context.engine,
      sql,
      this.context.job,
    );
    const examples = [{ row, text: cell }];
    if (dates) return side.takesOther(field, 'unread-dates', examples) ? reversed : undefined;
    return digits && evenDigits && profile.type === 'text' && side.takesOther(field, 'digits', examples)
      ? byValue
      : undefined;
  }

  private surroundings({ fields, ...expression }: Expression, sides: Side[]): Surroundings {
    return {
      typesOf: (sqls) =>
        this.typesOf(sqls, sides).catch((error) => {
          // Positions in the rewritten SQL say nothing of the formula, so the whole of it is marked.
          throw isRejection(error)
            ? explainRejection(error, { fields, ...expression }, Number.POSITIVE_INFINITY, sides)
            : error;
        }),
      fieldAt: (token) => {
        const found = fields.get(token);
        const side = sides.find(({ alias }) => alias === found?.alias);
        if (!found || !side) return undefined;
        const field = side.field(found.name);
        return { ...side.facts(field), otherOrder: () => this.otherOrder(side, field, true) };
      },
    };
  }

  private async typesOf(sqls: string[], sides: Side[]): Promise<string[]> {
    const keyOf = (sql: string) => `${sides.map(({ alias }) => alias)} ${sql}`;
    const fresh = sqls.filter((sql) => !this.types.has(keyOf(sql)));
    const sql = `${DESCRIBE}${fresh.join(', ')} FROM ${sides.map((side) => side.from()).join(', ')}`;
    const described = fresh.length ? await select<[string, string]>(this.context.engine, sql, this.context.job) : [];
    for (const [at, [, type]] of described.entries()) this.types.set(keyOf(fresh[at] as string), type);
    return sqls.map((each) => this.types.get(keyOf(each)) as string);
  }

  /** The expression, or the first way of typing its empty fields, that the engine accepts. */
  private async accepted(expression: Expression, sides: Side[]): Promise<Expression> {
    let rejection: EngineError | undefined;
    for (const candidate of [expression, ...expression.retyped()]) {
      try {
        await this.typesOf([candidate.sql], sides);
        return candidate;
      } catch (error) {
        if (!isRejection(error)) throw error;
        rejection ??= error;
      }
    }
    throw explainRejection(rejection as EngineError, expression, DESCRIBE.length, sides);
  }
}
