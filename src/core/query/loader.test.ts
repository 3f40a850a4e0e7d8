import { expect, test } from 'vitest';
import { fresh } from '../../../test/support';

const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

test('a file with long rows loads, also where one lies across the end of the reader’s buffer', async () => {
  const { missing } = fresh();
  const wide = `k,v,note\n${lines(70, (n) => `K${n},1.50,${'x'.repeat(700_000)}`)}`;
  expect((await missing('k\nK1\nZ\n', wide, ['k'])).found).toEqual([['Z']]);
  expect((await missing(wide, 'k\nK1\n', ['k'], { amount: 'v' })).amounts.missing).toBe('103.50');
});

test('30,000 rows of 200 short fields load as a source, and as a target with an amount', async () => {
  const { missing } = fresh();
  const others = (cell) => Array.from({ length: 198 }, (_, at) => cell(at)).join(',');
  const wide = `k,v,${others((at) => `f${at}`)}\n${lines(30_000, (n) => `K${n},1.50,${others((at) => `t${(n * at) % 99_999}xy`)}`)}`;
  expect((await missing('k\nK1\nZ\n', wide, ['k'])).found).toEqual([['Z']]);
  expect((await missing(wide, 'k\nK1\n', ['k'], { amount: 'v' })).amounts.checked).toBe('45000.00');
});

test('there is no verdict where the engine read fewer rows than the file has', async () => {
  const { missing, session } = fresh();
  const { engine } = session.backend.workspace.services;
  const batches = engine.batches.bind(engine);
  // After running out of memory, DuckDB has dropped rows without an error. Here the real engine is made to.
  engine.batches = (sql, job) => batches(sql.includes('read_csv') ? `${sql} LIMIT 2` : sql, job);
  const { status, text } = await missing('k\nX\nY\nZ\n', 'k\nA\n', ['k']);
  expect([status, text]).toEqual(['error', expect.stringContaining('read 2 rows where the file has 3')]);
});

test('running out of memory is an error that changes nothing, and the next run starts on a new engine', async () => {
  const { run, missing, session, dataset, call, uploads } = fresh({ memoryLimit: '200MB' });
  const { engine } = session.backend.workspace.services;
  const T = `k\n${lines(4000, (n) => `K${n}`)}`;
  const keep = { operation: 'filter-rows', target: 'T', formula: "k = 'K1'" };
  const greedy = { operation: 'delete-multiple-keys', target: 'U', keys: ['k'], sort: 'repeat(k, 400000)' };
  for (const [name, content] of Object.entries({ T, U: `k\n${lines(4000, (n) => `K${n % 7}`)}` }))
    await call('addDataset', { name, uploads: await uploads(content) });
  const before = await engine.ready();
  const failed = await run({}, [keep, greedy], { name: 'Greedy' });
  expect(failed.problem).toMatchObject({ code: 'memory', message: expect.stringContaining('tieout run DTP.yaml') });
  expect([await engine.ready(), (await dataset('T')).length]).toEqual([before + 1, 4000]);
  const again = { operation: 'check-missing-keys', target: 'T', source: 'U', match: [{ target: 'k', source: 'k' }] };
  expect((await run({}, again, { name: 'Again' })).counts.missingRows).toBe(3993);
  expect((await missing('k\nA\n', 'k\nA\n', ['k'])).status).toBe('success');
});
