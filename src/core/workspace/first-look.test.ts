import { expect, test } from 'vitest';
import { csv, fresh } from '../../../test/support';

const CHART = {
  name: 'chart.csv',
  content: csv([['Account', 'Name'], ...Array.from({ length: 19 }, (_, n) => [`K${100 + n}`, `Name ${n}`])]),
};

/** Two of its 40 rows, worth 10.50 each, are for an account that the chart lacks. */
function ledger(company, { amount = 'Amount', rows = 40, more = [] } = {}) {
  const postings = Array.from({ length: rows }, (_, n) => [
    `${company}-${n}`,
    `K${100 + (n % 20)}`,
    '2026-12-15',
    'Rent',
    '10.50',
  ]);
  return {
    name: `ledger ${company}.csv`,
    content: csv([['Document', 'Account', 'Posted', 'Text', amount], ...postings, ...more]),
  };
}
const THREE = ['AT', 'BE', 'CH'].map((company) => ledger(company));

async function look(files) {
  const { call, uploads } = fresh();
  const found = await call('firstLook', { uploads: await uploads([CHART, ...files]), datasets: [] });
  expect((await call('overview')).datasets).toEqual([]);
  return found;
}

test('alike files are joined, counted and totalled, and nothing is saved', async () => {
  expect(await look(THREE)).toMatchObject({
    suggestions: [
      {
        settings: { target: 'ledger', source: 'chart', amount: 'Amount' },
        joins: { target: ['ledger AT', 'ledger BE', 'ledger CH'] },
      },
    ],
    counted: {
      counts: { rowsChecked: 120, missingRows: 6 },
      totals: expect.arrayContaining([expect.objectContaining({ of: 'missing', net: '63.00' })]),
    },
    caveats: [],
  });
});

test('a file that came twice counts once, and one of the same size is no copy', async () => {
  const { counted, caveats } = await look([...THREE, { ...THREE[0], name: 'ledger AT (1).csv' }]);
  expect(counted.counts.missingRows).toBe(6);
  expect(caveats).toEqual(['ledger AT (1) is a copy of ledger AT, and is left out.']);
});

test.each([
  [
    { amount: 'Betrag' },
    'The 3 files of ledger do not include ledger DE, which came without “Amount” and with “Betrag”.',
  ],
  [{ rows: 0 }, 'ledger DE has no rows.'],
  [{ more: [['Total', '', '', '', '999.00']] }, 'ledger DE.csv'],
])('a count says what it may lack: %j', async (options, caveat) => {
  expect((await look([...THREE, ledger('DE', options)])).caveats).toEqual([expect.stringContaining(caveat)]);
});

test('a check that must ask has no count, and its question names the file', async () => {
  const files = [...THREE, ledger('DE', { more: [['DE-40', 'K100', '2026-12-15', 'Rent', 'tbc']] })];
  expect((await look(files)).counted).toBe('asks');
  const { text } = await fresh().missing(files, CHART, ['Account'], { amount: 'Amount' });
  expect(text).toContain('“tbc” on line 42 of ledger DE.csv');
});
