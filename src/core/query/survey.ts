import { type Engine, select, selectOne } from '../base/engine';
import type { Job } from '../base/job';
import { literal } from '../sql/quoting';
import type { Representative } from '../tables/scan/cell-shapes';
import { type DateSpelling, dateRestSql, dateSql, hasTimeSql } from '../values/dates';
import { fitsNumberSql, isScaledSql, markSql, numberTextSql, plainSql, unitSql } from '../values/number-sql';
import { decimalMark, EXPONENT, type NumberSpelling } from '../values/numbers';
import { type Notation, type SampleCell, textSql, valueSql } from '../values/profile';
import { fullMatch, isNumberSpelling, type Spelling } from '../values/spellings';
import { someCells } from './loader';

const SAMPLE_CELLS = 1024;

export interface SurveyCounts {
  notation: Notation;
  placesVary?: boolean;
  hasExponent?: boolean;
  /** Whether a number other than zero has no debit or credit mark. */
  hasUnmarked?: boolean;
}

export const matches = (pattern: string): string => `regexp_full_match(c, ${literal(pattern)})`;
const placesOf = (plain: string) => `strlen(split_part(${plain}, '.', 2))`;

/** The queries that typing asks of one loaded field. Samples only suggest what to count; counts cover every row. */
export class CellSurvey {
  private loaded?: Promise<string>;
  private readonly tally = 'coalesce(sum(n), 0)::DOUBLE';

