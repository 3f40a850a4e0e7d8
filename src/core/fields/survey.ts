import { type Engine, select, selectOne } from '../engine';
import type { Job } from '../job';
import { literal } from '../sql/quoting';
import { dateSql } from './dates';
import { type NumberSpelling, numberMeasures } from './numbers';
import { type SampleCell, textSql, type ValueReading, valueSql } from './profile';
import { isNumberSpelling, matching, type Spelling, spellingPattern } from './spellings';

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
  private first: string[] = [];
  private tally = 'count(*)';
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
    this.first = distinct;
    if (distinct.length < rows.length * 0.75) {
      this.cells = `(SELECT min(r) AS r, c, count(*) AS n FROM ${this.rows} GROUP BY c)`;
      this.tally = 'coalesce(sum(n), 0)::DOUBLE';
    }
    return distinct;
  }

  /** How many cells meet each condition on `c`. */
  async count(conditions: string[]): Promise<number[]> {
    const counts = conditions.map((condition) => `(SELECT ${this.tally} FROM ${this.cells} WHERE ${condition})`);
    return selectOne<number[]>(this.engine, `SELECT ${counts.join(', ')}`, this.job);
  }

  async filled(): Promise<number> {
    return (await selectOne<[number]>(this.engine, `SELECT count(*) FROM ${this.rows}`, this.job))[0];
  }

  /** How many cells there are, if none meets a condition. */
  async filledUnless(condition: string): Promise<number | undefined> {
    const sql = `SELECT count(*), coalesce(bool_or(${condition}), false) FROM ${this.rows}`;
    const [filled, found] = await selectOne<[number, boolean]>(this.engine, sql, this.job);
    return found ? undefined : filled;
  }

  /** Those of `texts` that cells hold, and how many cells. */
  async occurrences(texts: string[]): Promise<Map<string, number>> {
    if (texts.length === 0) return new Map();
    const short = `strlen(c) <= ${Math.max(...texts.map((text) => text.length))}`;
    const sql = `SELECT c, count(*) FROM ${this.rows} WHERE CASE WHEN ${short} THEN c IN (${texts.map(literal).join(', ')}) END GROUP BY c ORDER BY c`;
    return new Map(await select<[string, number]>(this.engine, sql, this.job));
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
    if (!isNumberSpelling(spelling)) {
      const sql = `SELECT ${this.tally}, coalesce(bool_or(contains(c, ':')), false) ${fitting}`;
      const [fits, timestamp] = await selectOne<[number, boolean]>(this.engine, sql, this.job);
      return { reading: { ...spelling, kind: 'date', timestamp, fits }, mixedUnits: false, placesVary: false };
    }
    const even = spelling.style === 'plain' && (await this.measureEven(spelling));
    if (even) return even;
    const each = numberMeasures('c', spelling);
    const sql = `SELECT ${this.tally}, greatest(max(places), 0), greatest(min(places), 0), coalesce(max(whole), 0), min(unit), max(unit)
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

  /** Most fields of numbers have the same places in every cell, which one pattern can prove. */
  private async measureEven(spelling: NumberSpelling): Promise<Measured | undefined> {
    const mark = spelling.format === 'number-point' ? '.' : ',';
    const places = this.first[0]?.split(mark)[1]?.length ?? 0;
    const pattern = `-?(?:0|[1-9]\\d*)${places ? `[${mark}]\\d{${Math.min(places, 99)}}` : ''}`;
    if (matching(this.first, pattern).length < this.first.length) return undefined;
    const sql = `SELECT ${this.tally}, bool_and(regexp_full_match(c, ${literal(pattern)})), max(strlen(c)) FROM ${this.cells}`;
    const [fits, even, longest] = await selectOne<[number, boolean, number]>(this.engine, sql, this.job);
    const wholeDigits = longest - (places && places + 1);
    // The longest cell may hold a sign, which only matters at the limit of 38 digits.
    if (!even || longest > 37) return undefined;
    return {
      reading: { ...spelling, kind: 'number', fits, places, wholeDigits },
      mixedUnits: false,
      placesVary: false,
    };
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
