import fc from 'fast-check';
import { expect, test } from 'vitest';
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

test('files that disagree on the order of day and month settle nothing for a third', async () => {
  const files = named('k,d\n1,01/13/2026\n', 'k;d\n2;14.01.2026\n', 'k,d\n3,02/01/2026\n');
  await expect(fresh().read(files)).rejects.toThrow('In 2.csv, “d” can be read in two ways');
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
