import { type Engine, select, selectOne } from '../engine';
import type { Job } from '../job';
import { literal } from '../sql/quoting';
import type { Representative } from './cell-shapes';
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
  private loaded?: Promise<string>;
  private readonly tally = 'coalesce(sum(n), 0)::DOUBLE';

  constructor(
    private readonly engine: Engine,
    private readonly job: Job,
    private readonly nulls: string[],
    private readonly source: {
      /** A cell of each shape, where the field has few. What is plain from these needs no query. */
      some?: Representative[];
      loadSome(cells: Representative[]): Promise<string>;
      loadAll(): Promise<string>;
    },
  ) {}

  /** Whether `head` holds a text of every shape. */
  get headIsWhole(): boolean {
    return (this.source.some?.length ?? Number.POSITIVE_INFINITY) <= SAMPLE_CELLS;
  }

  /** Distinct texts among the first cells. Where they repeat a lot, later queries look at each text only once. */
  async head(): Promise<string[]> {
    const { some } = this.source;
    if (some) return [...new Set(some.slice(0, SAMPLE_CELLS).map(([, text]) => text))];
    const cells = await this.cells();
    const rows = await select<[string]>(this.engine, `SELECT c FROM ${cells} LIMIT ${SAMPLE_CELLS}`, this.job);
    const distinct = [...new Set(rows.flat())];
    if (distinct.length < rows.length * 0.75)
      this.loaded = Promise.resolve(`(SELECT min(r) AS r, c, sum(n) AS n FROM ${cells} GROUP BY c)`);
    return distinct;
  }

  /** How many cells meet each condition on `c`. */
  async count(conditions: string[]): Promise<number[]> {
    const cells = await this.cells();
    const counts = conditions.map((condition) => `(SELECT ${this.tally} FROM ${cells} WHERE ${condition})`);
    return selectOne<number[]>(this.engine, `SELECT ${counts.join(', ')}`, this.job);
  }

  async filled(): Promise<number> {
    return (
      this.source.some?.reduce((sum, [, , count]) => sum + count, 0) ?? ((await this.count(['true']))[0] as number)
    );
  }

  /** Those of `texts` that cells hold, and how many cells. */
  async occurrences(texts: string[]): Promise<Map<string, number>> {
    if (texts.length === 0 || this.source.some?.every(([, text]) => !texts.includes(text))) return new Map();
    const short = `strlen(c) <= ${Math.max(...texts.map((text) => text.length))}`;
    const sql = `SELECT c, ${this.tally} FROM ${await this.cells()} WHERE CASE WHEN ${short} THEN c IN (${texts.map(literal).join(', ')}) END GROUP BY c ORDER BY c`;
    return new Map(await select<[string, number]>(this.engine, sql, this.job));
  }

  /** The earliest cells that meet a condition on `c`. */
  async sample(condition: string, most = SAMPLE_CELLS): Promise<SampleCell[]> {
    const sql = `SELECT r, c FROM ${await this.cells()} WHERE ${condition} ORDER BY r LIMIT ${most}`;
    return (await select<[number, string]>(this.engine, sql, this.job)).map(([row, text]) => ({ row, text }));
  }

  fits(spelling: Spelling): string {
    return isNumberSpelling(spelling)
      ? `regexp_full_match(c, ${literal(spellingPattern(spelling))})`
      : `${dateSql('c', spelling, 'DATE')} IS NOT NULL`;
  }

  async measure(spelling: Spelling): Promise<Measured> {
    const fitting = `FROM ${await this.cells()} WHERE ${this.fits(spelling)}`;
    if (!isNumberSpelling(spelling)) {
      const sql = `SELECT ${this.tally}, coalesce(bool_or(contains(c, ':')), false) ${fitting}`;
      const [fits, timestamp] = await selectOne<[number, boolean]>(this.engine, sql, this.job);
      return { reading: { ...spelling, kind: 'date', timestamp, fits }, mixedUnits: false, placesVary: false };
    }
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

  /** Cells that two readings turn into different values. */
  disagreements(one: ValueReading, other: ValueReading): Promise<SampleCell[]> {
    if (one.kind === 'number') return this.sample(`${this.fits(one)} AND regexp_matches(c, '[.,]')`, 3);
    return this.sample(`${this.value(one)} <> ${this.value(other)}`, 3);
  }

  /** Two cells that spell one number with different decimal places, if there are any. */
  async sameNumberTwice(reading: ValueReading & { kind: 'number' }): Promise<SampleCell[]> {
    const { places } = numberMeasures('c', reading);
    const sql = (
      cells: string,
    ) => `SELECT arg_min(r, places), arg_min(c, places), arg_max(r, places), arg_max(c, places)
      FROM (SELECT r, c, ${this.value(reading)} AS v, ${places} AS places FROM ${cells} WHERE ${this.fits(reading)})
      GROUP BY v HAVING min(places) < max(places) ORDER BY min(r) LIMIT 1`;
    const mark = reading.format === 'number-point' ? '\\.' : ',';
    const [padded] = await this.count([`regexp_matches(c, '${mark}\\d*0(?:\\D|$)')`]);
    const [found] = padded
      ? await select<[number, string, number, string]>(
          this.engine,
          sql(this.filledOf(await this.source.loadAll())),
          this.job,
        )
      : [];
    return found
      ? [
          { row: found[0], text: found[1] },
          { row: found[2], text: found[3] },
        ]
      : [];
  }

  /** Cells as `c`, each with the `n` rows that it stands for and the first of them, `r`. */
  private cells(): Promise<string> {
    const { some, loadSome, loadAll } = this.source;
    this.loaded ??= (some ? loadSome(some) : loadAll()).then((cells) => this.filledOf(cells));
    return this.loaded;
  }

  private filledOf(cells: string): string {
    return `(SELECT r, c, n FROM ${cells} WHERE ${textSql('c', { nulls: this.nulls })} IS NOT NULL)`;
  }

  private value(reading: ValueReading): string {
    return valueSql('c', { filled: -1, nulls: [] }, reading);
  }
}
