import { select } from '../engine';
import type { Job } from '../job';
import type { Services } from '../services';
import { ROW, textColumn } from '../tables/loader';
import { keptRows, readRows } from '../tables/rows';
import { type Cell, type Field, findField, only, type Table, userFields } from '../tables/table';

export interface Named {
  name: string;
  table: Table;
}

export interface Suggestion {
  target: string;
  source: string;
  match: { target: string; source: string }[];
}

const SAMPLE_ROWS = 4096;
const SAMPLE_RUNS = 16;
const MOST_PARTS = 5;
const MOST_CANDIDATES = 3000;

/** All rows of a small table; runs of rows from all over a large one. */
async function sampleRows({ files }: Services, table: Table, fields: Field[]): Promise<Cell[][]> {
  const kept = await keptRows(files, table);
  const run = SAMPLE_ROWS / SAMPLE_RUNS;
  const spread = (_: unknown, at: number) =>
    kept[Math.floor((Math.floor(at / run) * kept.length) / SAMPLE_RUNS) + (at % run)] as number;
  const numbers = kept.length <= SAMPLE_ROWS ? kept : Array.from({ length: SAMPLE_ROWS }, spread);
  return (await readRows(files, only(table, fields), numbers)).map(({ cells }) => cells);
}

/** A key that forgives what the comparison options can, so that lost zeros do not hide a relation. */
const forgiving = (cell: Cell) =>
  cell
    ?.trim()
    .toLowerCase()
    .replace(/^0+(?=.)/, '') ?? null;

const keysOf = (rows: Cell[][], parts: number[]): string[] =>
  rows.flatMap((row) => (parts.some((part) => row[part] === null) ? [] : parts.map((part) => row[part]).join('\0')));

function isUnique(rows: Cell[][], parts: number[]): boolean {
  const seen = new Set<string>();
  for (const row of rows) {
    const key = keysOf([row], parts)[0];
    if (key !== undefined && seen.size === seen.add(key).size) return false;
  }
  return seen.size * 2 > rows.length;
}

/** Sets of columns that are unique in `rows` and hold no smaller such set. */
function smallestUniqueSets(rows: Cell[][], width: number): number[][] {
  const unique: number[][] = [];
  let open: number[][] = [[]];
  for (let size = 1; size <= MOST_PARTS && open.length * width < MOST_CANDIDATES * size; size++) {
    const grown = open.flatMap((parts) =>
      Array.from({ length: width }, (_, next) => [...parts, next]).slice((parts.at(-1) ?? -1) + 1),
    );
    open = [];
    for (const parts of grown.filter((set) => !unique.some((smaller) => smaller.every((part) => set.includes(part))))) {
      (isUnique(rows, parts) ? unique : open).push(parts);
    }
  }
  return unique;
}

/** Rows that repeat a key, which a sample can miss. */
async function repeats(services: Services, table: Table, key: Field[], job: Job): Promise<number[]> {
  await services.loader.load(table, key, job);
  const columns = key.map(textColumn);
  const sql = `SELECT min(${ROW}), max(${ROW}) FROM ${services.loader.rows(table, key)}
    WHERE ${columns.map((column) => `${column} IS NOT NULL`).join(' AND ')} GROUP BY ${columns.join(', ')} HAVING count(*) > 1 LIMIT 50`;
  return (await select<[number, number]>(services.engine, sql, job)).flat();
}

interface Candidate extends Suggestion {
  unique: boolean;
  /** Share of the target's sample found in the source's, scaled up where the source was sampled. */
  rate: number;
}

