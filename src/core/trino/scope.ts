import type { Value } from '../base/engine';
import { errorText, Refusal } from '../base/problem';
import type { Files } from '../base/store';
import type { DatasetSql, Loaded } from '../query/dataset-sql';
import type { Operand } from '../query/keys';
import type { Classification, Classified, RemoteScope } from '../query/remote';
import { Scope, type Typed } from '../query/scope';
import { type Expression, rangeOf } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import { classify } from './classify';
import { operandOf } from './columns';
import { TrinoDatasetSql } from './dataset-sql';
import type { RunStatement } from './statements';

/** Builds SQL as any scope does, and runs it on one Trino connection. */
export class TrinoScope extends Scope implements RemoteScope {
  constructor(
    private readonly files: Files,
    private readonly run: RunStatement,
    ...rest: ConstructorParameters<typeof Scope>
  ) {
    super(...rest);
  }

  classify(query: Classification, sides: TrinoDatasetSql[]): Promise<Classified> {
    return classify(this.files, this, query, sides);
  }

  override side(key: string): TrinoDatasetSql {
    return new TrinoDatasetSql(this.context.loaded.get(key) as Loaded, this.assumptions);
  }

  override async operand(formula: string, side: DatasetSql): Promise<Operand> {
    const { sql, type } = await this.formula(formula, side);
    return operandOf(formula, sql, type.toLowerCase());
  }

  override async *batches(sql: string): AsyncGenerator<Value[][]> {
    for await (const { rows } of this.run(this.noted(sql), this.context.job)) yield rows;
  }

  protected override async sortKeys(expression: Expression, side: DatasetSql): Promise<string[]> {
    return [(await this.check(expression, [side])).sql];
  }

  /** A column that Trino declares as text is sorted as text, so there is no other order to try. */
  protected override async otherOrder(): Promise<undefined> {}

  protected override async check(expression: Expression, sides: DatasetSql[]): Promise<Typed> {
    const sql = `SELECT ${expression.sql} FROM ${sides.map((side) => side.from()).join(', ')} WHERE ${expression.sql} IS NULL LIMIT 0`;
    let type = '';
    try {
      for await (const { columns } of this.run(sql, this.context.job)) type = columns[0]?.type ?? '';
    } catch (error) {
      if (!(error instanceof Refusal) || !/line \d+:\d+: /.test(error.message)) throw error;
      const cause = errorText(error).replace(/.*?line \d+:\d+: /, '');
      throw formulaError(
        expression.formula,
        rangeOf(expression),
        `On Trino, formulas are in its dialect, and it rejects this one: ${cause}`,
      );
    }
    return { sql: expression.sql, type: type.toUpperCase() };
  }
}
