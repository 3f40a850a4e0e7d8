import { type Engine, EngineError, select, selectOne, type Value } from '../engine';
import type { Job } from '../job';
import { formulaOperand, type Operand } from '../matching/keys';
import { compileFormula, compileSort, type Expression, explainRejection, rangeOf } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import type { Assumptions } from './assumptions';
import { type Loaded, Side } from './side';

export interface Typed {
  sql: string;
  /** DuckDB's name for the result's type. */
  type: string;
}

/** What an operation builds and runs its SQL with, under one set of assumptions. */
export class Scope {
  /** Statements that were run, for the audit. */
  readonly statements: string[] = [];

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

  async sortTerms(criterion: string, side: Side): Promise<{ sql: string; order: string }[]> {
    const terms = [];
    for (const { expression, order } of compileSort(criterion, side, this.context.parameters)) {
      const { sql } = await this.check(expression, [side]);
      if (!expression.usesField) {
        throw formulaError(
          criterion,
          rangeOf(expression),
          'This is the same for every row, so it sorts nothing. Name a field.',
        );
      }
      terms.push({ sql, order });
    }
    return terms;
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
    const prefix = 'DESCRIBE SELECT ';
    const from = sides.map((side) => side.from()).join(', ');
    let rejection: EngineError | undefined;
    for (const { sql } of [expression, ...expression.retyped()]) {
      try {
        const [described] = await select<[string, string]>(
          this.context.engine,
          `${prefix}${sql} FROM ${from}`,
          this.context.job,
        );
        return { sql, type: described?.[1] ?? '' };
      } catch (error) {
        if (!(error instanceof EngineError) || error.outOfMemory) throw error;
        rejection ??= error;
      }
    }
    throw explainRejection(rejection as EngineError, expression, prefix.length, sides);
  }
}
