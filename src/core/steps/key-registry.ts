import { z } from 'zod';

const relation = z.object({
  number: z.number(),
  target: z.string(),
  source: z.string(),
  /** The target's fields that refer to the source, and the field in which it gets the surrogate key. */
  fields: z.array(z.string()),
  keyField: z.string(),
});
export type Relation = z.infer<typeof relation>;

const counter = z.object({
  dataset: z.string(),
  next: z.number(),
  /** Identifies the rows that were numbered from 1, so that the same rows get the same keys again after an undo. */
  numbered: z.string(),
});

/**
 * The surrogate keys and relation numbers that have been given out. Undoing a run does not roll it back, so that no
 * number is ever reused for something else.
 */
export const keyRegistry = z.object({ relations: z.array(relation), counters: z.array(counter) });
export type KeyRegistry = z.infer<typeof keyRegistry>;

export const emptyKeyRegistry = (): KeyRegistry => ({ relations: [], counters: [] });

export function counterOf(of: KeyRegistry, dataset: string): z.infer<typeof counter> {
  if (!of.counters.some((found) => found.dataset === dataset)) of.counters.push({ dataset, next: 1, numbered: '' });
  return of.counters.find((found) => found.dataset === dataset) as z.infer<typeof counter>;
}

export function relationOf(of: KeyRegistry, wanted: Omit<Relation, 'number'>): Relation {
  const identity = ({ target, source, fields }: typeof wanted) =>
    JSON.stringify([target, source, fields.map((name) => name.toLowerCase()).sort()]);
  const known = of.relations.find((other) => identity(other) === identity(wanted));
  if (known) return Object.assign(known, wanted);
  of.relations.push({ number: of.relations.length + 1, ...wanted });
  return of.relations.at(-1) as Relation;
}

export function renameInKeyRegistry({ relations, counters }: KeyRegistry, from: string, to: string): void {
  for (const found of relations)
    for (const side of ['target', 'source'] as const) if (found[side] === from) found[side] = to;
  const [moved, earlier] = [from, to].map((name) => counters.find(({ dataset }) => dataset === name));
  if (moved && earlier && moved !== earlier) counters.splice(counters.indexOf(earlier), 1);
  if (moved) moved.dataset = to;
}
