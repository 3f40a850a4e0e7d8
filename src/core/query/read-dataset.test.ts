import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cli, fresh, scratchFolder } from '../../../test/support';

const named = (...contents) => contents.map((content, at) => ({ name: `${at}.csv`, content }));
const NOTHING = 'k\nnone\n';
const GERMAN = 'k;v;tax\nA;1.100;5,50\n';

test.each([
  [GERMAN, 'k,v,tax\nC,"1,125",5.50\n', '2225'],
  [GERMAN, 'k,v,tax\nC,"1,125",5.50\nD,"2,000,000",1.00\n', '2002225'],
  [GERMAN, 'k,v,tax\nC,1125,5.50\n', '2225'],
  ['k,v,tax\nC,7,5.50\n', 'k;v;tax\nA;1,125;5,50\n', '8.125'],
])('each file keeps the reading that its own fields prove: %j and %j', async (one, other, total) => {
  const { missing, run } = fresh();
  expect((await missing(named(one, other), NOTHING, ['k'], { amount: 'v' })).amounts.checked).toBe(total);
  const check = {
    operation: 'check-missing-keys',
    target: 'T',
    source: 'S',
    match: [{ target: 'k', source: 'k' }],
    amount: 'v',
  };
  const combine = { operation: 'combine-datasets', target: 'T', sources: [{ source: 'A' }, { source: 'B' }] };
  expect((await run({ A: one, B: other, S: NOTHING }, [combine, check])).amounts.checked).toBe(total);
  const load = { operation: 'load-records', target: 'T', source: 'B', match: [{ target: 'k', source: 'k' }] };
  expect((await run({ T: one, B: other, S: NOTHING }, [load, check])).amounts.checked).toBe(total);
});

test('the total of joined files is the sum of their own, or the field is asked about', async () => {
  const { missing } = fresh();
  const file = fc.record({
    locale: fc.constantFrom('de-DE', 'en-US'),
    scale: fc.constantFrom(1, 100, 1000),
    values: fc.array(fc.constantFrom(7, 1125, 1100, 2_000_000), { minLength: 1, maxLength: 3 }),
  });
  const written = ({ locale, scale, values }) =>
    `k;v;tax\n${values.map((value) => `A;${(value / scale).toLocaleString(locale)};${(5.25).toLocaleString(locale)}\n`).join('')}`;
  await fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 2, maxLength: 3 }), async (files) => {
      const total = (options) => missing(named(...files.map(written)), NOTHING, ['k'], { amount: 'v' }, options);
      const { amounts } = await total().catch((error) => {
        expect(error.message).toContain('spell “v” alike');
        return total({ reading: { types: [{ field: 'v', as: 'number-point' }] } });
      });
      const sum = files.flatMap(({ scale, values }) => values.map((value) => value / scale)).reduce((a, b) => a + b);
      expect(Number(amounts.checked)).toBeCloseTo(sum, 4);
    }),
    { seed: 5, numRuns: 40 },
  );
});

test('cells that may be codes are not rewritten unasked', async () => {
  const { read } = fresh();
  const files = named('k;v\n1.100;5,50\n', 'k,v\n1.100,5.50\n');
  await expect(read(files)).rejects.toThrow('spell “k” alike');
  const { rows } = await read(files, { types: [{ field: 'k', as: 'text' }] });
  expect(rows.map(([key]) => key)).toEqual(['1.100', '1.100']);
});

describe('a joined file that fits two formats', () => {
  const american = 'k,d\nA,01/13/2026\nB,03/20/2026\n';
  const files = named(american, 'k,d\nB,04/03/2026\nC,02/01/2026\n');
  const typed = (as) => ({ datasets: { T: { read: { types: [{ field: 'd', as }] } } } });

  test('is asked about where the result depends on it, and the other files keep their order', async () => {
    const { dedupe, run } = fresh();
    const { problem } = await dedupe(files, ['k'], 'd desc');
    expect(problem.message).toContain('“d” can be read day first or month first in 1.csv');
    expect(problem.question.choices.map(({ format }) => format)).toEqual(['date-mdy', 'date-dmy']);

    const operation = { operation: 'delete-multiple-keys', target: 'T', keys: ['k'], sort: 'd desc' };
    await run({ T: files }, { ...operation, sort: 'File' }, { name: 'Load' });
    for (const [as, file] of [
      ['date-mdy', '1.csv'],
      ['date-dmy', '0.csv'],
    ]) {
      // The answer holds for the dataset as it stands, and for files that are loaded with it.
      for (const datasets of [{}, { T: files }]) {
        const { kept } = await run(datasets, operation, { name: 'Load', ...typed(as) });
        expect(kept.find(([key]) => key === 'B')[2]).toBe(file);
      }
      await run({ T: files }, { ...operation, sort: 'File' });
    }
  });

  test('is not asked about where it does not', async () => {
    const { dedupe } = fresh();
    const { kept } = await dedupe(named(american, 'k,d\nA,04/03/2026\n'), ['k'], 'd desc');
    expect(kept).toEqual([
      ['B', '03/20/2026', '0.csv'],
      ['A', '04/03/2026', '1.csv'],
    ]);
  });

  test('is asked about before its cells go into another dataset, and for numbers too', async () => {
    const { run, missing } = fresh();
    const combine = { operation: 'combine-datasets', target: 'All', sources: [{ source: 'T' }] };
    expect((await run({ T: files }, combine)).problem.code).toBe('unsettled');
    const amounts = named('k;v\nA;1.50\n', 'k;v\nB;1.200\n');
    expect((await missing(amounts, NOTHING, ['k'], { amount: 'v' })).problem.code).toBe('unsettled');
  });
});

test('File stays when only one file comes', async () => {
  const { run } = fresh();
  const dedupe = { operation: 'delete-multiple-keys', target: 'T', keys: ['k', 'File'] };
  await run({ T: named('k\nA\n', 'k\nA\n') }, dedupe, { name: 'Close' });
  expect((await run({ T: named('k\nB\nB\n') }, dedupe, { name: 'Close' })).kept).toEqual([['B', '0.csv']]);

  const path = scratchFolder();
  path('one.csv', 'k\nA\nA\n');
  expect((await cli(['delete-multiple-keys', path('*.csv'), '--key', 'File', '--json'])).stdout).toContain(
    '"File": "one.csv"',
  );
});
