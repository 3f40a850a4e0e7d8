// Every version and every run knows which files it was worked out from, so it can tell when they have been replaced.
import type { FileInfo } from '../reading/file-info';
import type { ReadOptions } from '../reading/settings';
import { lastLoaded, type Manifest, type Sources } from './manifest';

/** Used in place of a digest for rows that stay on a server, whose content is not known. */
export const UNKNOWN_ROWS = 'remote';

/** Equal for the same bytes, read in the same way. `digests` are SHA-256s. */
export function fingerprint(digests: string[], { fileField, ...choices }: ReadOptions = {}): string {
  const sorted = Object.entries(choices).sort(([a], [b]) => (a < b ? -1 : 1));
  return `${digests.map((digest) => digest.slice(0, 16)).sort()}|${JSON.stringify(sorted)}`;
}

export const fingerprintOfFiles = (of: { files: FileInfo[]; reading: ReadOptions }): string =>
  fingerprint(
    of.files.map(({ sha256 }) => sha256),
    of.reading,
  );

export const digestsIn = (print: string): string[] => print.slice(0, print.indexOf('|')).split(',');

/** Names of the datasets that have other files now than in `sources`, or read them in another way. */
export const replacedSince = ({ datasets }: Manifest, sources: Sources): string[] =>
  datasets.flatMap((dataset) => {
    const [then, now] = [sources[dataset.id], lastLoaded(dataset)?.sources[dataset.id]];
    return then && now && then !== now ? dataset.name : [];
  });
