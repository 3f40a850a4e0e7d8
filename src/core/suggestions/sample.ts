import type { Files } from '../base/store';
import type { Cell } from '../tables/body';
import { keptRows, readRows } from '../tables/rows';
import { type Field, only, type Table, userFields } from '../tables/table';
import { CURRENCY_CODES } from '../values/currencies';
import { foldedText } from '../values/folds';
import type { Ignorable } from '../values/key-options';
import { cellKind } from '../values/spellings';
import { subjectsOf } from './names';

const SAMPLE_CELLS = 100_000;
const MOST_ROWS = 4096;
const RUNS = 16;
const MOST_CANDIDATES = 1500;

/** `amount` is a number with decimals, which measures rather than names. `words` are names, and `code` any other text. */
type Kind = 'integer' | 'amount' | 'date' | 'currency' | 'words' | 'code' | 'empty';

export interface Column {
  field: Field;
  /** What its name is about. */
  subjects: string[];
  cells: Cell[];
  /** Cells as keys that forgive what the comparison options can, so that lost zeros do not hide a relation. */
  keys: Cell[];
  distinct: Set<string>;
  kind: Kind;
  /** The share of all the table's rows that repeat no earlier one, as far as the sample shows it. */
  uniqueness: number;
  /** Whether it numbers its rows: nearly every cell is one more than the cell above. */
  counts: boolean;
  /** For integers. `density` is the share of the numbers in the range that the table has. */
  range?: { least: number; most: number; density: number };
}

export interface Sample {
  name: string;
  subjects: string[];
  table: Table;
  columns: Column[];
  size: number;
  /** How many files like this one will be joined, if several. */
  parts?: number;
  /** Whether it holds every row. */
  whole: boolean;
}

/** What a key may have lost or gained on its way from one system to another. */
const FORGIVEN: Ignorable[] = ['spaces', 'case', 'leading-zeros'];

/** Most cells have nothing to forgive but their letter case. */
const IS_TIDY = /^[1-9A-Za-z](?:[ -~]*[!-~])?$/;

function forgiving(cell: Cell): Cell {
  if (cell === null || cell === 'NULL') return null;
  return IS_TIDY.test(cell) ? cell.toLowerCase() : foldedText(cell, FORGIVEN) || null;
}

const KIND_CELLS = 40;

function kindOf(cells: Cell[], keys: Cell[]): Kind {
  const first = new Set<string>();
  for (let at = 0; at < cells.length && first.size < KIND_CELLS; at++)
    if (keys[at]) first.add((cells[at] as string).trim());
  const some = [...first].filter((cell) => cell !== 'NA');
  const mostly = (fits: (cell: string) => boolean) => some.filter(fits).length > some.length * 0.7;
  if (some.length === 0) return 'empty';
  if (mostly((cell) => /^-?\d+$/.test(cell))) return 'integer';
  if (mostly((cell) => cellKind(cell) === 'date')) return 'date';
  // Numbers of one pattern that do not end like money, such as `4000.100`, are accounts.
  const isAligned =
    new Set(some.map((cell) => cell.replace(/\d/g, '9'))).size === 1 && !/[.,]\d\d?$/.test(some[0] ?? '');
  if (!isAligned && mostly((cell) => cellKind(cell) === 'number')) return 'amount';
  if (mostly((cell) => CURRENCY_CODES.includes(cell))) return 'currency';
  return mostly((cell) => /\p{L}{2} \p{L}|^\p{Lu}\p{Ll}{2,}(?: \d+)?$/u.test(cell)) ? 'words' : 'code';
}

/**
 * In a sample of a large table, repeats are rarely both drawn. So those between two runs of rows stand for many more,
 * while those within a run, as in a sorted file, count as they are.
 */
function uniquenessOf(cells: Cell[], run: number, drawnShare: number): number {
  const firstRuns = new Map<Cell, number>();
  let [filled, apart] = [0, 0];
  for (const [at, cell] of cells.entries()) {
    if (cell === null) continue;
    filled++;
    if (!firstRuns.has(cell)) firstRuns.set(cell, Math.floor(at / run));
    else if (firstRuns.get(cell) !== Math.floor(at / run)) apart++;
  }
  if (filled * 2 <= cells.length) return 0;
  // One such repeat may be chance, and is not scaled up.
  const unseen = (Math.max(0, apart - 1) / filled) * (1 / drawnShare - 1);
  return firstRuns.size / filled / (1 + unseen);
}

