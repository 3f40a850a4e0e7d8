import { expect, test } from 'vitest';
import { anomalies, findingCount } from '../findings/anomalies';
import { findingLines } from '../findings/groups';
import { upgradedStep } from './earlier-audits';

const FILE = 'a'.repeat(24);
const table = {
  bodies: [{ file: FILE, index: FILE, rowCount: 1, width: 2 }],
  fields: [],
  rowCount: 1,
  origins: [],
  separator: ',',
};
const set = (dataset) => ({
  kind: 'different',
  dataset,
  table,
  keyFields: [],
  count: 1,
  keyCount: 1,
  labels: [],
  list: FILE,
});
const sides = ['A', 'B'].map((name) => ({ name, fields: ['id', 'v'] }));
const upgraded = (stored) => anomalies.array().parse(upgradedStep(stored).anomalies);

test('an earlier expectation’s changed row opens as one finding with two members', () => {
  const rows = [
    {
      kind: 'changed',
      cells: [
        ['2', 'b'],
        ['2', 'z'],
      ],
      changed: [1],
    },
  ];
  const sets = upgraded({ anomalies: [set('A'), set('B')], differences: { sides, rows, mismatches: [0, 1] } });
  expect(sets.map(findingCount)).toEqual([1, 0]);
  expect(findingLines(sets[0].groups)).toEqual(['changed: id = 2, v = b ≠ z']);
});

test('one that logged no row keeps its counts of differing cells', () => {
  const [{ groups }] = upgraded({ anomalies: [], differences: { sides, rows: [], mismatches: [0, 4] } });
  expect(groups).toMatchObject({ count: 0, markedCounts: [0, 4] });
});