async function suggestFor(services: Services, target: Named, source: Named, job: Job): Promise<Candidate | undefined> {
  const pairs = userFields(target.table).flatMap((field) => {
    const twin = findField(source.table, field.name);
    return twin && !twin.role ? [[field, twin] as const] : [];
  });
  if (pairs.length === 0) return undefined;
  const sourceFields = pairs.map(([, field]) => field);
  const targetRows = (
    await sampleRows(
      services,
      target.table,
      pairs.map(([field]) => field),
    )
  ).map((row) => row.map(forgiving));
  const sourceRows = await sampleRows(services, source.table, sourceFields);
  const forgivingRows = sourceRows.map((row) => row.map(forgiving));
  const rateOf = (parts: number[]) => {
    const known = new Set(keysOf(forgivingRows, parts));
    return keysOf(targetRows, parts).filter((key) => known.has(key)).length / (targetRows.length || 1);
  };
  const candidate = (parts: number[], unique: boolean, rate: number): Candidate => ({
    target: target.name,
    source: source.name,
    match: parts.map((part) => ({ target: pairs[part]?.[0].name as string, source: pairs[part]?.[1].name as string })),
    unique,
    rate: Math.min(1, rate * (unique ? source.table.rowCount / (forgivingRows.length || 1) : 1)),
  });

  const sampled = source.table.rowCount > SAMPLE_ROWS;
  let counterExamples: Cell[][] = [];
  for (let attempt = 0; attempt < 4; attempt++) {
    const ranked = smallestUniqueSets(sourceRows, pairs.length)
      .filter(
        (parts) =>
          !counterExamples.some(
            (row, at) =>
              at % 2 === 1 &&
              parts.every((part) => row[part] !== null && row[part] === counterExamples[at - 1]?.[part]),
          ),
      )
      .map((parts) => ({ parts, rate: rateOf(parts) }))
      .sort((a, b) => b.rate - a.rate);
    const [best] = ranked;
    if (!best || (best.rate === 0 && !sampled && pairs.length > 1)) break;
    const repeated = sampled
      ? await repeats(
          services,
          source.table,
          best.parts.map((part) => sourceFields[part] as Field),
          job,
        )
      : [];
    if (repeated.length === 0) return candidate(best.parts, true, best.rate);
    counterExamples = [
      ...counterExamples,
      ...(await readRows(services.files, only(source.table, sourceFields), repeated)).map(({ cells }) => cells),
    ];
  }
  // No key is unique, as in a list with a few repeats: take the field that matches and tells rows apart best.
  const scored = pairs.map((_, part) => ({
    part,
    rate: rateOf([part]),
    spread: new Set(keysOf(sourceRows, [part])).size,
  }));
  const [best] = scored.sort((a, b) => b.rate * b.spread - a.rate * a.spread || b.spread - a.spread);
  return best && candidate([best.part], false, best.rate);
}

/** The smallest set of same-named fields that is unique in the source and matches best. */
export async function suggestMatch(
  services: Services,
  target: Named,
  source: Named,
  job: Job,
): Promise<Suggestion['match']> {
  return (await suggestFor(services, target, source, job))?.match ?? [];
}

/** Which of these datasets to check against which. Where nothing decides, the earlier one is the target. */
export async function suggestCheck(
  services: Services,
  datasets: Named[],
  wantedTarget: string | undefined,
  job: Job,
): Promise<Suggestion> {
  const candidates: Candidate[] = [];
  for (const [at, one] of datasets.entries()) {
    for (const other of datasets.slice(at + 1)) {
      // Looking for a key in a far larger table is slow, and it is hardly ever the source.
      const ways = [
        [one, other],
        [other, one],
      ] as const;
      for (const [target, source] of ways.filter(([t, s]) =>
        wantedTarget ? t.name === wantedTarget : s.table.rowCount <= Math.max(SAMPLE_ROWS, t.table.rowCount * 4),
      )) {
        const found = await suggestFor(services, target, source, job);
        if (found) candidates.push(found);
      }
    }
  }
  const merit = ({ unique, rate, match }: Candidate) => Number(unique && rate > 0) + rate - match.length / 20;
  const [best] = candidates.sort((a, b) => Math.round((merit(b) - merit(a)) * 20));
  const first = wantedTarget ?? datasets[0]?.name ?? '';
  const { target, source, match } = best ?? {
    target: first,
    source: datasets.find(({ name }) => name !== first)?.name ?? '',
    match: [],
  };
  return { target, source, match };
}