  constructor(
    private readonly engine: Engine,
    private readonly job: Job,
    private readonly nulls: string[],
    private readonly source: {
      /**
       * One cell of each shape, if the field has few shapes. Some questions can be answered from these with no query.
       */
      some?: Representative[];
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

  /** Whether a cell may match a pattern. It is false only if `some` is known and none of its cells matches. */
  mayHold(pattern: RegExp): boolean {
    return this.source.some?.some(([, text]) => pattern.test(text)) ?? true;
  }

  /** The texts that match a pattern for NULL markers, and how many cells hold each. */
  async markers(pattern: string): Promise<Map<string, number>> {
    if (!this.mayHold(fullMatch(pattern))) return new Map();
    // No marker starts with a digit from 1 to 9, so most numbers skip the slow pattern.
    const isMarker = `CASE WHEN ascii(c) NOT BETWEEN 49 AND 57 THEN ${matches(pattern)} END`;
    const sql = `SELECT c, ${this.tally} FROM ${await this.cells()} WHERE ${isMarker} GROUP BY c ORDER BY c`;
    return new Map(await select<[string, number]>(this.engine, sql, this.job));
  }

  /** The earliest cells that meet a condition on `c`. */
  async sample(condition: string, most = SAMPLE_CELLS): Promise<SampleCell[]> {
    const sql = `SELECT r, c FROM ${await this.cells()} WHERE ${condition} ORDER BY r LIMIT ${most}`;
    return (await select<[number, string]>(this.engine, sql, this.job)).map(([row, text]) => ({ row, text }));
  }

  fits(spelling: Spelling): string {
    return isNumberSpelling(spelling) ? fitsNumberSql('c', spelling) : `${dateSql('c', spelling, 'DATE')} IS NOT NULL`;
  }

  async measure(spelling: Spelling): Promise<SurveyCounts> {
    const fitting = `FROM ${await this.cells()} WHERE ${this.fits(spelling)}`;
    return isNumberSpelling(spelling) ? this.measureNumbers(spelling, fitting) : this.measureDates(spelling, fitting);
  }

  private async measureDates(spelling: DateSpelling, fitting: string): Promise<SurveyCounts> {
    const { time } = spelling;
    const conditions = [
      time === 'any' ? hasTimeSql('c', spelling) : `contains(c, ':')`,
      time === 'any' ? `${dateRestSql('c')} <> ''` : 'false',
      time === 'any' ? `regexp_matches(c, ':\\d\\d[^-+]*[-+]\\d\\d(?::?\\d\\d)? *$')` : 'false',
    ];
    const sql = `SELECT ${this.tally}, ${conditions.map((condition) => `coalesce(bool_or(${condition}), false)`)} ${fitting}`;
    const [fits, timestamp, fine, zoned] = await selectOne<[number, boolean, boolean, boolean]>(
      this.engine,
      sql,
      this.job,
    );
    return { notation: { ...spelling, kind: 'date', fits, timestamp, fine, zoned } };
  }

  private async measureNumbers(spelling: NumberSpelling, fitting: string): Promise<SurveyCounts> {
    const dressed = spelling.style !== 'plain';
    const [plain, scaled] = [false, true].map((scaled) => plainSql('c', { ...spelling, scaled }));
    const parts = dressed
      ? `CASE WHEN ${isScaledSql('c')} THEN ${scaled} ELSE ${plain} END AS plain, ${isScaledSql('c')} AS scaled,
        ${unitSql('c', spelling)} AS unit, ${markSql('c')} AS mark`
      : `${plain} AS plain, false AS scaled, NULL::VARCHAR AS unit, NULL::VARCHAR AS mark`;
    const any = (condition: string) => `coalesce(bool_or(${condition}), false)`;
    const notZero = "regexp_matches(plain, '[1-9]')";
    const sql = `SELECT ${this.tally}, coalesce(max(${placesOf('plain')}), 0), coalesce(min(${placesOf('plain')}), 0),
        greatest(max(strlen(ltrim(split_part(plain, '.', 1), '-0'))), 1), min(unit), max(unit), string_agg(DISTINCT mark, ' '),
        ${any('scaled')}, ${any(`regexp_matches(c, '[${decimalMark(spelling.format)}]\\d')`)},
        ${any(`scaled AND regexp_matches(c, ${literal(EXPONENT)})`)}, ${any(dressed ? `mark IS NULL AND ${notZero}` : 'true')},
        ${any(spelling.style === 'measured' ? `unit IS NULL AND ${notZero}` : 'false')}
      FROM (SELECT c, n, ${parts} ${fitting})`;
    type Text = string | null;
    type Row = [number, number, number, number, Text, Text, Text, ...boolean[]];
    const [fits, places, fewestPlaces, wholeDigits, unit, otherUnit, marks, ...flags] = await selectOne<Row>(
      this.engine,
      sql,
      this.job,
    );
    const [anyScaled, hasDecimalMark, hasExponent, hasUnmarked, lacksWord] = flags;
    const mixedUnits = unit !== otherUnit || lacksWord;
    const notation: Notation = {
      ...spelling,
      kind: 'number',
      fits,
      places,
      wholeDigits,
      unit: mixedUnits ? undefined : (unit ?? undefined),
      mixedUnits,
      scaled: anyScaled,
      hasDecimalMark,
      marks: marks?.split(' ').sort(),
    };
    return { notation, placesVary: places !== fewestPlaces, hasExponent, hasUnmarked };
  }

  /** Cells that two notations turn into different values. */
  disagreements(one: Notation, other: Notation): Promise<SampleCell[]> {
    if (one.kind === 'number') return this.sample(`${this.fits(one)} AND regexp_matches(c, '[.,]\\d')`, 3);
    return this.sample(`${this.value(one)} <> ${this.value(other)}`, 3);
  }

  /** Two cells that spell one number with different decimal places, if there are any. */
  async sameNumberTwice(notation: Notation & { kind: 'number' }): Promise<SampleCell[]> {
    const places = placesOf(plainSql('c', notation));
    const sql = (
      cells: string,
    ) => `SELECT arg_min(r, places), arg_min(c, places), arg_max(r, places), arg_max(c, places)
      FROM (SELECT r, c, ${numberTextSql('c', notation)} AS v, ${places} AS places FROM ${cells} WHERE ${this.fits(notation)} AND regexp_matches(c, '\\d'))
      GROUP BY v HAVING min(places) < max(places) ORDER BY min(r) LIMIT 1`;
    const [padded] = await this.count([`regexp_matches(c, '[${decimalMark(notation.format)}]\\d*0(?:\\D|$)')`]);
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
    const { some, loadAll } = this.source;
    this.loaded ??= (some ? Promise.resolve(someCells(some)) : loadAll()).then((cells) => this.filledOf(cells));
    return this.loaded;
  }

  private filledOf(cells: string): string {
    return `(SELECT r, c, n FROM ${cells} WHERE ${textSql('c', { nulls: this.nulls })} IS NOT NULL)`;
  }

  private value(notation: Notation): string {
    return valueSql('c', { filled: -1, nulls: [] }, notation);
  }
}
