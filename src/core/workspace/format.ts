import { Refusal } from '../problem';

/** The version of everything that we store: the workspace with its audits, its archive, and the DTP file. */
export const FORMAT = 1;

/** Run before any other look at stored data, so that a newer release's file is named as that and left alone. */
export function checkFormat(what: string, stored: unknown): void {
  const format = (stored as { format?: unknown } | null)?.format;
  if (format === FORMAT) return;
  if (typeof format === 'number' && format > FORMAT) {
    throw new Refusal(
      'storage',
      `${what} was made by a newer release of Tieout (format ${format}; this release reads format ${FORMAT}). It was left untouched. Update Tieout to open it.`,
    );
  }
  throw new Refusal('storage', `${what} was not made by Tieout, or is damaged: it does not say “format: ${FORMAT}”.`);
}
