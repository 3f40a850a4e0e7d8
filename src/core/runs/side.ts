import { isMixed, type Profile, textSql, type ValueReading, valueSql } from '../fields/profile';
import type { Operand } from '../matching/keys';
import { type Dialect, DUCKDB } from '../sql/dialect';
import { type FormulaSide, valueColumn } from '../sql/formula';
import { ROW, textColumn, WEIGHT } from '../tables/loader';
import { rowsWhere } from '../tables/rows';
import { type Field, fieldNames, markField, requireField, type Table } from '../tables/table';
import type { RowList } from './anomalies';
import type { Assumptions } from './assumptions';

/** A dataset with the fields that an operation reads loaded and typed. */
export interface Loaded {
  dataset: string;
  alias: string;
  table: Table;
  /** SQL for its rows, from the `Loader`. */
  rows: string;
  /** Where each of those stands for all its equals: a number for every row, which equal rows share. */
  positions?: Int32Array;
  profiles: Map<Field, Profile>;
  formulaFields: Field[];
}

/** A product of two such numbers still fits, as it would not in the narrow type that keys use. */
function widened(sql: string, reading: ValueReading): string {
  if (reading.kind === 'date') return sql;
  if (reading.places > 0) return `(${sql})::DECIMAL(38, ${reading.places})`;
  return reading.wholeDigits > 9 ? `(${sql})::HUGEINT` : sql;
}

/** SQL over one dataset of an operation, under one set of assumptions. */
export class Side implements FormulaSide {
  readonly dialect: Dialect = DUCKDB;
  readonly alias: string;
  readonly dataset: string;
  readonly table: Table;
  readonly names: string[];
  /** SQL for a row's number. */
  readonly row: string;

  constructor(
    private readonly loaded: Loaded,
    private readonly assumptions: Assumptions,
  ) {
    ({ alias: this.alias, dataset: this.dataset, table: this.table } = loaded);
    this.names = fieldNames(this.table);
    this.row = `${this.alias}.${ROW}`;
  }

  /** SQL for how many rows there are, or meet a condition. */
  tally(condition?: string): string {
    return `coalesce(sum(${this.alias}.${WEIGHT})${condition ? ` FILTER (${condition})` : ''}, 0)::DOUBLE`;
  }

  /** Gives each row the entry of the row that stands for it, which is the first of its equals. */
  spread(byRow: Int32Array): Int32Array {
    const { positions = new Int32Array() } = this.loaded;
    const entries: number[] = [];
    for (let row = 0; row < positions.length; row++) {
      if (positions[row] === entries.length) entries.push(byRow[row] as number);
      else byRow[row] = entries[positions[row] as number] as number;
    }
    return byRow;
  }

  /** The list with every row that its rows stand for. */
  withEquals(list: RowList): RowList {
    if (!this.loaded.positions || list.rows.length === 0) return list;
    const places = new Int32Array(this.loaded.positions.length);
    for (const [at, row] of list.rows.entries()) places[row] = at + 1;
    const rows = rowsWhere(this.spread(places), (place) => place !== 0);
    const column = (own: Int32Array) => rows.map((row) => own[(places[row] as number) - 1] as number);
    return { rows, leads: column(list.leads), labels: column(list.labels) };
  }

  get formulaFields(): Field[] {
    return this.loaded.formulaFields;
  }

  field(name: string): Field {
    return requireField(this.table, this.dataset, name);
  }

  profile(field: Field): Profile {
    return this.loaded.profiles.get(field) as Profile;
  }

  isEmpty(name: string): boolean {
    return this.profile(this.field(name))?.filled === 0;
  }

  mayBeNull(field: Field): boolean {
    const { filled, nulls } = this.profile(field);
    return filled < this.table.bodies[0].rowCount || nulls.length > 0;
  }

  /** How the field's values are read, where it has any. */
  reading(field: Field): ValueReading | undefined {
    const profile = this.profile(field);
    const other =
      profile.rival &&
      this.assumptions.takesOther({ dataset: this.dataset, table: this.table, field, profile, doubt: 'rival' });
    return other ? profile.rival : profile.reading;
  }

  /** Whether the field sorts and calculates by value, not as text. */
  hasValues(field: Field): boolean {
    const profile = this.profile(field);
    if (!isMixed(profile)) return profile.type !== 'text';
    return this.assumptions.takesOther({ dataset: this.dataset, table: this.table, field, profile, doubt: 'mixed' });
  }

  /** What the field sorts by. */
  value(field: Field, cell = this.cell(field)): string {
    const profile = this.profile(field);
    const reading = this.hasValues(field) ? this.reading(field) : undefined;
    return reading ? valueSql(cell, profile, reading) : `nfc_normalize(${textSql(cell, profile)})`;
  }

  operand(field: Field): Operand {
    const profile = this.profile(field);
    const cell = this.cell(field);
    return {
      name: field.name,
      dialect: this.dialect,
      profile,
      text: textSql(cell, profile),
      value: () => valueSql(cell, profile, this.reading(field) as ValueReading),
    };
  }

  /** SQL for `placeholder`, `retired` or NULL. */
  mark(): string {
    const field = markField(this.table);
    return field ? this.cell(field) : 'NULL';
  }

  /** For a FROM clause. Fields that formulas name are there under their own names, as typed values. */
  from(): string {
    const values = this.formulaFields.map((field) => {
      const value = this.value(field, textColumn(field));
      const reading = this.hasValues(field) ? this.reading(field) : undefined;
      return `${reading ? widened(value, reading) : value} AS ${valueColumn(this.names, field.name)}`;
    });
    return `${values.length ? `(SELECT *, ${values.join(', ')} FROM ${this.loaded.rows})` : this.loaded.rows} AS ${this.alias}`;
  }

  protected cell(field: Field): string {
    return `${this.alias}.${textColumn(field)}`;
  }
}
