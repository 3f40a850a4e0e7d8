import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { Refusal } from '../core/problem';
import type { Reading } from '../core/reading/settings';

/** The files that a path or glob names, in order. A file that exists is never taken for a glob. */
export async function expand(pattern: string, cwd = '.'): Promise<string[]> {
  const forward = process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern;
  if (!isDynamicPattern(forward) || (await stat(resolve(cwd, pattern)).catch(() => false))) return [pattern];
  const found = await glob(forward, { cwd, absolute: true, expandDirectories: false });
  // Excel leaves `~$` files beside an open workbook.
  const paths = found.filter((path) => !basename(path).startsWith('~$')).sort();
  if (paths.length === 0) throw new Refusal('file', `No file matches ${pattern}.`);
  return paths;
}

/** A glob gives the same fields however many files it finds. */
export const globReading = (patterns: string[], [only, second]: string[]): Reading =>
  only && !second && !patterns.includes(only) ? { fileField: true } : {};
