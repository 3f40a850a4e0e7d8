import { expect, test } from 'vitest';
import { seeded } from '../../../../test/seeded';
import { csv, tieout } from '../../../../test/support';

const { run } = tieout();
const summarise = (by, totals, more = {}) => ({
  operation: 'summarise',
  target: 'Out',
  source: 'T',
  by,
  totals,
  ...more,
});
const sum = (of) => ({ take: 'sum', of });

test('agrees with adding each key’s rows up one by one', async () => {
  const totals = [
    sum('Amount'),
    { take: 'count' },
    ...['count', 'distinct-count', 'least', 'greatest'].map((take) => ({ take, of: 'Amount' })),
  ];
  const text = (cents) => (cents / 100).toFixed(2);
  for (let seed = 1; seed <= 25; seed++) {
    const random = seeded(seed * 7919);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const rows = Array.from({ length: 1 + seed * 2 }, (_, at) => [
      `D-${at}`,
      pick(['0071', '71', 'A', 'a', null]),
      pick([null, 1, 10, -999, 1050, 900, 123_456_789_012]),
    ]);
    const groups = new Map();
    for (const [, key, cents] of rows) groups.set(key, [...(groups.get(key) ?? []), cents]);
    const expected = [...groups].map(([key, all]) => {
      const filled = all.filter((cents) => cents !== null);
      const [total, least, greatest] = [
        filled.reduce((a, b) => a + b, 0),
        Math.min(...filled),
        Math.max(...filled),
      ].map((cents) => (filled.length ? text(cents) : null));
      return [key, total, ...[all.length, filled.length, new Set(filled).size].map(String), least, greatest];
    });
    const T = csv([['Doc', 'Key', 'Amount'], ...rows.map((row) => row.with(2, row[2] && text(row[2])))]);
    const reading = { total: 'keep', footer: 'keep', header: true };
    expect((await run({ T }, summarise(['Key'], totals), { reading })).kept, `seed ${seed}`).toEqual(expected);
  }
});

test('writes like its source, and later operations read its values rightly', async () => {
  const T = 'Konto;Tag;Soll;Haben\nA;31/01/2026;1.200,50;\na ;01/02/2026;;0,25\nB;03/02/2026;5,00;1,00\n';
  const first = summarise(
    [{ field: 'Konto', ignore: ['case', 'spaces'] }],
    [
      { ...sum('Soll - Haben'), as: 'Saldo' },
      { take: 'greatest', of: 'Tag', as: 'Last' },
    ],
  );
  const filter = { operation: 'filter-rows', target: 'Out', formula: 'month(Last) = 2 and Saldo > 1000' };
  expect((await run({ T }, [first, filter])).kept).toEqual([['A', '1200,25', '01/02/2026']]);
});

test('with no key it gives one row, also of no rows', async () => {
  expect((await run({ T: 'k,v\n' }, summarise([], [{ take: 'count' }, sum('v')]))).kept).toEqual([['0', null]]);
});

test('never adds currencies up', async () => {
  const T = 'Key,Amount,Currency\nA,1.00,EUR\nA,2.00,USD\n';
  expect((await run({ T }, summarise(['Key'], [sum('Amount')]))).text).toContain('Summarise by “Currency” too');
  expect((await run({ T }, summarise(['Key', 'Currency'], [sum('Amount')]))).kept).toHaveLength(2);
  expect((await run({ T }, summarise(['Key'], [sum('Amount')], { currency: false }))).kept).toEqual([['A', '3.00']]);
});

test('a sum keeps the currency that its cells show', async () => {
  const T = 'Key;Amount\nA;1.200,50 €\nA;-0,25 €\n';
  expect((await run({ T }, summarise(['Key'], [sum('Amount')]))).kept).toEqual([['A', '1200,25 EUR']]);
  const match = [{ target: 'Sum of Amount', source: 'Amount' }];
  const check = { operation: 'check-missing-keys', target: 'Out', source: 'S', match };
  const datasets = { T: 'Key,Amount\nA,$2.00\nA,$3.00\n', S: 'Key,Amount\nA,€5.00\n' };
  expect((await run(datasets, [summarise(['Key'], [sum('Amount')]), check])).counts.missingRows).toBe(1);
});

test.each([
  ['k,v,Currency\nA,5.00,EUR\nA,900.00,JPY\n', [{ take: 'greatest', of: 'v' }], 'in 2 currencies'],
  ['k,v\nA,$5.00\nA,€7.25\n', [{ take: 'least', of: 'v' }], 'in 2 currencies'],
  ['k,v\nA,100.00\nA,100.0\n', [{ take: 'distinct-count', of: 'v' }], 'choose how to read'],
  ['k,v\nA,5.551115123125783e-17\nB,1234567.5\n', [sum('v')], 'Round it'],
  ['k,v\nA,1.200\nA,2.500\n', [sum('v')], 'choose how to read'],
  ['k,v\nA,x\nB,y\n', [sum('v')], 'must be a number'],
  ['k,v\nA,1\n', [{ take: 'count', as: 'K' }], 'would be called “K”'],
  ['k,v\nA,1\n', [{ take: 'least' }], 'Choose the field'],
])('%j with %j is not guessed at', async (T, totals, words) => {
  expect(await run({ T }, summarise(['k'], totals))).toMatchObject({
    status: 'error',
    text: expect.stringContaining(words),
  });
});
