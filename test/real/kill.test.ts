import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { expect, test } from 'vitest';
import { pointsWithin } from '../seeded';
import { BIN, cli, fresh, scratchFolder, unpacked } from '../support';

const DTP = `format: 1
name: Nightly load
operations:
  - { operation: delete-multiple-keys, target: A, keys: [k] }
  - { operation: calculate-field, target: B, field: twice, formula: v * 2 }
`;
const rows = (count) => `k,v\n${Array.from({ length: count }, (_, n) => `${n % (count / 2)},${n}\n`).join('')}`;

test.each([
  ['a workspace', 0],
  ['a format 1 workspace that it is migrating', 6],
])(
  'killing the CLI at 50 points leaves %s wholly before or wholly after the run',
  { timeout: 600_000 },
  async (_, oldRuns) => {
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
    if (oldRuns)
      cpSync(unpacked(readFileSync('test/fixtures/format-1/folder.zip'))(''), file('before'), { recursive: true });
    else expect(cli(run(file('old.csv', rows(10)), 'before')).status).toBe(0);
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
        const { runs, datasets } = await call('overview');
        const all = new Map();
        for (const { name } of datasets) all.set(name, await dataset(name));
        const [a = [], b = []] = [all.get('A'), all.get('B')];
        const state = [runs.length, all.size, a.length, b.length, b.at(-1)?.[2]].join();
        const states = oldRuns ? ['6,7,0,0,', '7,9,10000,20000,39998'] : ['1,2,5,10,18', '2,2,10000,20000,39998'];
        expect(states, `${delay} ms after ${from}`).toContain(state);
        await call('cleanUp', { keepRuns: 9 });
        seen.add(state);
      }
    }
    expect(seen.size).toBe(2);
  },
);
