import { rewriteDay } from '../fields/conversion';
import type { Doubt } from '../fields/notes';
import { heldPlaces, numberTextSql } from '../fields/number-sql';
import {
  ifNumberSql,
  isMixed,
  type Profile,
  restOrderSql,
  restSql,
  type SampleCell,
  textSql,
  type ValueReading,
  valueSql,
} from '../fields/profile';
import { type Operand, valueText } from '../matching/keys';
import { type Dialect, DUCKDB } from '../sql/dialect';
import type { FieldFacts } from '../sql/exact';
import { type FormulaSide, valueColumn } from '../sql/formula';
import { ROW, textColumn, WEIGHT } from '../tables/loader';
import { type FirstCells, rowsWhere } from '../tables/rows';
import { type Field, fieldNames, markField, requireField, rivalField, type Table } from '../tables/table';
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
  /** Empty unless the operation's use of it has `ifPresent`. */
  firstCells: FirstCells;
}

/** A product of two such numbers still fits, as it would not in the narrow type that keys use. */
function widened(sql: string, reading: ValueReading): string {
  if (reading.kind === 'date') return sql;
  if (reading.places > 0) return `(${sql})::DECIMAL(38, ${heldPlaces(reading)})`;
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

  get firstCells(): FirstCells {
    return this.loaded.firstCells;
  }

  field(name: string): Field {
    return requireField(this.table, this.dataset, name);
  }

  profile(field: Field): Profile {
    return this.loaded.profiles.get(this.assumed(field)) as Profile;
  }

  /** Whether to take the other side of a doubt about a field. Asking is what has the operation try both. */
  takesOther(field: Field, doubt: Doubt, examples?: SampleCell[]): boolean {
    const profile = this.loaded.profiles.get(field) as Profile;
    return this.assumptions.takesOther({ dataset: this.dataset, table: this.table, field, profile, doubt, examples });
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
    return profile.rival && !field.rival && this.takesOther(field, 'rival') ? profile.rival : profile.reading;
  }

  /** Whether the field sorts and calculates by value, not as text. */
  hasValues(field: Field): boolean {
    const profile = this.profile(field);
    return isMixed(profile) ? this.takesOther(field, 'mixed') : profile.type !== 'text';
  }

  /** What the field sorts by. */
  value(field: Field, cell = this.cell(field), reading = this.valueReading(field)): string {
    const profile = this.profile(field);
    return reading ? valueSql(cell, profile, reading) : `nfc_normalize(${textSql(cell, profile)})`;
  }

  /** The same, where it may be held against a day or a month. A time with an offset can fall on either of two. */
  calendarValue(field: Field, cell = this.cell(field)): string {
    const reading = this.valueReading(field);
    const isOpen = reading?.kind === 'date' && reading.zoned && reading.format === 'date-ymd' && !field.format;
    return this.value(
      field,
      cell,
      isOpen && this.takesOther(field, 'zone') ? { ...reading, format: 'date-local' } : reading,
    );
  }

  /** What a formula needs to know of a field, as far as that takes no query. */
  facts(field: Field): Omit<FieldFacts, 'otherOrder'> {
    const reading = this.valueReading(field);
    const digits = reading && restSql(this.cell(field), this.profile(field), reading);
    return {
      name: field.name,
      unit: reading?.kind === 'number' ? reading.unit : undefined,
      rest: digits ? { digits, order: restOrderSql(digits) } : undefined,
      isoDate: (text) => (reading?.kind === 'date' ? rewriteDay(text, reading) : text),
    };
  }

  operand(field: Field): Operand {
    const profile = this.profile(field);
    const cell = this.cell(field);
    const value = () => valueSql(cell, profile, this.reading(field) as ValueReading);
    const longText = () => {
      const reading = this.reading(field) as ValueReading;
      return reading.kind === 'number'
        ? ifNumberSql(cell, profile, reading, numberTextSql(cell, reading))
        : `${valueText(value(), 'date', this.dialect)} || coalesce('+' || nullif(${restSql(cell, profile, reading)}, ''), '')`;
    };
    const isLong = profile.reading && restSql(cell, profile, profile.reading);
    const text = textSql(cell, profile);
    return { name: field.name, dialect: this.dialect, profile, text, value, longText: isLong ? longText : undefined };
  }

  /** SQL for `placeholder`, `retired` or NULL. */
  mark(): string {
    const field = markField(this.table);
    return field ? this.cell(field) : 'NULL';
  }

  /** For a FROM clause. Fields that formulas name are there under their own names, as typed values. */
  from(): string {
    const values = this.formulaFields.map((field) => {
      const value = this.calendarValue(field, textColumn(this.assumed(field)));
      const reading = this.valueReading(field);
      return `${reading ? widened(value, reading) : value} AS ${valueColumn(this.names, field.name)}`;
    });
    return `${values.length ? `(SELECT *, ${values.join(', ')} FROM ${this.loaded.rows})` : this.loaded.rows} AS ${this.alias}`;
  }

  protected cell(field: Field): string {
    return `${this.alias}.${textColumn(this.assumed(field))}`;
  }

  private valueReading(field: Field): ValueReading | undefined {
    return this.hasValues(field) ? this.reading(field) : undefined;
  }

  /** The field, or where some of its files may be written the other way and are now taken to be, its rival. */
  private assumed(field: Field): Field {
    return (
      (this.loaded.profiles.has(field) && field.rival && this.takesOther(field, 'rival') && rivalField(field)) || field
    );
  }
}
