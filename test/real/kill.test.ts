import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, watch } from 'node:fs';
import { expect, test } from 'vitest';
import { pointsWithin } from '../seeded';
import { BIN, cli, fresh, scratchFolder } from '../support';

const DTP = `format: 1
name: Close
operations:
  - { operation: delete-multiple-keys, target: A, keys: [k] }
  - { operation: calculate-field, target: B, field: twice, formula: v * 2 }
`;
const rows = (count) => `k,v\n${Array.from({ length: count }, (_, n) => `${n % (count / 2)},${n}\n`).join('')}`;

test('killing the CLI at 50 points leaves the workspace wholly before or wholly after the run', {
  timeout: 600_000,
}, async () => {
  const file = scratchFolder();
  const run = (input, workspace) => [
    'run',
    file('dtp.yaml', DTP),
    '--dataset',
    `A=${input}`,
    '--dataset',
    `B=${input}`,
    '--workspace',
    file(workspace),
  ];
  expect(cli(run(file('old.csv', rows(10)), 'before')).status).toBe(0);
  const args = [BIN, ...run(file('new.csv', rows(20_000)), 'w')];
  mkdirSync(file('tmp'));

  /** Kills `delay` after the start, or after the commit's first file appears. Resolves to how long each stretch took. */
  async function attempt(from, delay) {
    rmSync(file('w'), { recursive: true, force: true });
    cpSync(file('before'), file('w'), { recursive: true });
    const marks = { start: performance.now() };
    const child = spawn(process.execPath, args, { env: { ...process.env, TMPDIR: file('tmp') } });
    const arm = () => setTimeout(() => child.kill('SIGKILL'), delay);
    const watcher = watch(file('w/files')).once('change', () => {
      marks.commit = performance.now();
      if (from === 'commit') arm();
    });
    if (from === 'start') arm();
    await new Promise((exited) => child.on('exit', exited));
    watcher.close();
    return { start: performance.now() - marks.start, commit: performance.now() - marks.commit };
  }

  const spans = await attempt('never');
  const seen = new Set();
  for (const from of ['start', 'commit']) {
    for (const delay of pointsWithin(spans[from] * 1.2, 25, 7)) {
      await attempt(from, delay);
      const { call, dataset } = fresh({ workspace: file('w') });
      const [a, b] = [await dataset('A'), await dataset('B')];
      const state = [(await call('overview')).runs.length, a.length, b.length, b.at(-1)[2]].join();
      expect(['1,5,10,18', '2,10000,20000,39998'], `${delay} ms after ${from}`).toContain(state);
      await call('cleanUp', { keepRuns: 9 });
      seen.add(state);
    }
  }
  expect(seen.size).toBe(2);
});
