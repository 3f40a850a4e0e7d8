import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED, tables, texts } from '../../../../test/reference';
import { csv, tieout } from '../../../../test/support';

const { run, download } = tieout();
const compare = (A, B, expectation, settings = {}, options = {}) =>
  run(
    { A, B },
    { operation: 'expectation', expect: expectation, first: { dataset: 'A' }, second: { dataset: 'B' }, ...settings },
    options,
  );
const keyed = { key: ['id'], maximumErrorsLogged: 50 };

test('with a Key, a row is missing, extra or changed, and changed cells are marked', async () => {
  const { anomalies, counts } = await compare(
    'id,v,w\n1,a,x\n2,b,x\n3,c,x\n',
    'k,p,q\n4,d,x\n3,C,x\n2,z,x\n',
    'sets match',
    keyed,
  );
  expect(counts).toMatchObject({ missingRows: 1, extraRows: 1, changedRows: 1 });
  const [{ groups }] = anomalies;
  expect(groups.markedCounts).toEqual([0, 1, 0]);
  expect(groups.first).toEqual([
    { label: 'missing', members: [{ side: 0, cells: ['1', 'a', 'x'] }], marked: [] },
    {
      label: 'changed',
      members: [
        { side: 0, cells: ['2', 'b', 'x'] },
        { side: 1, cells: ['2', 'z', 'x'] },
      ],
      marked: [1],
    },
    { label: 'extra', members: [{ side: 1, cells: ['4', 'd', 'x'] }], marked: [] },
  ]);
});

test.each([
  ['a\nx\n', 'a\nx\nx\n', 'contains', {}, 'Passed'],
  ['a\nx\n', 'a\nx\nx\n', 'sets match', {}, 'Failed'],
  ['a\nx\n', 'a\nx\ny\n', 'second contains first', {}, 'Passed'],
  ['a\nx\n', 'a\n', 'contains', {}, 'B was empty'],
  ['a\nx\n', 'a\nX\n', 'contains', { ignoreCase: false }, 'Failed'],
  ['a\nx\n', 'a,b\nx,y\n', 'contains', {}, 'Failed: A has 1 column, but B has 2'],
  ['a\nx\n', 'a,b\n', 'contains', {}, 'Passed: B was empty'],
  ['a,b\n', 'a\nx\n', 'second contains first', {}, 'Passed: A was empty'],
  ['a\nx\n', 'a,b\n', 'sets match', {}, 'Failed'],
  ['id,v\n1,400.5\n2,400.50\n', 'id,v\n1,400.51\n2,400.5\n', 'sets match', { ...keyed, tolerance: '0.01' }, 'Passed'],
  [
    'id,v\n1,400.5\n2,400.50\n',
    'id,v\n1,400.52\n2,400.5\n',
    'sets match',
    { ...keyed, tolerance: '0.01' },
    '1 row has changed',
  ],
  ['id,v\n1,$5.00\n', 'id,v\n1,€5.00\n', 'sets match', { ...keyed, tolerance: '0.01' }, 'Failed'],
  ['id,v\n1,a\n', 'id,v\n,a\n', 'contains', keyed, 'The Key is NULL in 1 row of B'],
  [
    'id,v\n1,a\n1,b\n',
    'id,v\n1,b\n',
    'contains',
    { key: ['1'] },
    'Passed: A contains the 1 row of B. The Key repeats in A',
  ],
  ['a\nx\n', 'a\nx\n', 'contains', { key: ['2'] }, 'neither a column’s name nor its position'],
  ['a\nx\n', 'a\ny\n', 'contains', { maximumErrorsLogged: 20 }, 'lowered from 20 to 1'],
  ['id,v\n1,1.10\n', 'id,v\n1,1.00\n', 'sets match', { ...keyed, tolerance: '0.1' }, 'Passed'],
  ['id,v\n1,1.11\n', 'id,v\n1,1.00\n', 'contains', { ...keyed, tolerance: '0.1' }, 'Failed'],
  ['id,v\n1,-1000\n', 'id,v\n1,-1010\n', 'contains', { ...keyed, tolerance: '1', toleranceMode: 'percent' }, 'Passed'],
  ['id,v\n1,1000\n', 'id,v\n1,990\n', 'contains', { ...keyed, tolerance: '1', toleranceMode: 'percent' }, 'Failed'],
  ['id,v\n1,5\n2,1\n', 'id,v\n1,\n2,1\n', 'contains', { ...keyed, tolerance: '9' }, 'Failed'],
  ['a\n1\n', 'a\n1\n', 'contains', { tolerance: '1' }, 'Tolerance needs a Key'],
  ['a\n', 'a\n', 'set is empty', {}, 'Passed'],
  ['a\nx\n', 'a\n', 'set is empty', {}, 'Failed'],
  ['a\n', 'a\n', 'set is not empty', {}, 'Failed'],
  ['a\nx\ny\n', 'a\n', 'set row count', { expectedRowCount: 3 }, 'Failed: A has 2 rows, but should have 3'],
])('%j against %j: %s %j', async (first, second, expectation, settings, words) => {
  expect((await compare(first, second, expectation, settings)).text).toContain(words);
});

