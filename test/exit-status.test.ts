// Status 1 means a warning, so nothing else may end with it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { runAndReport } from '../src/node/cli/running';
import { Session } from '../src/node/session';
import { BIN, cli, scratchFolder } from './support';

function check() {
  const file = scratchFolder();
  return { file, args: ['check-missing-keys', file('t.csv', 'k\na\n'), file('s.csv', 'k\na\n'), '--match', 'k'] };
}

test.skipIf(!existsSync('/dev/full'))('a result that cannot be printed is an error', () => {
  const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
  const { status, stderr } = spawnSync(process.execPath, [BIN, ...check().args, '--json'], { stdio, encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('could not be printed')]);
});

test('an error is still 2 when stderr is closed', async () => {
  const child = spawn(process.execPath, [BIN, 'read', 'nowhere.csv']);
  child.stderr.destroy();
  expect((await once(child, 'exit'))[0]).toBe(2);
});

test('a crash is an error', () => {
  const { file, args } = check();
  const crash =
    "process.on('newListener', (name) => name === 'SIGINT' && setImmediate(() => { throw new Error('Crash'); }));";
  const { status, stderr } = spawnSync(process.execPath, ['-r', file('crash.cjs', crash), BIN, ...args], {
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('Crash')]);
});

test('a cancel during the search for causes saves no run', async ({ onTestFinished }) => {
  const { file } = check();
  const session = new Session({ workspace: file('w') });
  onTestFinished(() => session.close());
  vi.spyOn(session.backend.workspace, 'explain').mockImplementation(async () => session.cancel());
  const loads = [
    { dataset: 'T', uploads: await session.uploads([file('t.csv', 'k\nb\n')]) },
    { dataset: 'S', uploads: await session.uploads([file('s.csv')]) },
  ];
  const operations = [
    { operation: 'check-missing-keys', target: 'T', source: 'S', match: [{ target: 'k', source: 'k' }] },
  ];
  await expect(runAndReport(session, { name: 'D', operations }, loads, { causes: true })).rejects.toThrow(/abort/);
  expect(existsSync(file('w/workspace.json'))).toBe(false);
});

test('a damaged lock says what to delete', () => {
  const { file, args } = check();
  mkdirSync(file('w/lock'), { recursive: true });
  file('w/lock/lock.db', 'x'.repeat(20_000));
  expect(cli([...args, '--workspace', file('w')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`delete the folder ${file('w/lock')}`),
  });
});

test.skipIf(process.platform === 'win32')('a read-only workspace says so', () => {
  const { file, args } = check();
  mkdirSync(file('w'));
  chmodSync(file(''), 0o755);
  chmodSync(file('w'), 0o555);
  // Root may write anywhere, so the command becomes nobody once it has started.
  const drop =
    "process.on('newListener', (name) => name === 'SIGINT' && process.getuid() === 0 && process.setuid(65534));";
  const { status, stderr } = spawnSync(
    process.execPath,
    ['-r', file('drop.cjs', drop), BIN, ...args, '--workspace', file('w')],
    {
      encoding: 'utf8',
    },
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${file('w')} is read-only`)]);
});