function columnOf(field: Field, cells: Cell[], run: number, rowCount: number): Column {
  const keys = cells.map(forgiving);
  const distinct = new Set(keys.filter((key) => key !== null));
  const [kind, uniqueness] = [kindOf(cells, keys), uniquenessOf(cells, run, cells.length / rowCount)];
  const column = { field, subjects: subjectsOf(field.name), cells, keys, distinct, kind, uniqueness, counts: false };
  if (kind !== 'integer') return column;
  const numbers = [...distinct].map(Number).filter(Number.isFinite);
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const steps = keys.filter((key, at) => Math.abs(Number(key) - Number(keys[at - 1])) === 1).length;
  const density = Math.max(distinct.size, uniqueness * rowCount) / (most - least + 1);
  return { ...column, counts: uniqueness > 0.7 && steps >= (keys.length - 1) * 0.7, range: { least, most, density } };
}

/** All rows of a small table; runs of rows from all over a large one. */
export async function sampleOf(files: Files, table: Table, name = ''): Promise<Sample> {
  const fields = userFields(table);
  const run = Math.ceil(Math.min(MOST_ROWS, SAMPLE_CELLS / fields.length) / RUNS);
  const whole = table.rowCount <= run * RUNS;
  const kept = table.kept && (await keptRows(files, table));
  const places = Array.from({ length: Math.min(table.rowCount, run * RUNS) }, (_, at) =>
    whole ? at : Math.floor((Math.floor(at / run) * table.rowCount) / RUNS) + (at % run),
  );
  const rows = await readRows(files, only(table, fields), kept ? places.map((at) => kept[at] as number) : places);
  return sampleFrom(
    name,
    table,
    rows.map(({ cells }) => cells),
    run,
  );
}

export const samplesOf = (files: Files, datasets: { name: string; table: Table }[]): Promise<Sample[]> =>
  Promise.all(datasets.map(({ name, table }) => sampleOf(files, table, name)));

/** `rows` have a cell for each user field, and were drawn in runs of `run` neighbours. */
export function sampleFrom(name: string, table: Table, rows: Cell[][], run: number): Sample {
  const columns = userFields(table).map((field, at) =>
    columnOf(
      field,
      rows.map((cells) => cells[at] || null),
      run,
      table.rowCount,
    ),
  );
  return { name, subjects: subjectsOf(name), table, columns, size: rows.length, whole: rows.length === table.rowCount };
}

/** The tuples of the rows in which no part is empty. */
export function tuples(parts: Cell[][]): string[] {
  const [first = [], ...others] = parts;
  return others
    .reduce(
      (joined, part) => joined.map((key, at) => (key === null || part[at] === null ? null : `${key}\0${part[at]}`)),
      first,
    )
    .filter((key) => key !== null);
}

/** The share of rows that repeat no earlier one. A key that is mostly empty tells nothing apart. */
export function uniqueness(columns: Column[], size: number): number {
  const all = tuples(columns.map(({ cells }) => cells));
  return all.length * 2 > size ? new Set(all).size / all.length : 0;
}

/** The sets of columns that pass `isKey` and hold no smaller set that does, smallest first. */
export async function smallestKeys(
  columns: Column[],
  { size, least, most }: { size: number; least: number; most: number },
  isKey: (set: Column[]) => Promise<boolean>,
): Promise<Column[][]> {
  const found: Column[][] = [];
  let open: Column[][] = [[]];
  for (let parts = 1; parts <= 5 && open.length * columns.length < MOST_CANDIDATES * parts; parts++) {
    const grown = open.flatMap((set) =>
      columns.slice(columns.indexOf(set.at(-1) as Column) + 1).map((next) => [...set, next]),
    );
    open = [];
    for (const set of grown.filter((each) => !found.some((smaller) => smaller.every((part) => each.includes(part))))) {
      const couldBe = set.reduce((product, { distinct }) => product * distinct.size, 2) >= size * least;
      (couldBe && uniqueness(set, size) >= least && (await isKey(set)) ? found : open).push(set);
      if (found.length === most) return found;
    }
  }
  return found;
}
