import { select } from '../engine';
import type { Job } from '../job';
import type { Sheet } from '../reports/findings';
import type { Services } from '../services';
import { textColumn } from '../tables/loader';
import { findField, type Table } from '../tables/table';
import type { Relation } from './ledger';
import { readLog } from './log';
import { LOG } from './log-name';
import { NO_RUN, PLACEHOLDER, readStates } from './records';

type Tables = (dataset: string) => Table | undefined;

/** How many facts point at each record now. Nothing, where new facts have not been resolved yet. */
async function countFacts({ engine, loader }: Services, facts: Table | undefined, keyField: string, job: Job) {
  const field = facts && findField(facts, keyField);
  if (!facts || field?.role !== 'surrogate') return undefined;
  await loader.load(facts, [field], job);
  return new Map(
    await select<[string, number]>(
      engine,
      `SELECT ${textColumn(field)}, count(*) FROM ${loader.rows(facts, [field])} GROUP BY 1`,
      job,
    ),
  );
}

/** A relation's logged keys: the open ones first, by how many facts wait on them. */
export async function relationKeys(services: Services, tables: Tables, relation: Relation, job: Job) {
  const records = tables(relation.source);
  const entries = (await readLog(services.files, tables(LOG), job)).filter(
    (entry) => entry.relation === relation.number,
  );
  const states = new Map(
    (records && entries.length ? await readStates(services.files, records, job) : []).map((state) => [
      state.key,
      state,
    ]),
  );
  const counts = entries.length
    ? await countFacts(services, tables(relation.target), relation.keyField, job)
    : undefined;
  const keys = entries.map(({ run, key, record, facts }) => {
    const state = states.get(record);
    const filledIn = state?.filledIn && state.filledIn !== NO_RUN ? Number(state.filledIn) : null;
    const status = !state ? 'deleted' : state.mark === PLACEHOLDER ? 'open' : 'filled';
    return { status, facts: counts ? (counts.get(record) ?? 0) : facts, run, filledIn, key };
  });
  keys.sort((a, b) => Number(b.status === 'open') - Number(a.status === 'open') || b.facts - a.facts);
  const fields = records?.ownedKeys?.businessKey.map(({ field }) => field) ?? relation.fields;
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
  const since = open.reduce<number | null>((first, { run }) => Math.min(first ?? run, run), null);
  return {
    sheet,
    summary: {
      ...relation,
      businessKey: fields,
      open: open.length,
      filled: keys.length - open.length,
      waiting: open.reduce((sum, { facts }) => sum + facts, 0),
      since,
    },
  };
}
