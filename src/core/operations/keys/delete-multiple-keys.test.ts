import { describe, expect, test } from 'vitest';
import { tieout } from '../../../../test/support';

const { dedupe, run } = tieout();

test('with no Key Fields, whole rows are the key', async () => {
  const result = await dedupe('PRODUCT,PRICE,VALUE\nProd 01,3,15\nProd 01,3,15\nProd 02,5,20\n', []);
  expect(result).toMatchObject({ status: 'success', counts: { rowsIn: 3, rowsOut: 2, deletedRows: 1, tiedKeys: 0 } });
});

test('kept rows keep their order, and each deleted row names the line that stays', async () => {
  const result = await dedupe('k,v\nB,1\nA,3\nA,4\nB,0\n', ['k'], 'v desc');
  expect(result.kept).toEqual([
    ['B', '1'],
    ['A', '4'],
  ]);
  expect(result.findings.rows).toEqual([
    ['deleted', 'T.csv', 3, 4, 'A', '3'],
    ['deleted', 'T.csv', 5, 2, 'B', '0'],
  ]);
});

test.each([
  ['decimal commas', 'k;v\nA;9,50\nA;1.200,00\nA;80,25\n', '1.200,00'],
  ['a trailing minus', 'k;v\nA;1.234,50-\nA;3,00\n', '3,00'],
  ['brackets', 'k,v\nA,(12.00)\nA,5.00\n', '5.00'],
  ['whole numbers', 'k,v\nA,2\nA,10\n', '10'],
  ['Swiss grouping', "k,v\nA,999.00\nA,1'234.50\n", "1'234.50"],
  ['French grouping', 'k;v\nA;999,00\nA;1\u202f234,50\n', '1\u202f234,50'],
  ['Indian grouping', 'k;v\nA;99,999.00\nA;1,00,000.00\n', '1,00,000.00'],
  ['currency', 'k;v\nA;-$20.00\nA;$9.00\nA;$10.00\nA;$(30.00)\n', '$10.00'],
  ['percent', 'k,v\nA,9%\nA,10.5%\nA,0.1\n', '10.5%'],
  ['padding', 'k,v\nA,   9\nA,  10\n', '  10'],
  ['NULL markers', 'k,v\nA,NA\nA,2\nA,10\nA,#N/A\n', '10'],
  ['day first', 'k,v\nA,11/02/2025\nA,25/03/2025\nA,01/04/2025\n', '01/04/2025'],
  ['month first', 'k,v\nA,12/31/24\nA,1/2/25\n', '1/2/25'],
  ['dotted dates', 'k,v\nA,11.02.2025\nA,01.04.2025\n', '01.04.2025'],
  ['month names', 'k;v\nA;30-SEP-25\nA;Oct 1, 2025\nA;2 April 2025\n', 'Oct 1, 2025'],
  ['AM and PM', 'k,v\nA,1/25/2025 12:30 AM\nA,1/25/2025 1:00 PM\nA,1/25/2025 9:00 AM\n', '1/25/2025 1:00 PM'],
  ['codes of one length', 'k,v\nA,0071\nA,0009\nA,0010\n', '0071'],
  ['dashes for zero', 'k,v\nA,-9.00\nA,-\nA,-100.00\n', '-'],
])('sorts %s by value', async (_, content, kept) => {
  expect((await dedupe(content, ['k'], 'v desc')).kept).toEqual([['A', kept]]);
});

