import type { Job } from '../base/job';
import { byOneField, bySeveralFields, type Candidate, LEAST_UNIQUE, withScope } from './candidates';
import type { Counter } from './counter';
import { WHOLE_OVERLAP } from './counter';
import {
  AGREES,
  agreement,
  CLOSE,
  isNamed,
  isUniqueByChance,
  isWording,
  type Link,
  type Overlap,
  PLAUSIBLE,
  pointsOf,
  SURE,
} from './evidence';
import { isAttribute } from './names';
import { sampledOverlap } from './overlap';
import { type Column, type Sample, uniqueness } from './sample';

export interface Check {
  target: string;
  source: string;
  match: { target: string; source: string }[];
}

export interface Suggestion extends Check {
  /** Whether the evidence is strong and no other check of the same two datasets comes close. */
  sure: boolean;
}

/** `isTurned` is set where the evidence is for the check the other way round. */
type Weighed = Candidate & { points: number; isTurned?: boolean };

const MOST_SUGGESTED = 4;
const MOST_LOOKUPS = 8;
/** Without a word from the names, this share of the target must match. */
const LEAST_RATE = 0.4;

/** Of all rows. A sample misses most repeats of a file that lists its keys once for each of a few companies. */
const uniquenessOf = async (counter: Counter, source: Sample, key: Column[]) =>
  source.whole ? uniqueness(key, source.size) : 1 - (await counter.repeats(source, key)) / source.table.rowCount;

const mostPoints = (all: Weighed[]) => Math.max(PLAUSIBLE, ...all.map(({ points }) => points));

/** Adds the candidates to `weighed`, with their points. A large source is read only for one that could come near the top. */
async function weigh(counter: Counter, candidates: Candidate[], weighed: Weighed[]): Promise<void> {
  const points = ({ links, target, source, uniqueness }: Candidate, overlap: Overlap) =>
    pointsOf(links, target, source, uniqueness, overlap);
  const add = (candidate: Candidate, overlap: Overlap) => {
    const { links, source, uniqueness } = candidate;
    if (uniqueness >= LEAST_UNIQUE && (overlap.rate >= LEAST_RATE || links.every((link) => isNamed(link, source))))
      weighed.push({ ...candidate, points: points(candidate, overlap) });
  };
  const large = [];
  for (const candidate of candidates) {
    const overlap = sampledOverlap(candidate.links, candidate.source);
    if (overlap && candidate.source.whole) add(candidate, overlap);
    else large.push({ candidate, overlap, most: points(candidate, overlap ?? WHOLE_OVERLAP) });
  }
  for (const [at, { candidate, overlap, most }] of large.sort((a, b) => b.most - a.most).entries()) {
    if (most < Math.max(PLAUSIBLE, mostPoints(weighed) - CLOSE)) break;
    const { links, source } = candidate;
    if (at >= MOST_LOOKUPS) {
      // One that is not looked up stays close to the best, so that the user is asked.
      weighed.push({ ...candidate, points: Math.min(most, mostPoints(weighed) - 0.1) });
      continue;
    }
    const [{ source: column }, second] = links as [Link, Link?];
    if (!second) candidate.uniqueness = column.uniqueness = await uniquenessOf(counter, source, [column]);
    add(candidate, overlap ?? (await counter.overlap(links, source)));
  }
}

const checkOf = ({ target, source, links }: Candidate): Check => ({
  target: target.name,
  source: source.name,
  match: links.map((link) => ({ target: link.target.field.name, source: link.source.field.name })),
});

const turned = ({ target, source, links, points, uniqueness }: Weighed): Weighed => ({
  target: source,
  source: target,
  links: links.map((link) => ({ target: link.source, source: link.target })),
  uniqueness,
  points: points - 1,
  isTurned: true,
});

/** Ties go by the names, so that the order of the files never decides. */
const byPoints = (a: Weighed, b: Weighed) =>
  b.points - a.points || (JSON.stringify(checkOf(a)) < JSON.stringify(checkOf(b)) ? -1 : 1);

