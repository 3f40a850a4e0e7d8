import { type Dialect, DUCKDB } from '../sql/dialect';
import type { FieldFacts } from '../sql/exact';
import { type FormulaDataset, valueColumn } from '../sql/formula';
import type { FirstCells } from '../tables/rows';
import { type Field, fieldNames, markField, numberedRows, requireField, rivalField, type Table } from '../tables/table';
import { rewriteDay } from '../values/conversion';
import { heldPlaces, numberTextSql } from '../values/number-sql';
import {
  ifNumberSql,
  isMixed,
  type Notation,
  type Profile,
  restOrderSql,
  restSql,
  type SampleCell,
  textSql,
  valueSql,
} from '../values/profile';
import type { Assumptions } from './assumptions';
import type { FieldDoubt } from './field-notes';
import { type Operand, valueText } from './keys';
import { ROW, textColumn } from './loader';

/** A dataset with the fields that an operation reads loaded and typed. */
export interface Loaded {
  dataset: string;
  alias: string;
  table: Table;
  /** SQL for its rows, from the `Loader`. */
  rows(): string;
  /** For the planner: the fields that questions about a row may read, if a pass finds their distinct tuples. */
  questioned?: Field[];
  profiles: Map<Field, Profile>;
  formulaFields: Field[];
  /** Empty unless the operation's use of it has `ifPresent`. */
  firstCells: FirstCells;
}

/** Widens a number's type for formulas, so that a product of two numbers does not overflow the type that keys use. */
function widened(sql: string, notation: Notation): string {
  if (notation.kind === 'date') return sql;
  if (notation.places > 0) return `(${sql})::DECIMAL(38, ${heldPlaces(notation)})`;
  return notation.wholeDigits > 9 ? `(${sql})::HUGEINT` : sql;
}

/** SQL over one dataset of an operation, under one set of assumptions. */
export class DatasetSql implements FormulaDataset {
  readonly dialect: Dialect = DUCKDB;
  readonly alias: string;
  readonly dataset: string;
  readonly table: Table;
  readonly names: string[];
  /** SQL for a row's number. */
  readonly row: string;

  constructor(
    readonly loaded: Loaded,
    private readonly assumptions: Assumptions,
  ) {
    ({ alias: this.alias, dataset: this.dataset, table: this.table } = loaded);
    this.names = fieldNames(this.table);
    this.row = `${this.alias}.${ROW}`;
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

  /**
   * Whether the current assumptions take the alternative for this doubt about a field. The call also records the doubt,
   * which makes `Step.settle` work the operation out both ways.
   */
  takesOther(field: Field, doubt: FieldDoubt, examples?: SampleCell[]): boolean {
    const profile = this.loaded.profiles.get(field) as Profile;
    return this.assumptions.takesOther({ dataset: this.dataset, table: this.table, field, profile, doubt, examples });
  }

  isEmpty(name: string): boolean {
    return this.profile(this.field(name))?.filled === 0;
  }

  mayBeNull(field: Field): boolean {
    const { filled, nulls } = this.profile(field);
    return filled < numberedRows(this.table) || nulls.length > 0;
  }

  /** The notation of the field's numbers or dates under the current assumptions, if it has one. */
  notation(field: Field): Notation | undefined {
    const profile = this.profile(field);
    return profile.rival && !field.rival && this.takesOther(field, 'rival') ? profile.rival : profile.notation;
  }

  /** Whether the field sorts and calculates by value, not as text. */
  hasValues(field: Field): boolean {
    const profile = this.profile(field);
    return isMixed(profile) ? this.takesOther(field, 'mixed') : profile.type !== 'text';
  }

  /** SQL for the field's number or date, or else for its normalised text. The field sorts by this. */
  value(field: Field, cell = this.cell(field), notation = this.valueNotation(field)): string {
    const profile = this.profile(field);
    return notation ? valueSql(cell, profile, notation) : `nfc_normalize(${textSql(cell, profile)})`;
  }

  /**
   * Like `value`, where the calendar day matters. A time with an offset may fall on one day in UTC and on another as
   * written, so this records a doubt.
   */
  calendarValue(field: Field, cell = this.cell(field)): string {
    const notation = this.valueNotation(field);
    const isOpen = notation?.kind === 'date' && notation.zoned && notation.format === 'date-ymd' && !field.format;
    return this.value(
      field,
      cell,
      isOpen && this.takesOther(field, 'zone') ? { ...notation, format: 'date-local' } : notation,
    );
  }

  /** What a formula needs to know of a field, as far as that takes no query. */
  facts(field: Field): Omit<FieldFacts, 'otherOrder'> {
    const notation = this.valueNotation(field);
    const digits = notation && restSql(this.cell(field), this.profile(field), notation);
    return {
      name: field.name,
      unit: notation?.kind === 'number' ? notation.unit : undefined,
      rest: digits ? { digits, order: restOrderSql(digits) } : undefined,
      isoDate: (text) => (notation?.kind === 'date' ? rewriteDay(text, notation) : text),
    };
  }

  operand(field: Field): Operand {
    const profile = this.profile(field);
    const cell = this.cell(field);
    const value = () => valueSql(cell, profile, this.notation(field) as Notation);
    const longText = () => {
      const notation = this.notation(field) as Notation;
      return notation.kind === 'number'
        ? ifNumberSql(cell, profile, notation, numberTextSql(cell, notation))
        : `${valueText(value(), 'date', this.dialect)} || coalesce('+' || nullif(${restSql(cell, profile, notation)}, ''), '')`;
    };
    const isLong = profile.notation && restSql(cell, profile, profile.notation);
    const text = textSql(cell, profile);
    return {
      name: field.name,
      field,
      dialect: this.dialect,
      profile,
      text,
      value,
      longText: isLong ? longText : undefined,
    };
  }

  /** SQL for a record's mark: `placeholder`, `retired` or NULL. */
  mark(): string {
    const field = markField(this.table);
    return field ? this.cell(field) : 'NULL';
  }

  /** For a FROM clause. Fields that formulas name are there under their own names, as typed values. */
  from(rows = this.loaded.rows(), among = this.formulaFields): string {
    const values = this.formulaFields
      .filter((field) => among.includes(field))
      .map((field) => {
        const value = this.calendarValue(field, textColumn(this.assumed(field)));
        const notation = this.valueNotation(field);
        return `${notation ? widened(value, notation) : value} AS ${valueColumn(this.names, field.name)}`;
      });
    return `${values.length ? `(SELECT *, ${values.join(', ')} FROM ${rows})` : rows} AS ${this.alias}`;
  }

  /** Like `from`, but with no rows. It is used to ask the engine for the type of an expression. */
  emptyFrom(): string {
    const columns = [...this.loaded.profiles.keys()].map((field) => `NULL::VARCHAR AS ${textColumn(field)}`);
    return this.from(`(SELECT ${[`0 AS ${ROW}`, ...new Set(columns)].join(', ')} WHERE false)`);
  }

  protected cell(field: Field): string {
    return `${this.alias}.${textColumn(this.assumed(field))}`;
  }

  private valueNotation(field: Field): Notation | undefined {
    return this.hasValues(field) ? this.notation(field) : undefined;
  }

  /** The field to read. If some of its files may be in another notation, and that is being assumed, it is the rival. */
  private assumed(field: Field): Field {
    return (
      (this.loaded.profiles.has(field) && field.rival && this.takesOther(field, 'rival') && rivalField(field)) || field
    );
  }
}
