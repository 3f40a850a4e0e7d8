import { cellKind } from '../fields/spellings';
import type { Files } from '../store';
import { keptRows, readRows } from '../tables/rows';
import { type Cell, type Field, only, type Table, userFields } from '../tables/table';

const SAMPLE_CELLS = 100_000;
const MOST_ROWS = 4096;
const RUNS = 16;
const MOST_CANDIDATES = 1500;

/** `amount` is a number with decimals, which measures rather than names. */
type Kind = 'integer' | 'amount' | 'date' | 'text' | 'empty';

export interface Column {
  field: Field;
  cells: Cell[];
  /** Cells as keys that forgive what the comparison options can, so that lost zeros do not hide a relation. */
  keys: Cell[];
  distinct: Set<string>;
  kind: Kind;
}

export interface Sample {
  table: Table;
  columns: Column[];
  size: number;
  /** Whether it holds every row. */
  whole: boolean;
}

const forgiving = (cell: Cell) =>
  cell === null || cell === 'NULL'
    ? null
    : cell
        .trim()
        .toLowerCase()
        .replace(/^0+(?=\w)/, '');

function kindOf(distinct: Set<string>): Kind {
  const some = [...distinct].slice(0, 40).filter((key) => key !== 'na');
  if (some.length === 0) return 'empty';
  if (some.every((key) => /^-?\d+$/.test(key))) return 'integer';
  const kinds = new Set(some.map((key) => cellKind(key.toUpperCase())));
  return kinds.size > 1 || kinds.has('text') ? 'text' : kinds.has('date') ? 'date' : 'amount';
}

/** All rows of a small table; runs of rows from all over a large one. */
export async function sampleOf(files: Files, table: Table): Promise<Sample> {
  const fields = userFields(table);
  const run = Math.ceil(Math.min(MOST_ROWS, SAMPLE_CELLS / fields.length) / RUNS);
  const whole = table.rowCount <= run * RUNS;
  const kept = table.kept && (await keptRows(files, table));
  const places = Array.from({ length: Math.min(table.rowCount, run * RUNS) }, (_, at) =>
    whole ? at : Math.floor((Math.floor(at / run) * table.rowCount) / RUNS) + (at % run),
  );
  const rows = await readRows(files, only(table, fields), kept ? places.map((at) => kept[at] as number) : places);
  const columns = fields.map((field, at) => {
    const cells = rows.map((row) => row.cells[at] ?? null);
    const keys = cells.map(forgiving);
    const distinct = new Set(keys.filter((key) => key !== null));
    return { field, cells, keys, distinct, kind: kindOf(distinct) };
  });
  return { table, columns, size: rows.length, whole };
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
