import { checkpoint } from '../../base/job';
import { count } from '../../base/words';
import { CAUSES, causeOf, type Difference, type Hint, type Search } from '../../findings/hints';
import type { Scope } from '../../query/scope';
import { allOf } from '../../sql/quoting';
import type { Step } from '../../steps/step';
import type { MatchPlan } from '../matching/match-plan';
import { keyColumns, normalised, sidesOf } from './key-parts';
import { PartIndex, type Relation } from './part-index';

/** Limits on the search. When more keys than this are missing, they mostly have one cause, so going on adds little. */
export const MOST_KEYS = 500_000;
const MOST_TYPO_KEYS = 100_000;
const MOST_TRIES = 20_000_000;

interface Key {
  row: number;
  ids: number[];
  exists?: boolean;
  best?: Hint;
  /** The one source key that is close to it, or `null` if several are. */
  close?: { part: number; hint: Hint } | null;
}

/**
 * Updates what is known of a missing key, given a source key whose every part equals or resembles its own. `passes`
 * says whether a row with that source key passes the source filter.
 */
function noteSourceKey(key: Key, relations: Relation[], nearest: string[], nearestRow: number, passes: boolean): void {
  const closeParts = relations.flatMap(({ differences }, part) => (differences ? [] : [part]));
  const differences = relations.map((relation) => relation.differences ?? []) as Difference[][];
  const [part, another] = closeParts;
  if (part === undefined && differences.every(({ length }) => length === 0)) key.exists = true;
  else if (!passes || another !== undefined) return;
  else if (part !== undefined) {
    key.close = key.close === undefined ? { part, hint: { cause: 'typo', nearest, nearestRow } } : null;
  } else {
    const cause = causeOf(differences);
    const { best } = key;
    if (!best || CAUSES.indexOf(cause) < CAUSES.indexOf(best.cause))
      key.best = { cause, nearest, nearestRow, differences };
    // Several source keys could have been damaged into this one, so none of them is named as the nearest.
    else if (cause === best.cause && /damage|encoding/.test(cause)) key.best = { cause };
    else if (cause === best.cause && nearestRow < (best.nearestRow as number))
      key.best = { cause, nearest, nearestRow, differences };
  }
}

function conclude({ ids, exists, best, close }: Key, parts: PartIndex[]): Hint {
  if (exists) return { cause: 'condition' };
  if (best) return best;
  if (close && parts[close.part]?.isTypo(ids[close.part] as number, close.hint.nearest?.[close.part] as string))
    return close.hint;
  const absentParts = ids.flatMap((id, part) => (parts[part]?.present.has(id) ? [] : [part]));
  if (absentParts.length === ids.length) return { cause: 'absent' };
  return absentParts.length ? { cause: 'part-absent', absentParts } : { cause: 'combination' };
}

/** A cause for each row of the plan's target, which should hold one row for each missing key. Reads the source once. */
export async function findCauses({ job }: Step, scope: Scope, plan: MatchPlan): Promise<Search> {
  const { target, source, pairs, sourceFilter } = plan;
  const hints = new Map<number, Hint>();
  const parts = pairs.map((pair) => new PartIndex(sidesOf(pair)));
  const keys = new Map<string, Key>();
  const own = keyColumns(pairs, 'target');
  for await (const rows of scope.batches(`SELECT ${own.sql}, ${target.row} FROM ${target.from()}`)) {
    for (const cells of rows) {
      const row = cells[own.width] as number;
      if (parts.some((_, at) => !/[^\s\p{C}]/u.test(String(cells[at] ?? '')))) hints.set(row, { cause: 'empty-key' });
      else {
        const ids = parts.map((part, at) =>
          part.add(normalised(cells[at]), normalised(cells[own.keyAt[at] as number] ?? ''), keys.size < MOST_TYPO_KEYS),
        );
        keys.set(ids.join(), { row, ids });
      }
    }
  }

  const theirs = keyColumns(pairs, 'source');
  const sql = `SELECT ${theirs.sql}, min(${source.row}), coalesce(bool_or(${allOf(sourceFilter)}), false)
    FROM ${source.from()} WHERE ${source.mark()} IS NULL GROUP BY ALL`;
  let [seen, tries, reported] = [0, 0, 0];
  for await (const rows of keys.size ? scope.batches(sql) : []) {
    for (const cells of rows) {
      const related = parts.map((part, at) =>
        cells[at] === null
          ? []
          : part.relate(normalised(cells[at]), normalised(cells[theirs.keyAt[at] as number] ?? '')),
      );
      const ways = related.reduce((product, { length }) => product * length, 1);
      tries += ways;
      for (let way = 0; way < ways && tries <= MOST_TRIES; way++) {
        let rest = way;
        const relations = related.map((options) => {
          const option = options[rest % options.length] as Relation;
          rest = Math.floor(rest / options.length);
          return option;
        });
        const key = keys.get(relations.map(({ id }) => id).join());
        const [row, passes] = [cells[theirs.width] as number, cells[theirs.width + 1] as boolean];
        if (key) noteSourceKey(key, relations, cells.slice(0, parts.length) as string[], row, passes);
      }
    }
    seen += rows.length;
    if (seen - reported < 30_000) continue;
    reported = seen;
    await checkpoint(job, 'Looking for causes', seen / source.table.rowCount);
  }

  // If the search was cut short, a key with no resemblance found gets no cause, since it may not really be absent.
  const complete = tries <= MOST_TRIES && !parts.some(({ isCutShort }) => isCutShort);
  for (const key of keys.values()) if (complete || key.exists || key.best) hints.set(key.row, conclude(key, parts));
  const notes = [
    keys.size > MOST_TYPO_KEYS ? `The search for typos was cut short after ${count(MOST_TYPO_KEYS)} keys.` : [],
    complete ? [] : 'The search for causes was cut short, as very many keys resemble each other. Some keys have none.',
  ];
  return { hints, notes: notes.flat() };
}
