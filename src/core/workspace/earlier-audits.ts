// Audits are never rewritten, so those of earlier releases are brought up to date each time that they are read.

import type { Anomalies, Groups } from '../findings/anomalies';
import { LISTED_ROWS, withPresentation } from '../operations/definition/presentations';
import type { Cell } from '../tables/body';
import { withRemote } from '../trino/earlier-audits';

/** What an expectation stored beside its anomalies. */
interface Differences {
  sides: Groups['sides'];
  count?: number;
  rows: { kind: string; cells: (Cell[] | null)[]; changed: number[] }[];
  mismatches: number[];
}

const NO_FILE = '0'.repeat(24);

/** An empty set of anomalies. It holds the counts of differing cells for an expectation that stored no rows. */
const NO_ROWS: Anomalies = {
  ...LISTED_ROWS,
  dataset: '',
  table: {
    bodies: [{ id: NO_FILE, rowCount: 0, width: 0, segments: [] }],
    fields: [],
    rowCount: 0,
    origins: [],
    separator: ',',
  },
  keyFields: [],
  count: 0,
  keyCount: 0,
  labels: [],
  list: NO_FILE,
};

const groupsFrom = ({ sides, rows, count = rows.length, mismatches }: Differences): Groups => ({
  count,
  sides,
  first: rows.map(({ kind, cells, changed }) => ({
    label: kind,
    members: cells.flatMap((own, side) => (own ? { side, cells: own } : [])),
    marked: changed,
  })),
  markedCounts: mismatches,
});

/** An operation's part of a stored audit, as this release would have stored it. */
export function upgradedStep({
  anomalies,
  differences,
  ...step
}: {
  anomalies: never[];
  differences?: Differences;
}): object {
  const sets = anomalies.map(withPresentation);
  const asSide = (set: object, side: number) => ({
    ...set,
    side,
    groups: side ? undefined : differences && groupsFrom(differences),
  });
  return { ...withRemote(step), anomalies: differences ? (sets.length ? sets : [NO_ROWS]).map(asSide) : sets };
}
