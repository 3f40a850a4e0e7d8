// A dataset's files are known from month to month by their names, in which a date or a number changes.

import { looseName } from '../base/words';
import { withoutMonths } from '../values/month-names';

export const stem = (file: string): string =>
  file
    .replace(/(?<=.)\.gz$/i, '')
    .replace(/(?<=.)\.\w{1,8}$/, '')
    .trim() || 'Dataset';

const MOST_COMPARISONS = 10_000;
const DATE = /20\d\d\D?\d\d?(?:\D?\d\d)?(?!\d)|(?<![\p{L}\d])\d\d?\D20\d\d(?!\D?\d)/gu;
const wordsIn = (text: string) => (text.match(/[\p{L}\d]+/gu) ?? []).join(' ');

/** Ever looser forms of a name: as it is, without its date, without its month, and without any digit. */
const SHAPES = [
  (name: string) => name,
  (name: string) => name.replace(DATE, ''),
  (name: string) => withoutMonths(name.replace(DATE, '').replace(/20\d\d/g, '')),
  (name: string) => withoutMonths(name.replace(/\d+/g, '')),
].map((shape) => (name: string) => wordsIn(shape(looseName(stem(name)))));

/** Whether a name is another with something added, as that of a corrected file often is. */
export const extendsName = (name: string, other: string, shape = SHAPES[0] as (name: string) => string): boolean =>
  `${shape(name)} `.startsWith(`${shape(other)} `);

/** Maps each earlier file name to the new name that corresponds to it. A name with no clear match is left out. */
export function successors(before: string[], now: string[]): Map<string, string> {
  const found = new Map<string, string>();
  const left = () => {
    const taken = new Set(found.values());
    return [before.filter((name) => !found.has(name)), now.filter((name) => !taken.has(name))] as const;
  };
  for (const shape of SHAPES) {
    const [earlier, later] = left();
    if (earlier.length === 0 || later.length === 0) return found;
    const groups = new Map<string, [string[], string[]]>();
    for (const [side, names] of [earlier, later].entries()) {
      for (const name of names) {
        const group = groups.get(shape(name)) ?? [[], []];
        groups.set(shape(name), group);
        group[side]?.push(name);
      }
    }
    for (const [old, fresh] of groups.values())
      if (old.length === fresh.length) for (const [at, name] of old.entries()) found.set(name, fresh[at] as string);
  }
  const [earlier, later] = left();
  const isAlike = (a: string, b: string) => extendsName(a, b, SHAPES[2]) || extendsName(b, a, SHAPES[2]);
  for (const name of earlier.length * later.length > MOST_COMPARISONS ? [] : earlier) {
    const [next, second] = later.filter((other) => isAlike(name, other));
    if (next && !second && earlier.filter((other) => isAlike(other, next)).length === 1) found.set(name, next);
  }
  return found;
}

/**
 * The earlier files that have no successor. None is absent if there are at least as many files as before. If some new
 * files have no predecessor either, it cannot be told which of `names` are absent, and `isSure` is false.
 */
export function absentMembers(before: string[], now: string[]): { names: string[]; isSure: boolean } {
  const found = successors(before, now);
  const names = before.length > now.length ? before.filter((name) => !found.has(name)) : [];
  return { names, isSure: names.length === 0 || found.size === now.length };
}
