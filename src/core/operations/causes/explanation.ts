import type { Job } from '../../base/job';
import { count, plural, quoted } from '../../base/words';
import { type Anomalies, readRowList } from '../../findings/anomalies';
import { CAUSES, type Explanation, type Hint, hintAt } from '../../findings/hints';
import { countRows } from '../../planner/row-questions';
import type { Scope } from '../../query/scope';
import type { Services } from '../../query/services';
import { allOf } from '../../sql/quoting';
import { Datasets } from '../../steps/datasets';
import { emptyKeyRegistry } from '../../steps/key-registry';
import { Step } from '../../steps/step';
import { groupByKey, type RowList } from '../../tables/row-list';
import { keptRows } from '../../tables/rows';
import type { Table } from '../../tables/table';
import { numberedRows } from '../../tables/table';
import { type Ignorable, withIgnored } from '../../values/key-options';
import { compareKeyFields, type KeyFields, keyReads, keysIgnoring } from '../matching/key-fields';
import { type MatchPlan, planMatch } from '../matching/match-plan';
import { type MatchingFields, matchingReads } from '../matching/matching-fields';
import { findCauses, MOST_KEYS } from './missing-causes';
import { findNearDuplicates } from './near-duplicates';
import { findOffers, ifIgnored, ignoredWords } from './offers';

function tally(each: (visit: (hint: Hint | undefined, key: number) => void) => void): Explanation['causes'] {
  const totals = new Map(CAUSES.map((cause) => [cause, { rows: 0, keys: new Set<number>() }]));
  each((hint, key) => {
    const total = hint && totals.get(hint.cause);
    if (total) Object.assign(total, { rows: total.rows + 1 }).keys.add(key);
  });
  return [...totals]
    .map(([cause, { rows, keys }]) => ({ cause, rows, keys: keys.size }))
    .filter(({ rows }) => rows > 0)
    .sort((a, b) => b.rows - a.rows);
}

async function mergeWarning(scope: Scope, { pairs, sourceRows }: MatchPlan, source: string): Promise<string[]> {
  const ignored = pairs.flatMap((pair) => (pair.as === 'text' ? pair.ignored : []));
  if (ignored.length === 0) return [];
  const exact = pairs.map(({ as, operands, source }) =>
    as === 'text' ? `nfc_normalize(${operands[1].text})` : `(${source})::VARCHAR`,
  );
  const [merged, one, other] = await scope.one<
    [number, string, string]
  >(`SELECT coalesce(sum(n), 0)::DOUBLE, min(one), arg_min(other, one)
    FROM (SELECT count(*) AS n, min(spelled) AS one, max(spelled) AS other
      FROM (SELECT DISTINCT (${pairs.map((pair) => pair.source).join(', ')}, 0) AS key, concat_ws(' | ', ${exact.join(', ')}) AS spelled
        FROM ${sourceRows()} WHERE ${pairs.map((pair) => `${pair.source} IS NOT NULL`).join(' AND ')})
      GROUP BY key HAVING n > 1)`);
  const example = () => `such as ${quoted(one)} and ${quoted(other)}`;
  return merged
    ? [`Ignoring ${ignoredWords(ignored)} merges ${count(merged)} distinct keys of ${source}, ${example()}.`]
    : [];
}

/** Warns if a few of the source's keys repeat. Where most keys are unique, the repeats are probably a mistake. */
async function repeatWarning(
  scope: Scope,
  { pairs, conditions, sourceRows }: MatchPlan,
  source: string,
): Promise<string[]> {
  if (pairs.length === 0 || conditions.length > 0) return [];
  const [keys, repeated, example] = await scope.one<[number, number, string]>(
    `SELECT count(*), count(*) FILTER (n > 1), min(spelled) FILTER (n > 1)
    FROM (SELECT count(*) AS n, min(concat_ws(' | ', ${pairs.map(({ operands }) => operands[1].text).join(', ')})) AS spelled
      FROM ${sourceRows()} WHERE ${allOf(pairs.map((pair) => `${pair.source} IS NOT NULL`))}
      GROUP BY ${pairs.map((pair) => pair.source).join(', ')})`,
  );
  if (repeated === 0 || repeated * 2 > keys) return [];
  return [
    `${source} repeats ${plural(repeated, 'key')}${repeated > 1 ? ', such as' : ':'} ${quoted(example)}. That changes no count here.`,
  ];
}