describe('unsettled fields', () => {
  test.each([
    ['a word among numbers', 'k,v\nA,2\nA,10\nA,tbc\n', '“tbc” on line 4'],
    ['day or month', 'k,v\nA,11/02/2025\nA,01/04/2025\n', 'day first or month first'],
    ['grouping or decimals', 'k;v\nA;1.200\nA;900\n', '“1.200” on line 2'],
    ['codes of several lengths', 'k,v\nA,0071\nA,9\nA,10\n', '9 comes after 10'],
    ['dashes among whole numbers', 'k,v\nA,9\nA,100\nB,-\nC,-\nD,-\n', '“-” on line 4'],
    ['a padded amount', 'k,v\nA,9.00\nA,100.00\nB,05.00\n', '05.00'],
    ['exponents that may be codes', 'k,v\nA,95e1\nA,12e3\n', 'exponents'],
    ['unit words', 'k,v\nA,9 kg\nA,12 kg\n', 'units'],
    ['mixed currencies', 'k,v\nA,$10\nA,$9\nB,€1\n', 'units'],
  ])('%s asks', async (_, content, words) => {
    const result = await dedupe(content, ['k'], 'v desc');
    expect(result).toMatchObject({
      status: 'error',
      problem: { code: 'unsettled' },
      text: expect.stringContaining(words),
    });
    for (const { format } of result.problem.question.choices) {
      expect(
        (await dedupe(content, ['k'], 'v desc', {}, { reading: { types: [{ field: 'v', as: format }] } })).status,
      ).toBe('success');
    }
  });

  test('an answer decides', async () => {
    const keeps = async (content, as) =>
      (await dedupe(content, ['k'], 'v desc', {}, { reading: { types: [{ field: 'v', as }] } })).kept[0][1];
    expect(await keeps('k,v\nA,11/02/2025\nA,01/04/2025\n', 'date-mdy')).toBe('11/02/2025');
    expect(await keeps('k,v\nA,2\nA,10\nA,tbc\n', 'number-point')).toBe('10');
    expect(await keeps('k,v\nA,9.5e+01\nA,1.2e+03\nA,-2e4\nA,5e-1\n', 'number-point')).toBe('1.2e+03');
  });

  test('nothing is asked when the answer does not matter', async () => {
    expect((await dedupe('k,v\nA,01/01/2025\nA,02/03/2026\nB,tbc\n', ['k'], 'v desc')).status).toBe('success');
  });

  test('another field of the file decides', async () => {
    expect((await dedupe('k;v;w\nA;1.200;3,50\nA;900;1,25\n', ['k'], 'v desc')).kept[0][1]).toBe('1.200');
    expect((await dedupe('k,v,w\nA,11/02/2025,01/25/2025\nA,01/04/2025,\n', ['k'], 'v desc')).kept[0][1]).toBe(
      '11/02/2025',
    );
  });
});

test('NULLs in a key are the same, but a wholly empty key is kept and counted', async () => {
  expect((await dedupe('a,b\n1,\n1,\n2,\n', ['a', 'b'])).foundLines).toEqual([3]);
  const content = 'code,name\n,Alpha\n,Beta\nX,Gamma\n';
  expect(await dedupe(content, ['code'])).toMatchObject({
    found: [],
    text: expect.stringContaining('2 rows have an empty key'),
  });
  expect((await dedupe(content, ['code'], undefined, { groupEmptyKeys: true })).found).toEqual([[null, 'Beta']]);
});

test('ties go to the earlier row and are counted', async () => {
  expect(await dedupe('k,v,t\nA,5,y\nA,5,x\n', ['k'], 'v desc')).toMatchObject({
    kept: [['A', '5', 'y']],
    counts: { tiedKeys: 1 },
  });
  expect(await dedupe('k,v,t\nA,5,y\nA,5,x\n', ['k'])).toMatchObject({
    kept: [['A', '5', 'x']],
    counts: { tiedKeys: 0 },
  });
});

test('NULLs sort last unless the criterion says otherwise', async () => {
  const content = 'k,v\nA,\nA,3\nB,\n';
  for (const sort of ['v', 'v desc'])
    expect((await dedupe(content, ['k'], sort)).kept).toEqual([
      ['A', '3'],
      ['B', null],
    ]);
  expect((await dedupe(content, ['k'], 'v nulls first')).kept[0]).toEqual(['A', null]);
});

test('Check Multiple Keys warns of every row that shares a key, and changes nothing', async () => {
  const result = await run(
    { T: 'k,v\nA,1\nB,2\na,3\n' },
    { operation: 'check-multiple-keys', target: 'T', keys: [{ field: 'k', ignore: ['case'] }] },
  );
  expect(result).toMatchObject({
    status: 'warning',
    foundLines: [2, 4],
    counts: { repeatedRows: 2, repeatedKeys: 1 },
    kept: undefined,
  });
});
