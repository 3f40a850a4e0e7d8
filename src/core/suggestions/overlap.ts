import { select } from '../base/engine';
import type { Job } from '../base/job';
import { textColumn } from '../query/loader';
import type { Services } from '../query/services';
import { DUCKDB } from '../sql/dialect';
import { literal } from '../sql/quoting';
import { foldedSql } from '../values/folds';
import type { Link, Overlap } from './evidence';
import { FORGIVEN, type Sample, tuples } from './sample';

const LOOKED_UP = 200;
/** With fewer hits than this between two samples, their rate says little. */
const TELLING_HITS = 20;

function overlapWith(keys: string[], known: Set<string>): Overlap {
  const distinct = [...new Set(keys)];
  const [rows = 0, hits = 0] = [keys, distinct].map((some) => some.filter((key) => known.has(key)).length);
  return { rate: Math.max(rows / (keys.length || 1), hits / (distinct.length || 1)), hits };
}

const targetKeys = (links: Link[]) => tuples(links.map(({ target }) => target.keys));

/** From the samples alone. Nothing where the source is too large for its sample to tell. */
export function sampledOverlap(links: Link[], source: Sample): Overlap | undefined {
  const { rate, hits } = overlapWith(targetKeys(links), new Set(tuples(links.map((link) => link.source.keys))));
  if (source.whole) return { rate, hits };
  const scaled = (rate * source.table.rowCount) / source.size;
  return hits >= TELLING_HITS && scaled > 0.6 ? { rate: Math.min(1, scaled), hits } : undefined;
}

/** Looks some of the target's keys up in all rows of the source. */
export async function lookedUpOverlap(
  { engine, loader }: Services,
  links: Link[],
  { table }: Sample,
  job: Job,
): Promise<Overlap> {
  const all = targetKeys(links);
  const some = all.filter((_, at) => at % Math.ceil(all.length / LOOKED_UP) === 0);
  if (some.length === 0) return { rate: 0, hits: 0 };
  const fields = links.map(({ source }) => source.field);
  await loader.load(table, fields, job);
  const key = fields.map((field) => foldedSql(textColumn(field), FORGIVEN, DUCKDB)).join(' || chr(0) || ');
  const sql = `SELECT DISTINCT key FROM (SELECT ${key} AS key FROM ${loader.rows(table, fields)})
    SEMI JOIN (VALUES ${some.map((each) => `(${literal(each)})`).join(', ')}) AS wanted(key) USING (key)`;
  return overlapWith(some, new Set((await select<[string]>(engine, sql, job)).flat()));
}
