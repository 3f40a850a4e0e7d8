import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { Refusal } from '../core/base/problem';
import type { ReadOptions } from '../core/reading/settings';

/** The files that a path or glob names, in order. A file that exists is never taken for a glob. */
export async function expand(pattern: string, cwd = '.'): Promise<string[]> {
  const forward = process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern;
  if (!isDynamicPattern(forward) || (await stat(resolve(cwd, pattern)).catch(() => false))) return [pattern];
  // A folder that exists is not a pattern either, whatever its name has in it. Nor are brackets such as those of `(1)`.
  const parts = forward.split('/');
  let depth = parts.length - 1;
  const folder = () => resolve(cwd, depth > 0 ? `${parts.slice(0, depth).join('/')}/` : '.');
  while (depth > 0 && !(await stat(folder()).catch(() => false))) depth--;
  const rest = parts
    .slice(depth)
    .join('/')
    .replace(/(?<!\\)[()]/g, '\\$&');
  const found = await glob(rest, {
    cwd: folder(),
    absolute: true,
    expandDirectories: false,
    caseSensitiveMatch: false,
  });
  // Excel leaves `~$` files beside an open workbook.
  const paths = found.filter((path) => !basename(path).startsWith('~$')).sort();
  if (paths.length === 0) throw new Refusal('file', `No file matches ${pattern}.`);
  return paths;
}

/** A glob gives the same fields however many files it finds. */
export const globReading = (patterns: string[], [only, second]: string[]): ReadOptions =>
  only && !second && !patterns.includes(only) ? { fileField: true } : {};
