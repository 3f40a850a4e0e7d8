// What suggestions need to know of a table that is too large for its sample to tell.

import { selectOne } from '../base/engine';
import type { Job } from '../base/job';
import { columnHashes, rowsThatMayBeEqual } from '../planner/repeats';
import { textColumn } from '../query/loader';
import type { Services } from '../query/services';
import { allOf } from '../sql/quoting';
import { keptRows } from '../tables/rows';
import { combineHashes } from '../tables/scan/key-hashes';
import type { Link, Overlap } from './evidence';
import { hashedOverlap } from './overlap';
import { type Column, type Sample, tuples } from './sample';

export interface Counter {
  /** Set if it sees only the samples, so that it misses most repeats. */
  guesses?: boolean;
  /** How many rows repeat an earlier one's key. Rows with an empty part are left out. */
  repeats(sample: Sample, key: Column[]): Promise<number>;
  /** How much of the target's sampled keys all rows of the source have. */
  overlap(links: Link[], source: Sample): Promise<Overlap>;
}

/** The most that a look-up could find. */
export const WHOLE_OVERLAP: Overlap = { rate: 1, hits: 200 };

function sampledRepeats({ size, table }: Sample, key: Column[]): number {
  const all = tuples(key.map(({ cells }) => cells));
  return size && ((all.length - new Set(all).size) * table.rowCount) / size;
}

/** Reads nothing, and hopes for the best. It is good for foreseeing a suggestion, but not for making one. */
export const GUESSING: Counter = {
  guesses: true,
  repeats: async (sample, key) => sampledRepeats(sample, key),
  overlap: async () => WHOLE_OVERLAP,
};

export const counterOfAllRows = (services: Services, job: Job): Counter => ({
  async repeats(sample, key) {
    if (sample.whole) return sampledRepeats(sample, key);
    const { engine, loader } = services;
    const fields = key.map(({ field }) => field);
    const rows = await rowsThatMayBeEqual(services, sample.table, fields, job);
    if (rows.length === 0) return 0;
    const columns = fields.map(textColumn);
    const sql = `SELECT count(*) - count(DISTINCT hash(${columns.join(', ')}))
      FROM ${await loader.someRows(sample.table, fields, rows, job)}
      WHERE ${allOf(columns.map((column) => `${column} IS NOT NULL`))}`;
    return (await selectOne<[number]>(engine, sql, job))[0];
  },

  async overlap(links, { table }) {
    const fields = links.map(({ source }) => source.field);
    const offered = combineHashes(
      await columnHashes(services, table, fields, job),
      table.kept ? await keptRows(services.files, table) : undefined,
    );
    return hashedOverlap(links, offered);
  },
});
