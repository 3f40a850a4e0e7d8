import { expect, test } from 'vitest';
import { tieout } from '../../../test/support';
import { LISTED_ROWS } from '../operations/definition/presentations';
import { newestOf } from '../workspace/manifest';
import { findingCount, readRowList } from './anomalies';
import { findingLines, saveFindings } from './groups';
import { anomalySheet } from './sheets';

const { add, session } = tieout();

test('a payment and its three invoices are one finding, which each side’s sheet shows', async () => {
  await add('Bank', 'Text,Paid\nFee,1.00\nAcme,59.98\n');
  await add('Invoices', 'No,Due\nA1,10.00\nB7,5.00\nA2,20.00\nA3,30.00\n');
  const { workspace } = session.backend;
  const manifest = await workspace.manifest();
  const sides = ['Bank', 'Invoices'].map((dataset) => ({
    dataset,
    table: newestOf(manifest, dataset).table,
    keyFields: [],
  }));
  const findings = [
    { label: 'short', members: [[1], [0, 2, 3]], amount: -2n },
    { label: 'open', members: [[], [1]] },
  ];
  const sets = await saveFindings(workspace.files, { ...LISTED_ROWS, findingHeading: 'Match' }, sides, findings, {
    places: 2,
  });
  const sheets = [];
  for (const set of sets)
    sheets.push(await anomalySheet(workspace.files, set, await readRowList(workspace.files, set)).read(0, 9));

  expect(sets.map(findingCount)).toEqual([2, 0]);
  expect(sheets).toEqual([
    [['short (-0.02)', 'Bank.csv', 3, 1, 'Acme', '59.98']],
    [
      ['short (-0.02)', 'Invoices.csv', 2, 1, 'A1', '10.00'],
      ['open', 'Invoices.csv', 3, 2, 'B7', '5.00'],
      ['short (-0.02)', 'Invoices.csv', 4, 1, 'A2', '20.00'],
      ['short (-0.02)', 'Invoices.csv', 5, 1, 'A3', '30.00'],
    ],
  ]);
  expect(sets[0].groups.first[0].members.map(({ cells }) => cells[0])).toEqual(['Acme', 'A1', 'A2', 'A3']);
  expect(findingLines(sets[0].groups)).toEqual([
    'short (-0.02): Text = Acme, Paid = 59.98',
    'open: No = B7, Due = 5.00',
  ]);
});
