import { type Engine, select, selectOne } from '../engine';
import type { Job } from '../job';
import { literal } from '../sql/quoting';
import { dateSql } from './dates';
import { numberMeasures } from './numbers';
import { type SampleCell, textSql, type ValueReading, valueSql } from './profile';
import { isNumberSpelling, type Spelling, spellingPattern } from './spellings';

const SAMPLE_CELLS = 1024;

export interface Measured {
  reading: ValueReading;
  mixedUnits: boolean;
  placesVary: boolean;
}

/** The queries that typing asks of one loaded field. Samples only suggest what to count; counts cover every row. */
export class Survey {
  /** Cells as `c`, each with the `n` rows that hold it and the first of them, `r`. */
  private cells: string;
  private readonly rows: string;

  constructor(
    private readonly engine: Engine,
    private readonly job: Job,
    rows: string,
    nulls: string[],
  ) {
    this.rows = `(SELECT r, c FROM ${rows} WHERE ${textSql('c', { nulls })} IS NOT NULL)`;
    this.cells = `(SELECT r, c, 1 AS n FROM ${this.rows})`;
  }

  /** Distinct texts among the first cells. Where they repeat a lot, later queries look at each text only once. */
  async head(): Promise<string[]> {
    const rows = await select<[string]>(this.engine, `SELECT c FROM ${this.rows} LIMIT ${SAMPLE_CELLS}`, this.job);
    const distinct = [...new Set(rows.map(([cell]) => cell))];
    if (distinct.length < rows.length / 2) {
      this.cells = `(SELECT min(r) AS r, c, count(*) AS n FROM ${this.rows} GROUP BY c)`;
    }
    return distinct;
  }

  /** How many cells meet each condition on `c`. */
  async count(conditions: string[]): Promise<number[]> {
    const sums = conditions.map((condition) => `coalesce(sum(if(${condition}, n, 0)), 0)::DOUBLE`);
    return selectOne<number[]>(this.engine, `SELECT ${sums.join(', ')} FROM ${this.cells}`, this.job);
  }

  /** The earliest cells that meet a condition on `c`. */
  async sample(condition: string, most = SAMPLE_CELLS): Promise<SampleCell[]> {
    const sql = `SELECT r, c FROM ${this.cells} WHERE ${condition} ORDER BY r LIMIT ${most}`;
    return (await select<[number, string]>(this.engine, sql, this.job)).map(([row, text]) => ({ row, text }));
  }

  fits(spelling: Spelling): string {
    return isNumberSpelling(spelling)
      ? `regexp_full_match(c, ${literal(spellingPattern(spelling))})`
      : `${dateSql('c', spelling, 'DATE')} IS NOT NULL`;
  }

  async measure(spelling: Spelling): Promise<Measured> {
    const fitting = `FROM ${this.cells} WHERE ${this.fits(spelling)}`;
    const fitCount = 'coalesce(sum(n), 0)::DOUBLE';
    if (!isNumberSpelling(spelling)) {
      const sql = `SELECT ${fitCount}, coalesce(bool_or(contains(c, ':')), false) ${fitting}`;
      const [fits, timestamp] = await selectOne<[number, boolean]>(this.engine, sql, this.job);
      return { reading: { ...spelling, kind: 'date', timestamp, fits }, mixedUnits: false, placesVary: false };
    }
    const each = numberMeasures('c', spelling);
    const sql = `SELECT ${fitCount}, greatest(max(places), 0), greatest(min(places), 0), coalesce(max(whole), 0), min(unit), max(unit)
      FROM (SELECT n, ${each.places} AS places, ${each.wholeDigits} AS whole, ${each.unit} AS unit ${fitting})`;
    type Sizes = [number, number, number, number, string | null, string | null];
    const [fits, places, fewestPlaces, wholeDigits, unit, otherUnit] = await selectOne<Sizes>(
      this.engine,
      sql,
      this.job,
    );
    const mixedUnits = unit !== otherUnit;
    // Mixed units may include percent, and that one changes the value.
    const reading: ValueReading = {
      ...spelling,
      kind: 'number',
      fits,
      places,
      wholeDigits,
      unit: mixedUnits ? '%' : (unit ?? undefined),
    };
    return { reading, mixedUnits, placesVary: places !== fewestPlaces };
  }

  /** Cells that two readings turn into different values. */
  disagreements(one: ValueReading, other: ValueReading): Promise<SampleCell[]> {
    if (one.kind === 'number') return this.sample(`${this.fits(one)} AND regexp_matches(c, '[.,]')`, 3);
    return this.sample(`${this.value(one)} <> ${this.value(other)}`, 3);
  }

  /** Two cells that spell one number with different decimal places, if there are any. */
  async sameNumberTwice(reading: ValueReading & { kind: 'number' }): Promise<SampleCell[]> {
    const { places } = numberMeasures('c', reading);
    const sql = `SELECT arg_min(r, places), arg_min(c, places), arg_max(r, places), arg_max(c, places)
      FROM (SELECT r, c, ${this.value(reading)} AS v, ${places} AS places FROM ${this.cells} WHERE ${this.fits(reading)})
      GROUP BY v HAVING min(places) < max(places) ORDER BY min(r) LIMIT 1`;
    const mark = reading.format === 'number-point' ? '\\.' : ',';
    const [padded] = await this.count([`regexp_matches(c, '${mark}\\d*0(?:\\D|$)')`]);
    const [found] = padded ? await select<[number, string, number, string]>(this.engine, sql, this.job) : [];
    return found
      ? [
          { row: found[0], text: found[1] },
          { row: found[2], text: found[3] },
        ]
      : [];
  }

  private value(reading: ValueReading): string {
    return valueSql('c', { filled: -1, nulls: [] }, reading);
  }
}
