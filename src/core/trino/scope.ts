import type { Databases, TrinoColumn } from '../databases';
import type { Value } from '../engine';
import type { Profile } from '../fields/profile';
import type { Job } from '../job';
import type { Operand } from '../matching/keys';
import { errorText, Refusal } from '../problem';
import { Scope, type Typed } from '../runs/scope';
import { type Loaded, Side } from '../runs/side';
import { TRINO } from '../sql/dialect';
import { type Expression, rangeOf, valueColumn } from '../sql/formula';
import { formulaError } from '../sql/tokens';
import { textColumn } from '../tables/loader';
import type { Field, Table } from '../tables/table';
import { quoted } from '../words';
import { operandOf, profileOf, textSql, valueSql } from './columns';
import { inner } from './tables';

type Remote = NonNullable<Table['remote']>;

/** SQL over a dataset that is a query on Trino. Its columns have declared types, so nothing is unsettled. */
export class TrinoSide extends Side {
  override readonly dialect = TRINO;

  get columns(): TrinoColumn[] {
    return this.table.fields.map((field) => ({ name: field.name, type: this.typeOf(field) }));
  }

  /** SQL for a row's cells as one JSON text. */
  get cells(): string {
    return `json_format(CAST(ARRAY[${this.table.fields.map((field) => textSql(this.cell(field), this.typeOf(field))).join(', ')}] AS json))`;
  }

  /** Rows have no order there, so where nothing else decides, all their fields do. */
  get order(): string[] {
    const texts = this.table.fields.filter((field) => !this.hasValues(field)).map((field) => this.operand(field).text);
    return [...this.table.fields.map((field) => this.value(field)), ...texts];
  }

  override profile(field: Field): Profile {
    return profileOf(this.typeOf(field));
  }

  override value(field: Field, cell = this.cell(field)): string {
    const value = valueSql(cell, this.typeOf(field));
    return this.hasValues(field) ? value : TRINO.nfc(value);
  }

  override operand(field: Field): Operand {
    return operandOf(field.name, this.cell(field), this.typeOf(field));
  }

  override from(): string {
    const rows = inner((this.table.remote as Remote).query, 'q', this.table.fields.map(textColumn));
    const values = this.formulaFields.map((field) => {
      // Formulas are Trino's own, so a boolean or an array keeps its type in them.
      const value = /char/.test(this.typeOf(field).split('(')[0] ?? '')
        ? this.value(field, textColumn(field))
        : textColumn(field);
      return `, ${value} AS ${valueColumn(this.names, field.name)}`;
    });
    return `(SELECT q.*${values.join('')} FROM ${rows}) AS ${this.alias}`;
  }

  private typeOf(field: Field): string {
    if (field.format || this.table.nulls?.length)
      throw new Refusal(
        'settings',
        `${this.dataset} stays on Trino, where ${quoted(field.name)} cannot be read another way. Cast it in the query.`,
      );
    return (this.table.remote as Remote).types[this.table.fields.indexOf(field)] as string;
  }
}

/** Builds SQL as any scope does, and runs it on one Trino connection. */
export class TrinoScope extends Scope {
  constructor(
    private readonly databases: Databases,
    readonly connection: string,
    ...rest: ConstructorParameters<typeof Scope>
  ) {
    super(...rest);
  }

  get job(): Job {
    return this.context.job;
  }

  override side(key: string): TrinoSide {
    return new TrinoSide(this.context.loaded.get(key) as Loaded, this.assumptions);
  }

  override async operand(formula: string, side: Side): Promise<Operand> {
    const { sql, type } = await this.formula(formula, side);
    return operandOf(formula, sql, type.toLowerCase());
  }

  override async *batches(sql: string): AsyncGenerator<Value[][]> {
    for await (const { rows } of this.databases.onTrino(
      { connection: this.connection, sql: this.noted(sql) },
      this.job,
    ))
      yield rows;
  }

  protected override async sortKeys(expression: Expression, side: Side): Promise<string[]> {
    return [(await this.check(expression, [side])).sql];
  }

  /** A column that is declared as text is taken to be text. */
  protected override async otherOrder(): Promise<undefined> {}

  protected override async check(expression: Expression, sides: Side[]): Promise<Typed> {
    const sql = `SELECT ${expression.sql} FROM ${sides.map((side) => side.from()).join(', ')} WHERE ${expression.sql} IS NULL LIMIT 0`;
    let type = '';
    try {
      for await (const { columns } of this.databases.onTrino({ connection: this.connection, sql }, this.job))
        type = columns[0]?.type ?? '';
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
