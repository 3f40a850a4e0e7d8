import { Refusal } from '../base/problem';
import { quoted } from '../base/words';
import { DatasetSql } from '../query/dataset-sql';
import type { Operand } from '../query/keys';
import { textColumn } from '../query/loader';
import type { RemoteDatasetSql } from '../query/remote';
import { valueColumn } from '../sql/formula';
import type { Field, Table } from '../tables/table';
import type { Profile } from '../values/profile';
import { operandOf, profileOf, textSql, valueSql } from './columns';
import { TRINO } from './dialect';
import type { TrinoColumn } from './statements';
import { inner } from './tables';

type Remote = NonNullable<Table['remote']>;

/** SQL over a dataset that is a query on Trino. Its columns have declared types, so nothing is unsettled. */
export class TrinoDatasetSql extends DatasetSql implements RemoteDatasetSql {
  override readonly dialect = TRINO;

  get columns(): TrinoColumn[] {
    return this.table.fields.map((field) => ({ name: field.name, type: this.typeOf(field) }));
  }

  get cells(): string {
    return `json_format(CAST(ARRAY[${this.table.fields.map((field) => textSql(this.cell(field), this.typeOf(field))).join(', ')}] AS json))`;
  }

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
