import { isNamed, isWording, type Link, namePoints } from './evidence';
import { isAttribute, isEntity, isMeasure } from './names';
import { type Column, type Sample, smallestKeys } from './sample';

/** With fewer distinct rows than this, fields are not the source's key. */
export const LEAST_UNIQUE = 0.6;
const NEARLY_UNIQUE = 0.9;
/** Every field is held against every other, so those further to the right are left out. */
const MOST_COLUMNS = 250;
const MOST_COUNTED = 24;
const MOST_SCOPES = 100;

/** Fields of a target that may refer to a key of a source. */
export interface Candidate {
  target: Sample;
  source: Sample;
  links: Link[];
  /** Of the source's fields together. */
  uniqueness: number;
}

/** Such as `inv-9`. Where the letters vary too, they all count as one. */
function shapesOf({ distinct }: Column): Set<string> {
  const shapes = new Set([...distinct].slice(0, 50).map((key) => key.replace(/\d+/g, '9')));
  return shapes.size < 10 ? shapes : new Set([...shapes].map((shape) => shape.replace(/\p{L}+/gu, 'a')));
}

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

function linksBetween(target: Sample, source: Sample): Link[] {
  const filled = ({ columns }: Sample) => columns.filter(({ kind }) => kind !== 'empty').slice(0, MOST_COLUMNS);
  return filled(source).flatMap((to) =>
    filled(target).flatMap((from) => (from.field === to.field ? [] : { target: from, source: to })),
  );
}

/** Every way in which the target may refer to the source by one field. */
export const byOneField = (target: Sample, source: Sample): Candidate[] =>
  linksBetween(target, source)
    .filter((link) => link.source.uniqueness >= LEAST_UNIQUE && (isNamed(link, source) || mayOverlap(link, source)))
    .map((link) => ({ target, source, links: [link], uniqueness: link.source.uniqueness }));

/**
 * The candidate with a further pair, for each that mostly agrees on the rows that it matches, but not always. A vendor
 * that is listed for one company is then missing for another, which the one pair would not see.
 */
export function withScope({ target, source, links, uniqueness }: Candidate): Candidate[] {
  const [key, second] = links as [Link, Link?];
  if (second) return [];
  const rowOf = new Map(key.source.keys.map((cell, row) => [cell, row]));
  const matched = key.target.keys.flatMap((cell, row) => (cell && rowOf.has(cell) ? { row, to: rowOf.get(cell) } : []));
  const groups = (column: Column) =>
    column.distinct.size <= MOST_SCOPES &&
    column.kind !== 'amount' &&
    column.kind !== 'date' &&
    column.kind !== 'currency' &&
    (isEntity(column.subjects) || !(isAttribute(column.subjects) || isMeasure(column.subjects) || isWording(column)));
  const further = linksBetween(target, source).filter((link) => {
    if (link.target === key.target || link.source.uniqueness > 0.5 || !groups(link.target) || !groups(link.source))
      return false;
    const filled = matched.filter(({ row, to = -1 }) => link.target.keys[row] && link.source.keys[to]);
    const agreeing = filled.filter(({ row, to = -1 }) => link.target.keys[row] === link.source.keys[to]).length;
    const least = [link.target, link.source].every(({ subjects }) => isEntity(subjects)) ? 0 : filled.length * 0.8;
    return agreeing > least && agreeing < filled.length;
  });
  return further.slice(0, 2).map((link) => ({ target, source, links: [link, key], uniqueness }));
}

/** The smallest sets of several fields that are a key of the source, or nearly, each with the field that fits it best. */
export async function bySeveralFields(
  target: Sample,
  source: Sample,
  uniquenessOf: (key: Column[]) => Promise<number>,
): Promise<Candidate[]> {
  const best = new Map<Column, Link>();
  for (const link of linksBetween(target, source)) {
    const { uniqueness, kind, distinct } = link.source;
    if (uniqueness >= 1 || kind === 'amount' || distinct.size < 2) continue;
    const known = best.get(link.source);
    const isBetter = known ? namePoints(link) > namePoints(known) : namePoints(link) >= 0;
    if (isBetter && (isNamed(link, source) || kind === 'code') && mayOverlap(link, source)) best.set(link.source, link);
  }
  const shares = new Map<Column[], number>();
  const isKey = async (key: Column[]) => {
    if (key.length === 1 || (!source.whole && shares.size >= MOST_COUNTED)) return false;
    const share = await uniquenessOf(key);
    shares.set(key, share);
    return share >= NEARLY_UNIQUE && key.every(({ uniqueness }) => uniqueness < share);
  };
  const columns = [...best.keys()].slice(0, 16);
  const keys = await smallestKeys(columns, { size: source.size, least: NEARLY_UNIQUE, most: 6 }, isKey);
  return keys
    .map((key) => ({
      target,
      source,
      links: key.map((column) => best.get(column) as Link),
      uniqueness: shares.get(key) as number,
    }))
    .filter(({ links }) => new Set(links.map((link) => link.target)).size === links.length);
}
