// A dataset's files are known from month to month by their names, in which a date or a number changes.
import { looseName } from '../words';

export const stem = (file: string): string =>
  file
    .replace(/(?<=.)\.gz$/i, '')
    .replace(/(?<=.)\.\w{1,8}$/, '')
    .trim() || 'Dataset';

/** Ever looser forms of a name: as it is, without its date, and without any digit. */
const SHAPES = [/$^/g, /20\d\d\D?\d\d?(?:\D?\d\d)?(?!\d)|(?<![\p{L}\d])\d\d?\D20\d\d(?!\D?\d)/gu, /\d+/g].map(
  (digits) => (name: string) => looseName(stem(name)).replace(digits, ''),
);

/** For each earlier name that a later one takes after, that later one. */
export function successors(before: string[], now: string[]): Map<string, string> {
  const found = new Map<string, string>();
  const later = new Set(now);
  for (const shape of SHAPES) {
    const byShape = new Map<string, string[]>();
    for (const name of later) byShape.set(shape(name), [...(byShape.get(shape(name)) ?? []), name]);
    for (const name of before.filter((each) => !found.has(each))) {
      const next = byShape.get(shape(name))?.shift();
      if (next === undefined) continue;
      found.set(name, next);
      later.delete(next);
    }
  }
  return found;
}

/** Earlier files that no new one takes after. If as many new ones are left over, the files were only named otherwise. */
export function absentMembers(before: string[], now: string[]): string[] {
  const found = successors(before, now);
  return before.length > now.length ? before.filter((name) => !found.has(name)) : [];
}