test('“Find all” puts every difference in the report', async () => {
  const { audit } = await compare(
    'id\n0\n',
    `id\n${Array.from({ length: 300 }, (_, n) => n + 1).join('\n')}`,
    'contains',
    { findAll: true },
  );
  expect(String(await download('report', { audit: audit.run, format: 'csv' })).match(/,missing,/g)).toHaveLength(300);
});

test('contains and sets match agree with counting rows', () =>
  fc.assert(
    fc.asyncProperty(
      tables,
      fc.constantFrom('contains', 'sets match'),
      fc.boolean(),
      async ({ names, target, source }, expectation, useKey) => {
        const second = [...source, ...target.slice(1).reverse()];
        const settings = { findAll: true, ignoreCase: false, key: useKey ? ['tag'] : [] };
        const { counts, text } = await compare(
          csv([names, ...texts(target)]),
          csv([names, ...texts(second)]),
          expectation,
          settings,
          { reading: { header: true, separator: ',' } },
        );
        const [a, b] = [target, second].map((rows) => rows.map((row) => JSON.stringify(row.map(({ value }) => value))));
        const surplus = (own, other) =>
          own.filter(
            (row, at) =>
              own.slice(0, at + 1).filter((same) => same === row).length > other.filter((same) => same === row).length,
          ).length;
        const { missingRows = 0, extraRows = 0, changedRows = 0 } = counts;
        if (expectation === 'contains')
          expect(missingRows + changedRows, text).toBe(b.filter((row) => !a.includes(row)).length);
        else expect([missingRows + changedRows, extraRows + changedRows], text).toEqual([surplus(a, b), surplus(b, a)]);
      },
    ),
    { seed: SEED, numRuns: 50 },
  ));

test('with a tolerance, the rows not contained are those that nested loops find', () => {
  const rows = fc.array(fc.tuple(fc.constantFrom('a', 'b'), fc.integer({ min: -150, max: 150 })), {
    minLength: 1,
    maxLength: 15,
  });
  const file = (own) => csv([['id', 'v'], ...own.map(([id, cents]) => [id, (cents / 100).toFixed(2)])]);
  return fc.assert(
    fc.asyncProperty(
      rows,
      rows,
      fc.integer({ min: 1, max: 40 }),
      fc.boolean(),
      async (whole, part, allowed, isPercent) => {
        const tolerance = isPercent
          ? { tolerance: `${allowed}`, toleranceMode: 'percent' }
          : { tolerance: (allowed / 100).toFixed(2) };
        const settings = { key: ['id'], findAll: true, ...tolerance };
        const { counts, text } = await compare(file(whole), file(part), 'contains', settings, {
          reading: { header: true, total: 'keep' },
        });
        const isNear = (a, b) =>
          isPercent
            ? Math.abs(a - b) * 100 <= allowed * Math.min(Math.abs(a), Math.abs(b))
            : Math.abs(a - b) <= allowed;
        const lacking = part.filter(([id, value]) => !whole.some(([own, other]) => own === id && isNear(value, other)));
        expect((counts.missingRows ?? 0) + (counts.changedRows ?? 0), text).toBe(lacking.length);
      },
    ),
    { seed: SEED, numRuns: 60 },
  );
});
