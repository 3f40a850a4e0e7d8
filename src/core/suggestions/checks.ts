import { select } from '../engine';
import type { Job } from '../job';
import type { Services } from '../services';
import { literal } from '../sql/quoting';
import { textColumn } from '../tables/loader';
import { findField, type Table, userFields } from '../tables/table';
import { countRepeats } from './key-fields';
import { type FieldLink, linkFields } from './pairs';
import { type Column, type Sample, sampleOf, smallestKeys, tuples, uniqueness } from './sample';

export interface Suggestion {
  target: string;
  source: string;
  match: { target: string; source: string }[];
}

interface Dataset {
  name: string;
  table: Table;
}

type Sampled = Dataset & Sample;

interface Relation extends Suggestion {
  merit: number;
}

const MOST_SUGGESTED = 4;
const LOOKED_UP = 200;
const MOST_LOOKUPS = 8;
/** Without a word from the names, this share of the target's rows must match. */
const LEAST_RATE = 0.5;

/** The share of the target's sample that the source has. Two samples of large tables meet too rarely to tell. */
async function matchRate(
  services: Services,
  source: Sample,
  links: FieldLink[],
  lookUp: boolean,
  job: Job,
): Promise<number> {
  const keys = tuples(links.map(({ target }) => target.keys));
  const known = new Set(tuples(links.map((link) => link.source.keys)));
  const rate = keys.filter((key) => known.has(key)).length / (keys.length || 1);
  if (source.whole || !lookUp) return Math.min(1, (rate * source.table.rowCount) / source.size || 0);
  const all = tuples(links.map(({ target }) => target.cells));
  const some = all.filter((_, at) => at % Math.ceil(all.length / LOOKED_UP) === 0);
  if (some.length === 0) return 0;
  const fields = links.map((link) => link.source.field);
  await services.loader.load(source.table, fields, job);
  const sql = `SELECT DISTINCT key FROM (SELECT ${fields.map(textColumn).join(' || chr(0) || ')} AS key FROM ${services.loader.rows(source.table, fields)})
    SEMI JOIN (VALUES ${some.map((key) => `(${literal(key)})`).join(', ')}) AS wanted(key) USING (key)`;
  const found = new Set((await select<[string]>(services.engine, sql, job)).flat());
  return Math.max(rate, some.filter((key) => found.has(key)).length / some.length);
}

/** The source's keys among the linked fields. One with a few repeats will do where none is unique. */
async function sourceKeys(services: Services, source: Sample, columns: Column[], job: Job) {
  let counted = 0;
  const isUnique = async (set: Column[]) =>
    (source.whole || counted++ < MOST_LOOKUPS) && (await countRepeats(services, source, set, job)) === 0;
  const { size } = source;
  const unique = await smallestKeys(columns, { size, least: 1, most: 8 }, isUnique);
  const nearly = columns.filter(
    (column) => !unique.some(([first, second]) => first === column && !second) && uniqueness([column], size) > 0.6,
  );
  const loose =
    unique.length + nearly.length ? [] : await smallestKeys(columns, { size, least: 0.9, most: 2 }, async () => true);
  return [
    ...unique.map((key) => ({ key, unique: true })),
    ...[...nearly.map((column) => [column]), ...loose].map((key) => ({ key, unique: false })),
  ];
}

async function relations(
  services: Services,
  target: Sampled,
  source: Sampled,
  links: FieldLink[],
  job: Job,
): Promise<Relation[]> {
  const found: Relation[] = [];
  let lookups = 0;
  for (const { key, unique } of await sourceKeys(
    services,
    source,
    [...new Set(links.map((link) => link.source))],
    job,
  )) {
    const options = key.map((column) =>
      links.filter((link) => link.source === column).sort((a, b) => b.named - a.named),
    );
    // A single field may be referred to twice, as by an origin and a destination.
    const ways =
      key.length === 1 ? (options[0] ?? []).map((link) => [link]) : [options.map(([best]) => best as FieldLink)];
    for (const way of ways.filter((each) => new Set(each.map((link) => link.target)).size === each.length)) {
      const named = way.reduce((total, link) => total + link.named, 0) / way.length;
      let rate = await matchRate(services, source, way, false, job);
      if (!source.whole && (rate === 0 || named === 0))
        rate = lookups++ < MOST_LOOKUPS ? await matchRate(services, source, way, true, job) : 0;
      if (rate === 0 || (named === 0 && rate < LEAST_RATE)) continue;
      const measures = way.filter((link) => link.source.kind === 'amount').length;
      const variety = Math.min(1, new Set(tuples(way.map((link) => link.target.keys))).size / 100);
      found.push({
        target: target.name,
        source: source.name,
        match: way.map((link) => ({ target: link.target.field.name, source: link.source.field.name })),
        merit: rate + 0.3 * named + 0.5 * Number(unique) + 0.1 * variety - 0.6 * measures - 0.05 * way.length,
      });
    }
  }
  return found;
}