function isSure(all: Weighed[]): boolean {
  const [best, next] = all;
  if (!best || best.isTurned || best.points < SURE || (next && best.points - next.points < CLOSE)) return false;
  if (isUniqueByChance(best.links, best.source)) return false;
  // Small numbers that fit the source's code also fit its row counter.
  const [link] = best.links as [Link];
  if (link.source.counts && next?.links[0]?.target === link.target && best.points - next.points < CLOSE * 2)
    return false;
  // Names match wherever a file carries them along, also when the numbers beside them do not.
  const isCode = ({ links, source }: Weighed) =>
    links.every(
      (link) =>
        !isWording(link.source) &&
        !isAttribute(link.source.subjects) &&
        link.source.kind !== 'amount' &&
        (isNamed(link, source) || !link.target.counts),
    );
  return (
    !best.links.some(({ source }) => isWording(source)) ||
    !all.some((other) => other.source === best.source && other !== best && isCode(other))
  );
}

const sizeOf = ({ table, parts = 1 }: Sample) => table.rowCount * parts;

/** The checks between two datasets, best first. With a `target`, they all have that one. */
async function checksBetween(counter: Counter, one: Sample, other: Sample, target: string | undefined) {
  const ways: [Sample, Sample][] =
    one.name === other.name
      ? [[one, one]]
      : [
          [one, other],
          [other, one],
        ];
  const weighed: Weighed[] = [];
  const hasKey = (source: Sample) =>
    weighed.some((each) => each.points >= SURE && (each.source !== source || each.uniqueness === 1));
  // The smaller source goes first, since what it shows can spare the larger one from being read.
  for (const [from, to] of ways.sort(([, a], [, b]) => sizeOf(a) - sizeOf(b))) {
    await weigh(counter, byOneField(from, to), weighed);
    if (!to.whole && hasKey(to)) continue;
    await weigh(counter, await bySeveralFields(from, to, (key) => uniquenessOf(counter, to, key)), weighed);
  }
  // Where a code leads to the same rows as a name does, the name was only carried along.
  const isByName = ({ links }: Weighed) => links.some((link) => isWording(link.source));
  const hasCode = weighed.some(
    (each) =>
      !isByName(each) &&
      each.points >= SURE - CLOSE &&
      (agreement(each.links, each.target, each.source) ?? 0) >= AGREES,
  );
  const kept = weighed.filter((each) => !(hasCode && isByName(each))).sort(byPoints);
  const [best] = kept;
  // These rank just under the best, so that the user is asked.
  const scoped = best ? withScope(best).map((each) => ({ ...each, points: best.points - 0.1 })) : [];
  const all = [...kept, ...scoped]
    .map((each) => (target && each.target.name !== target ? turned(each) : each))
    .sort(byPoints);
  const keyOf = (each: Weighed) =>
    JSON.stringify({
      ...checkOf(each),
      match: checkOf(each)
        .match.map((pair) => JSON.stringify(pair))
        .sort(),
    });
  const distinct = [...new Map(all.toReversed().map((each) => [keyOf(each), each])).values()].sort(byPoints);
  const sure = isSure(distinct);
  const least = Math.max(PLAUSIBLE, (distinct[0]?.points ?? 0) - CLOSE * (sure ? 1.5 : 3));
  return distinct.filter(({ points }) => points >= least).map((each, at) => ({ ...each, sure: sure && at === 0 }));
}

export interface Wanted {
  /** Only checks of this dataset. */
  target?: string;
  /** Only checks that have this dataset on either side. */
  involving?: string;
}

/** Relations among datasets, from their names and their fields' names and values. The likeliest comes first. */
export async function suggestChecks(
  counter: Counter,
  samples: Sample[],
  { target, involving = target }: Wanted,
  job: Job,
): Promise<Suggestion[]> {
  const found: (Weighed & { sure: boolean })[] = [];
  for (const [at, one] of samples.entries()) {
    for (const other of samples
      .slice(at + 1)
      .filter(({ name }) => !involving || [name, one.name].includes(involving))) {
      job.signal.throwIfAborted();
      found.push(...(await checksBetween(counter, one, other, target)));
    }
  }
  // A field that fits two sources, such as this year's list and last year's, is sure of neither.
  const hasRival = (own: Weighed) =>
    found.some(
      (each) =>
        each.source !== own.source &&
        each.links[0]?.target === own.links[0]?.target &&
        own.points - each.points < CLOSE,
    );
  return found
    .sort(byPoints)
    .slice(0, MOST_SUGGESTED)
    .map((each) => ({ ...checkOf(each), sure: each.sure && !hasRival(each) }));
}
