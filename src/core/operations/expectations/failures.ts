import type { Files } from '../../base/store';
import { saveFindings } from '../../findings/groups';
import { fieldNames } from '../../tables/table';
import { LISTED_ROWS } from '../definition/presentations';
import type { Compared, Named } from './compare';
import type { Expectation } from './settings';

type Found = Pick<Compared, 'first' | 'second' | 'changed' | 'key'>;
type Kind = 'missing' | 'extra' | 'changed';

export function kindOf({ expect }: Expectation, { first, second }: Found, at: number): Kind {
  if ((first[at] as number) >= 0 && (second[at] ?? -1) >= 0) return 'changed';
  return expect.startsWith('set ') || (expect === 'sets match' && first[at] === -1) ? 'extra' : 'missing';
}

/** Saves the first `limit` differences. */
export function logFailures(files: Files, settings: Expectation, sides: Named[], found: Found, limit: number) {
  const findings = Array.from({ length: Math.min(limit, found.first.length) }, (_, at) => ({
    label: kindOf(settings, found, at),
    members: [found.first[at], found.second[at]].map((row = -1) => (row < 0 ? [] : [row])),
    marked: found.changed.flatMap((column, c) => (column[at] ? [c] : [])),
  }));
  const about = sides.map(({ name, table }) => ({
    dataset: name,
    table,
    keyFields: found.key.map((c) => fieldNames(table)[c] as string),
  }));
  const markedCounts = found.changed.map((column) => column.reduce((sum, flag) => sum + flag, 0));
  return saveFindings(files, LISTED_ROWS, about, findings, { markedCounts });
}
