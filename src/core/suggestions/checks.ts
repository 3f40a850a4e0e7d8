import type { Job } from '../job';
import type { Services } from '../services';
import type { Table } from '../tables/table';
import { type Candidate, candidatesBetween } from './candidates';
import { AGREES, agreement, CLOSE, isNamed, isWording, type Overlap, PLAUSIBLE, pointsOf, SURE } from './evidence';
import { isAttribute } from './names';
import { lookedUpOverlap, sampledOverlap } from './overlap';
import { type Sample, sampleOf } from './sample';

export interface Check {
  target: string;
  source: string;
  match: { target: string; source: string }[];
}

export interface Suggestion extends Check {
  /** Whether the evidence is strong and no other check of the same two datasets comes close. */
  sure: boolean;
}

interface Dataset {
  name: string;
  table: Table;
}

/** `isTurned` is set where the evidence is for the check the other way round. */
type Weighed = Candidate & { points: number; isTurned?: boolean };

const MOST_SUGGESTED = 4;
const MOST_LOOKUPS = 8;
/** The most that a look-up could find. */
const WHOLE_OVERLAP: Overlap = { rate: 1, hits: 200 };
/** Without a word from the names, this share of the target must match. */
const LEAST_RATE = 0.4;

/** The candidates with their points, best first. A large source is only looked into for one that could come near the top. */
async function weigh(services: Services, candidates: Candidate[], job: Job): Promise<Weighed[]> {
  const points = ({ links, target, source, uniqueness }: Candidate, overlap: Overlap) =>
    pointsOf(links, target, source, uniqueness, overlap);
  const weighed: Weighed[] = [];
  const add = (candidate: Candidate, overlap: Overlap) => {
    if (overlap.rate >= LEAST_RATE || candidate.links.every((link) => isNamed(link, candidate.source)))
      weighed.push({ ...candidate, points: points(candidate, overlap) });
  };
  const unknown: Weighed[] = [];
  for (const candidate of candidates) {
    const overlap = sampledOverlap(candidate.links, candidate.source);
    if (overlap) add(candidate, overlap);
    else unknown.push({ ...candidate, points: points(candidate, WHOLE_OVERLAP) });
  }
  for (const [at, candidate] of unknown.sort((a, b) => b.points - a.points).entries()) {
    if (candidate.points < Math.max(PLAUSIBLE, ...weighed.map((each) => each.points - CLOSE))) break;
    // One that is not looked up stays close to the best, so that the user is asked.
    if (at < MOST_LOOKUPS) add(candidate, await lookedUpOverlap(services, candidate.links, candidate.source, job));
    else
      weighed.push({
        ...candidate,
        points: Math.min(candidate.points, Math.max(PLAUSIBLE, ...weighed.map((each) => each.points)) - 0.1),
      });
  }
  return weighed;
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
    !best.links.some((link) => isWording(link.source)) ||
    !all.some((other) => other.source === best.source && other !== best && isCode(other))
  );
}

/** The checks between two datasets, best first. With a `target`, they all have that one. */
async function checksBetween(services: Services, one: Sample, other: Sample, target: string | undefined, job: Job) {
  const backwards = one === other ? [] : await candidatesBetween(other, one);
  const weighed = await weigh(services, [...(await candidatesBetween(one, other)), ...backwards], job);
  // Where a code leads to the same rows as a name does, the name was only carried along.
  const isByName = ({ links }: Weighed) => links.some((link) => isWording(link.source));
  const hasCode = weighed.some(
    (each) =>
      !isByName(each) &&
      each.points >= SURE - CLOSE &&
      (agreement(each.links, each.target, each.source) ?? 0) >= AGREES,
  );
  const all = weighed
    .filter((each) => !(hasCode && isByName(each)))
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
  services: Services,
  datasets: Dataset[],
  { target, involving = target }: Wanted,
  job: Job,
): Promise<Suggestion[]> {
  const samples = new Map<string, Sample>();
  for (const { name, table } of datasets) samples.set(name, await sampleOf(services.files, table, name));
  const found: (Weighed & { sure: boolean })[] = [];
  for (const [at, one] of datasets.entries()) {
    for (const other of datasets
      .slice(at + 1)
      .filter(({ name }) => !involving || [name, one.name].includes(involving))) {
      job.signal.throwIfAborted();
      const [a, b] = [one, other].map(({ name }) => samples.get(name) as Sample) as [Sample, Sample];
      found.push(...(await checksBetween(services, a, b, target, job)));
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
