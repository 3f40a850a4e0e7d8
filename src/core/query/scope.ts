import { type Engine, EngineError, select, selectOne, type Value } from '../base/engine';
import type { Job } from '../base/job';
import { exactSortKeys, exactSql, type Surroundings } from '../sql/exact';
import { compileFormula, compileSort, type Expression, explainRejection, rangeOf } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import type { Field } from '../tables/table';
import { byValue, isDigits, isUnpaddedDate, looksLikeDate, orderMayMislead, reversed } from '../values/doubtful-order';
import { isMixed } from '../values/profile';
import type { Assumptions } from './assumptions';
import { DatasetSql, type Loaded } from './dataset-sql';
import { formulaOperand, type Operand } from './keys';
import type { Loader } from './loader';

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
    readonly context: {
      loader: Loader;
      job: Job;
      parameters: ReadonlyMap<string, string>;
      loaded: ReadonlyMap<string, Loaded>;
    },
    protected readonly assumptions: Assumptions,
  ) {}

  /** One of the sides that the operation's `reads` names. */
  side(key: string): DatasetSql {
    return new DatasetSql(this.context.loaded.get(key) as Loaded, this.assumptions);
  }

  async formula(formula: string, ...sides: DatasetSql[]): Promise<Typed> {
    return this.check(compileFormula(formula, sides, this.context.parameters), sides);
  }

  async operand(formula: string, side: DatasetSql): Promise<Operand> {
    return formulaOperand(formula, await this.formula(formula, side));
  }

  /** A formula that must be true or false. */
  async condition(formula: string, ...sides: DatasetSql[]): Promise<string> {
    const { sql, type } = await this.formula(formula, ...sides);
    if (type === 'BOOLEAN' || type === '"NULL"') return sql;
    throw formulaError(
      formula,
      { from: 0, to: formula.length },
      'This formula must be true or false, such as Amount > 0.',
    );
  }

  async sortTerms(criterion: string, side: DatasetSql): Promise<SortKey[]> {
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

  /**
   * Sort keys for whole fields, ascending. Pass `decides` as false if the rows to be sorted are equal in all these
   * fields, so that no doubt about their order is raised.
   */
  async fieldOrder(fields: Field[], side: DatasetSql, decides: boolean): Promise<SortKey[]> {
    const keys = [];
    for (const field of fields) {
      const [value, { rest }] = [side.value(field), side.facts(field)];
      const other = decides ? await this.otherOrder(side, field, false) : undefined;
      keys.push(other?.(value) ?? value, ...(rest ? [rest.order] : []));
    }
    return keys.map((sql) => ({ sql, order: 'ASC NULLS LAST' }));
  }

  async integers(sql: string): Promise<Int32Array[]> {
    return (await this.engine()).integers(this.noted(sql), this.context.job);
  }

  async *batches(sql: string): AsyncGenerator<Value[][]> {
    yield* (await this.engine()).batches(this.noted(sql), this.context.job);
  }

  async one<Row extends Value[]>(sql: string): Promise<Row> {
    return selectOne<Row>(await this.engine(), this.noted(sql), this.context.job);
  }

  /** Loads what the SQL built so far reads, and then tells the user what comes next. */
  async ready(label: string): Promise<void> {
    await this.engine();
    this.context.job.report({ label });
  }

  /** The engine's plan for a query, as text. */
  async explain(sql: string): Promise<string> {
    return (await select(await this.engine(), `EXPLAIN ${sql}`, this.context.job)).join();
  }

  protected noted(sql: string): string {
    this.statements.push(sql);
    return sql;
  }

  protected async check(expression: Expression, sides: DatasetSql[]): Promise<Typed> {
    const accepted = await this.accepted(expression, sides);
    const surroundings = this.surroundings(accepted, sides);
    const sql = await exactSql(accepted, surroundings);
    const [type = ''] = await surroundings.typesOf([sql]);
    return { sql, type };
  }

  protected async sortKeys(expression: Expression, side: DatasetSql): Promise<string[]> {
    const accepted = await this.accepted(expression, [side]);
    return exactSortKeys(accepted, this.surroundings(accepted, [side]));
  }

  /**
   * Records a doubt if a field sorts as text but looks like dates or, with `evenDigits`, like numbers. While the other
   * order is being tried, returns a function that wraps SQL to sort that way. Otherwise, and for a field whose type was
   * set, returns undefined.
   */
  protected async otherOrder(
    side: DatasetSql,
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
      await this.engine(),
      sql,
      this.context.job,
    );
    const examples = [{ row, text: cell }];
    if (dates) return side.takesOther(field, 'unread-dates', examples) ? reversed : undefined;
    return digits && evenDigits && profile.type === 'text' && side.takesOther(field, 'digits', examples)
      ? byValue
      : undefined;
  }

  /** The engine, with every field loaded that SQL has been built for. */
  private async engine(): Promise<Engine> {
    await this.context.loader.ready(this.context.job);
    return this.context.loader.engine;
  }

  private surroundings({ fields, ...expression }: Expression, sides: DatasetSql[]): Surroundings {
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

  private async typesOf(sqls: string[], sides: DatasetSql[]): Promise<string[]> {
    const keyOf = (sql: string) => `${sides.map(({ alias }) => alias)} ${sql}`;
    const fresh = sqls.filter((sql) => !this.types.has(keyOf(sql)));
    const sql = `${DESCRIBE}${fresh.join(', ')} FROM ${sides.map((side) => side.emptyFrom()).join(', ')}`;
    const described = fresh.length
      ? await select<[string, string]>(this.context.loader.engine, sql, this.context.job)
      : [];
    for (const [at, [, type]] of described.entries()) this.types.set(keyOf(fresh[at] as string), type);
    return sqls.map((each) => this.types.get(keyOf(each)) as string);
  }

  /** The expression if the engine accepts it, or else the first variant from `retyped` that it accepts. */
  private async accepted(expression: Expression, sides: DatasetSql[]): Promise<Expression> {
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