/** Merits within a step count as equal, so that the earlier dataset stays the target where nothing decides. */
const ranked = (all: Relation[]): Suggestion[] =>
  all.sort((a, b) => Math.round((b.merit - a.merit) * 10)).map(({ merit, ...suggestion }) => suggestion);

const sampled = async ({ files }: Services, dataset: Dataset): Promise<Sampled> => ({
  ...dataset,
  ...(await sampleOf(files, dataset.table)),
});

async function relationsBetween(services: Services, target: Sampled, source: Sampled, job: Job): Promise<Relation[]> {
  // Looking for a key in a far larger table is slow, and it is hardly ever the one referred to.
  if (!source.whole && source.table.rowCount > target.table.rowCount * 4) return [];
  const links = linkFields(target, source, source.name);
  const named = await relations(
    services,
    target,
    source,
    links.filter((link) => link.named > 0),
    job,
  );
  const enough = !source.whole && named.length > 0;
  return enough || links.every((link) => link.named > 0) ? named : relations(services, target, source, links, job);
}

const turned = ({ target, source, match, merit }: Relation): Relation => ({
  target: source,
  source: target,
  match: match.map((pair) => ({ target: pair.source, source: pair.target })),
  merit: merit - 1,
});

/** Relations among datasets, from their fields' names and values. With a `target`, only checks of that one. */
export async function suggestChecks(
  services: Services,
  datasets: Dataset[],
  target: string | undefined,
  job: Job,
): Promise<Suggestion[]> {
  const samples: Sampled[] = [];
  for (const dataset of datasets) samples.push(await sampled(services, dataset));
  const found: Relation[] = [];
  for (const [at, one] of samples.entries()) {
    for (const other of samples.slice(at + 1).filter(({ name }) => !target || target === name || target === one.name)) {
      job.signal.throwIfAborted();
      const both = [
        ...(await relationsBetween(services, one, other, job)),
        ...(await relationsBetween(services, other, one, job)),
      ];
      const best = Math.max(...both.map(({ merit }) => merit));
      found.push(
        ...both
          .filter(({ merit }) => merit > best - 0.35)
          .map((each) => (target && each.target !== target ? turned(each) : each)),
      );
    }
  }
  const distinct = new Map(ranked(found).map((suggestion) => [JSON.stringify(suggestion), suggestion]));
  return [...distinct.values()].slice(0, MOST_SUGGESTED);
}

/** Matching Fields for datasets that the user chose. Where nothing matches, their one shared name is still a start. */
export async function suggestMatch(
  services: Services,
  target: Dataset,
  source: Dataset,
  job: Job,
): Promise<Suggestion['match']> {
  const [from, to] = [await sampled(services, target), await sampled(services, source)];
  const isSelf = target.name === source.name;
  const forward = (await relationsBetween(services, from, to, job)).filter(
    ({ match }) => !isSelf || match.some((pair) => pair.target !== pair.source),
  );
  const [best] = ranked([...forward, ...(isSelf ? [] : await relationsBetween(services, to, from, job)).map(turned)]);
  const shared = userFields(target.table).flatMap(({ name }) => {
    const twin = findField(source.table, name);
    return twin ? { target: name, source: twin.name } : [];
  });
  return best?.match ?? (shared.length === 1 && !isSelf ? shared : []);
}