async function explainMissing(
  step: Step,
  found: Anomalies,
  settings: MatchingFields,
  list: RowList,
): Promise<Explanation> {
  await step.load(matchingReads(settings));
  const groups = groupByKey(list);
  const leads = Int32Array.from(groups.slice(0, MOST_KEYS), ([at]) => list.leads[at] as number);
  const scope = (await step.only({ target: leads })).scope();
  const plan = await planMatch(scope, settings);
  const { hints, notes } = plan.pairs.length
    ? await findCauses(step, scope, plan)
    : { hints: new Map(Array.from(leads, (lead): [number, Hint] => [lead, { cause: 'condition' }])), notes: [] };
  if (groups.length > MOST_KEYS)
    notes.push(`The search for causes was cut short after the ${count(MOST_KEYS)} commonest keys.`);

  const near = [...hints.values()].filter(({ differences }) => differences);
  // With a condition or filter, a row other than the nearest may be the one that matches, so all rows are needed.
  const nearRows =
    plan.conditions.length + plan.sourceFilter.length
      ? undefined
      : Int32Array.from(new Set(near.map((hint) => hint.nearestRow as number)));
  const narrow = near.length ? await step.only({ target: list.rows, source: nearRows }) : step;
  const offers = await findOffers(near, async (ignore) => {
    const match = settings.match?.map((pair, at) => ({ ...pair, ignore: withIgnored(pair.ignore, ignore[at]) }));
    const trial = narrow.scope();
    const { target, withoutMatch } = await planMatch(trial, { ...settings, match });
    return found.count - (await countRows(trial, target, withoutMatch()));
  });
  const merged = await mergeWarning(scope, plan, found.source ?? '');
  return {
    hints,
    parts: (settings.match ?? []).map((pair) => plan.target.field(pair.target).name),
    causes: tally((visit) => list.leads.forEach((lead, at) => void visit(hintAt({ hints }, found, list, at), lead))),
    offers: offers.map((offer) => ({
      ...offer,
      sentence: `${count(offer.rows)} of ${count(found.count)} would match ${ifIgnored(offer.words)}.`,
    })),
    warnings: [...(merged.length ? merged : await repeatWarning(scope, plan, found.source ?? '')), ...notes],
  };
}

async function explainRepeats(step: Step, found: Anomalies, settings: KeyFields, list: RowList): Promise<Explanation> {
  await step.load({ target: keyReads(settings) });
  const repeats = new Uint8Array(numberedRows(found.table));
  for (const [at, row] of list.rows.entries()) repeats[row] = Number(row !== list.leads[at]);
  const firsts = (await keptRows(step.files, found.table)).filter((row) => !repeats[row]);
  const compare = (scope: Scope, keys = settings.keys) => compareKeyFields(scope.side('target'), { ...settings, keys });
  const { hints, notes } = await findNearDuplicates(step, firsts, compare);

  const involved = new Set([...hints].flatMap(([row, { nearestRow }]) => [row, nearestRow as number]));
  const narrow = hints.size ? await step.only({ target: Int32Array.from(involved) }) : step;
  const offers = await findOffers([...hints.values()], async (more: Ignorable[][]) => {
    const keys = keysIgnoring(settings.keys?.length ? settings.keys : found.keyFields, more);
    const trial = narrow.scope();
    const columns = compare(trial, keys).map((part) => part.target);
    const [distinct] = await trial.one<[number]>(
      `SELECT count(*) FROM (SELECT DISTINCT ${columns.join(', ')} FROM ${trial.side('target').from()})`,
    );
    return involved.size - distinct;
  });
  return {
    hints,
    parts: found.keyFields,
    causes: tally((visit) => hints.forEach(visit)),
    offers: offers.map((offer) => ({
      ...offer,
      sentence: `${plural(offer.rows, 'more key')} would be ${offer.rows === 1 ? 'a duplicate' : 'duplicates'} ${ifIgnored(offer.words)}.`,
    })),
    warnings: notes,
  };
}

/**
 * Works out the hints for missing or repeated keys. Undefined for findings that did not store how keys were compared.
 */
export async function explain(
  services: Services,
  parameters: ReadonlyMap<string, string>,
  found: Anomalies,
  job: Job,
): Promise<Explanation | undefined> {
  const { matching, keys } = found;
  const tables = new Map<string, Table>([
    ['target', found.table],
    ['source', matching?.source ?? found.table],
  ]);
  const step = new Step({ services, datasets: new Datasets(tables, 0, emptyKeyRegistry()), parameters, job });
  const list = await readRowList(services.files, found);
  if (matching) return explainMissing(step, found, { ...matching.settings, target: 'target', source: 'source' }, list);
  return keys && explainRepeats(step, found, { ...keys, target: 'target' }, list);
}
