import { combineHashes, hashOfText, positionsOfHashes } from '../tables/scan/key-hashes';
import type { Link, Overlap } from './evidence';
import { type Sample, tuples } from './sample';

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

/** Looks some of the target's keys up among the hashes of the source's, which forgive as much as a sample's keys do. */
export function hashedOverlap(links: Link[], offered: Int32Array): Overlap {
  const all = targetKeys(links);
  const some = all.filter((_, at) => at % Math.ceil(all.length / LOOKED_UP) === 0);
  const wanted = combineHashes(
    links.map((_, part) => Int32Array.from(some, (key) => hashOfText(key.split('\0')[part] as string))),
  );
  const found = new Set(positionsOfHashes(offered, wanted).map((position) => offered[position] as number));
  return overlapWith(some, new Set(some.filter((_, at) => found.has(wanted[at] as number))));
}
