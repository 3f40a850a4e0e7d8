// The checks that some datasets call for, and what each would find. Nothing here is saved.

import type { Job } from '../base/job';
import { findName, freeName, looseName } from '../base/words';
import { usesOf } from '../operations/registry';
import type { OperationAudit } from '../runs/audit';
import type { Use } from '../steps/use';
import type { Check } from '../suggestions/checks';
import { suggestChecks } from '../suggestions/checks';
import type { Counter } from '../suggestions/counter';
import { isIdentifier, suggestAmount, suggestKeys } from '../suggestions/key-fields';
import type { Sample } from '../suggestions/sample';
import type { Table } from '../tables/table';
import { fieldNames } from '../tables/table';
import { planJoin, sharedName } from './joining';
import { addLoaded, readContent } from './loading';
import type { Manifest } from './manifest';
import type { Foreseen } from './read-ahead';
import { tryOut } from './running';
import type { Workspace } from './workspace';

export type SuggestedOperation =
  | ({ operation: 'check-missing-keys'; amount?: string } & Check)
  | { operation: 'check-multiple-keys'; target: string; keys: string[] };

export interface Suggested {
  settings: SuggestedOperation;
  sure: boolean;
  /** The datasets that must first be joined to make the target or the source. */
  joins?: Partial<Record<Side, string[]>>;
}
type Side = 'target' | 'source';
const SIDES: Side[] = ['target', 'source'];

/** Two files with the same fields are likelier to be compared with each other than to be parts of one list. */
const LEAST_PARTS = 3;

/** What stands on one side of a check: a dataset, or several with the same fields. The first speaks for them all. */
export interface Whole<Part> {
  name: string;
  parts: [Part, ...Part[]];
}

export function wholesOf<Part extends { name: string; table: Table }>(parts: Part[]): Whole<Part>[] {
  const layouts = new Map<string, Part[]>();
  for (const part of parts) {
    const layout = fieldNames(part.table).map(looseName).sort().join('\0');
    layouts.set(layout, [...(layouts.get(layout) ?? []), part]);
  }
  const groups = [...layouts.values()].flatMap((group) =>
    group.length < LEAST_PARTS ? group.map((part) => [part]) : [group],
  );
  const taken = groups.flatMap(([only, second]) => (only && !second ? only.name : []));
  return groups.map((group) => {
    const names = group.map(({ name }) => name);
    if (group.length > 1) taken.push(freeName(sharedName(names), (name) => findName(taken, name) !== undefined));
    return { name: (group.length > 1 ? taken.at(-1) : names[0]) as string, parts: group as Whole<Part>['parts'] };
  });
}

/**
 * Checks between the wholes, and for a lone dataset its possible duplicates too. `samples` has one for each whole, and
 * then for any other datasets that a lone whole may be checked against.
 */
export async function suggest(counter: Counter, wholes: Whole<{ name: string }>[], samples: Sample[], job: Job) {
  const involving = wholes.length === 1 ? wholes[0]?.name : undefined;
  const partsOf = (name: string) => {
    const { parts = [] } = wholes.find((whole) => whole.name === name) ?? {};
    return parts.length > 1 ? parts.map((part) => part.name) : undefined;
  };
  const sized = samples.map((sample) => ({ ...sample, parts: partsOf(sample.name)?.length }));
  const checks = (await suggestChecks(counter, sized, { involving }, job)).map(({ sure, ...check }): Suggested => {
    const joins = { target: partsOf(check.target), source: partsOf(check.source) };
    const amount = joins.target && suggestAmount(samples.find(({ name }) => name === check.target) as Sample);
    return { settings: { operation: 'check-missing-keys', ...check, amount }, sure, joins };
  });
  if (involving === undefined || partsOf(involving)) return checks;
  const keys = await suggestKeys(counter, samples[0] as Sample, isIdentifier);
  const duplicates = keys
    .filter(({ repeats }) => repeats > 0 || counter.guesses)
    .map(
      ({ fields }): Suggested => ({
        settings: { operation: 'check-multiple-keys', target: involving, keys: fields },
        sure: true,
      }),
    );
  return [...checks, ...duplicates];
}

export const foreseenOf = (settings: SuggestedOperation, side: Side): Foreseen => [side, usesOf(settings)[side] as Use];

/** What a suggested check would find, counted by the check itself. Null if it fails. */
export async function countSuggested(workspace: Workspace, within: Manifest, { settings, joins }: Suggested, job: Job) {
  const draft = structuredClone({ ...within, history: [] });
  const operation = { ...settings };
  for (const side of SIDES.filter((each) => joins?.[each])) {
    const { dataset, uploads, reading } = planJoin(draft, joins?.[side] ?? []);
    const foresight = { foreseen: foreseenOf(settings, side), isPassing: true };
    await addLoaded(workspace, draft, dataset, await readContent(workspace, uploads, reading, job, foresight), job);
    Object.assign(operation, { [side]: dataset });
  }
  const dtp = { name: 'Suggestion', operations: [operation] };
  const { audit } = await tryOut(workspace, draft, { id: '', dtp }, undefined, job);
  job.signal.throwIfAborted();
  const [{ counts, totals, problem }] = audit.operations as [OperationAudit];
  if (problem) return problem.code === 'unsettled' ? ('asks' as const) : null;
  return { counts, totals };
}
export type Counted = Awaited<ReturnType<typeof countSuggested>>;
