import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { databaseQuery } from '../../query/databases';

export const EXPECTATIONS = [
  'contains',
  'second contains first',
  'sets match',
  'set is empty',
  'set is not empty',
  'set row count',
] as const;

const side = z.union([z.strictObject({ dataset: z.string() }), databaseQuery]);
export type ExpectationSide = z.infer<typeof side>;

export const expectationSettings = z.strictObject({
  expect: z.enum(EXPECTATIONS),
  first: side,
  second: side.optional(),
  /** Names, or positions from 1. */
  key: z.array(z.string()).optional(),
  maximumErrorsLogged: z.number().int().nonnegative().optional(),
  /** Reads both sides to the end and reports every difference. */
  findAll: z.boolean().optional(),
  /** Reads both sides to the end and counts every difference, but reports no more of them. */
  countAll: z.boolean().optional(),
  /** Text, so that it keeps its digits. */
  tolerance: z.string().optional(),
  toleranceMode: z.enum(['absolute', 'percent']).optional(),
  ignoreCase: z.boolean().optional(),
  expectedRowCount: z.number().int().nonnegative().optional(),
  /** Seconds. 0 is no limit. */
  timeout: z.number().nonnegative().max(2e6).optional(),
});
export type Expectation = z.infer<typeof expectationSettings>;

export const hasTwoSides = ({ expect }: Pick<Expectation, 'expect'>): boolean => !expect.startsWith('set ');

const MOST_LOGGED = 50;

/** How many rows a failure shows, and a note if that is not what was asked. */
export function errorLimit(settings: Expectation): { limit: number; notes: string[] } {
  const { maximumErrorsLogged: asked = 1, key = [], findAll } = settings;
  if (findAll) return { limit: Number.POSITIVE_INFINITY, notes: [] };
  if (asked > 1 && key.length === 0 && hasTwoSides(settings))
    return { limit: 1, notes: [`Maximum Errors Logged was lowered from ${asked} to 1, since there is no Key.`] };
  if (asked > MOST_LOGGED)
    return {
      limit: MOST_LOGGED,
      notes: [`Maximum Errors Logged was lowered from ${asked} to its highest value, ${MOST_LOGGED}.`],
    };
  return { limit: asked, notes: [] };
}

/**
 * The tolerance as an SQL number. A decimal comma is accepted, except where it could group thousands, as in `1,000`.
 */
export function toleranceOf({ tolerance, key }: Expectation): string | undefined {
  if (tolerance === undefined) return undefined;
  const text = tolerance.trim();
  const plain = (/^[1-9]\d{0,2},\d{3}$/.test(text) ? text : text.replace(',', '.')).replace(/^\./, '0.');
  if (!/^\d{1,15}(?:\.\d{1,15})?$/.test(plain))
    throw new Refusal('settings', `Tolerance must be a number such as 0.01, not “${tolerance}”.`);
  if (!key?.length && Number(plain) > 0)
    throw new Refusal('settings', 'Tolerance needs a Key, which says which rows to set side by side.');
  return plain;
}

export const nameOf = (side: ExpectationSide, place: number) =>
  'dataset' in side ? side.dataset : `${side.connection} (${place ? 'second' : 'first'} query)`;
