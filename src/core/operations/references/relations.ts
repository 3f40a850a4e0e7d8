import { select } from '../../base/engine';
import type { Job } from '../../base/job';
import type { Sheet } from '../../findings/sheets';
import { textColumn } from '../../query/loader';
import type { Services } from '../../query/services';
import type { Relation } from '../../steps/key-registry';
import { LOG } from '../../steps/log-name';
import { readRows } from '../../tables/rows';
import { findField, only, type Table } from '../../tables/table';
import { readLog } from './log';
import { NO_RUN, PLACEHOLDER, RETIRED, readStates } from './records';

type Tables = (dataset: string) => Table | undefined;

/** How many facts point at each record, by surrogate key. Undefined if the facts have not been resolved yet. */
async function countFacts({ engine, loader }: Services, facts: Table | undefined, keyField: string, job: Job) {
  const field = facts && findField(facts, keyField);
  if (!facts || field?.role !== 'surrogate') return undefined;
  await loader.load(facts, [field], job);
  return new Map(
    await select<[string | null, number]>(
      engine,
      `SELECT ${textColumn(field)}, count(*) FROM ${loader.rows(facts, [field])} GROUP BY 1`,
      job,
    ),
  );
}

/**
 * A relation's logged keys, and the retired records that its facts point at. Open and retired keys are listed first.
 */
export async function relationKeys(services: Services, tables: Tables, relation: Relation, job: Job) {
  const { files } = services;
  const records = tables(relation.source);
  const fields = records?.ownedKeys?.businessKey.map(({ field }) => field) ?? relation.fields;
  const entries = (await readLog(files, tables(LOG), job)).filter((entry) => entry.relation === relation.number);
  const states = new Map((records ? await readStates(files, records, job) : []).map((state) => [state.key, state]));
  const counts = await countFacts(services, tables(relation.target), relation.keyField, job);
  const logged = entries.map(({ run, key, record, facts }) => {
    const state = states.get(record);
    const filledIn = state?.filledIn && state.filledIn !== NO_RUN ? Number(state.filledIn) : null;
    const status = !state ? 'deleted' : state.mark === PLACEHOLDER ? 'open' : (state.mark ?? 'filled');
    return { status, facts: counts ? (counts.get(record) ?? 0) : facts, run: run as number | null, filledIn, key };
  });
  const known = new Set<string | null>(entries.map(({ record }) => record));
  const retired = [...states.values()].filter(
    ({ mark, key }) => mark === RETIRED && !known.has(key) && counts?.has(key),
  );
  const keyTable =
    records &&
    only(
      records,
      fields.flatMap((name) => findField(records, name) ?? []),
    );
  const rows = keyTable
    ? await readRows(
        files,
        keyTable,
        retired.map(({ row }) => row),
      )
    : [];
  const unlogged = retired.map(({ key }, at) => ({
    status: RETIRED,
    facts: counts?.get(key) ?? 0,
    run: null,
    filledIn: null,
    key: rows[at]?.cells ?? [],
  }));

  const waits = ({ status }: { status: string }) => status === 'open' || status === RETIRED;
  const keys = [...logged, ...unlogged].sort((a, b) => Number(waits(b)) - Number(waits(a)) || b.facts - a.facts);
  const sheet: Sheet = {
    about: ['Outcome', 'Facts', 'First seen in run', 'Filled in run'],
    fields,
    length: keys.length,
    read: async (from, to) =>
      keys
        .slice(from, to)
        .map(({ status, facts, run, filledIn, key }) => [status, facts, run, filledIn, ...key.slice(0, fields.length)]),
  };
  const open = keys.filter(({ status }) => status === 'open');
  return {
    sheet,
    summary: {
      ...relation,
      businessKey: fields,
      keys: keys.length,
      open: open.length,
      retired: keys.filter(({ status }) => status === RETIRED).length,
      waiting: keys.filter(waits).reduce((sum, { facts }) => sum + facts, 0),
      withEmptyKey: counts?.get(null) ?? 0,
      since: open.reduce<number | null>((first, { run }) => (run === null ? first : Math.min(first ?? run, run)), null),
    },
  };
}
