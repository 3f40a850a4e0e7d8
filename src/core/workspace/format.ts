import { Refusal } from '../base/problem';

/** The version of a workspace and its archive. `migration.ts` opens earlier ones. */
export const WORKSPACE_FORMAT = 2;
export const DTP_FORMAT = 1;

/**
 * The format number of stored data. Call this before parsing anything else, so that a newer release's file is reported
 * as newer, not as damaged.
 */
export function formatOf(what: string, stored: unknown, newest: number): number {
  const format = (stored as { format?: unknown } | null)?.format;
  if (typeof format !== 'number' || !Number.isInteger(format) || format < 1)
    throw new Refusal('storage', `${what} was not made by Tieout, or is damaged: it does not say “format: ${newest}”.`);
  if (format <= newest) return format;
  throw new Refusal(
    'storage',
    `${what} was made by a newer release of Tieout (format ${format}; this release reads up to format ${newest}). It was left untouched. Update Tieout to open it.`,
  );
}
