import { isNamed, type Link, namePoints } from './evidence';
import { type Column, type Sample, smallestKeys, uniqueness } from './sample';

/** With fewer distinct rows than this, fields are not the source's key. */
const LEAST_UNIQUE = 0.6;
/** Every field is held against every other, so those further to the right are left out. */
const MOST_COLUMNS = 250;

/** Fields of a target that may refer to a key of a source. */
export interface Candidate {
  target: Sample;
  source: Sample;
  links: Link[];
  /** Of the source's fields together. */
  uniqueness: number;
}

const shapesOf = ({ distinct }: Column) =>
  new Set([...distinct].slice(0, 50).map((key) => key.replace(/\p{L}+/gu, 'a').replace(/\d+/g, '9')));

/** Whether the source may hold a fair share of the target's values. Of a large source, only their look can tell. */
function mayOverlap({ target, source }: Link, { whole }: Sample): boolean {
  let hits = 0;
  for (const key of target.distinct) hits += Number(source.distinct.has(key));
  if (whole || hits > 1) return hits > 0;
  if (target.range && source.range)
    return target.range.least <= source.range.most && target.range.most >= source.range.least;
  const shapes = shapesOf(source);
  return target.kind === source.kind && [...shapesOf(target)].some((shape) => shapes.has(shape));
}

/** Every way in which the target may refer to the source: by one field, or by several with like names. */
export async function candidatesBetween(target: Sample, source: Sample): Promise<Candidate[]> {
  const filled = ({ columns }: Sample) => columns.filter(({ kind }) => kind !== 'empty').slice(0, MOST_COLUMNS);
  const links = filled(source).flatMap((to) =>
    filled(target).flatMap((from) => (from.field === to.field ? [] : { target: from, source: to })),
  );
  const singles = links
    .filter((link) => link.source.uniqueness >= LEAST_UNIQUE && (isNamed(link, source) || mayOverlap(link, source)))
    .map((link) => ({ links: [link], uniqueness: link.source.uniqueness }));

  // A key of several fields takes each one's best link, and no field that is a key alone.
  const best = new Map<Column, Link>();
  for (const link of links.filter((each) => each.source.uniqueness < 1 && each.source.kind !== 'amount')) {
    const known = best.get(link.source);
    const isBetter = known ? namePoints(link) > namePoints(known) : namePoints(link) >= 0;
    const isTelling = isNamed(link, source) || (link.source.kind === 'code' && link.source.distinct.size > 1);
    if (isBetter && isTelling && mayOverlap(link, source)) best.set(link.source, link);
  }
  const { size } = source;
  const keysOf = (least: number) =>
    smallestKeys([...best.keys()].slice(0, 16), { size, least, most: 6 }, async (set) => set.length > 1);
  const unique = await keysOf(1);
  const composites = (unique.length ? unique : await keysOf(0.9))
    .map((key) => ({ links: key.map((column) => best.get(column) as Link), uniqueness: uniqueness(key, size) }))
    .filter((each) => new Set(each.links.map((link) => link.target)).size === each.links.length)
    .filter((each) => each.links.every((link) => link.source.uniqueness < each.uniqueness));
  return [...singles, ...composites].map((each) => ({ ...each, target, source }));
}
