import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BIN, cli, fresh, scratchFolder } from './support';

const CHECK = `format: 1
name: Close
operations:
  - { operation: check-missing-keys, target: T, source: S, match: [{ target: k, source: k }] }
`;
const [T, S] = ['k,v\nA,1\nB,2\n', 'k,name\nA,x\n'];

/** A folder in which the CLI has run a check once. */
function afterRun(prepare = (_) => {}) {
  const file = scratchFolder();
  const files = ['--dataset', `T=${file('t.csv', T)}`, '--dataset', `S=${file('s.csv', S)}`];
  prepare(file);
  const tieout = (...args) => cli([...args, '--workspace', file('w')]);
  const run = (...args) => tieout('run', file('dtp.yaml', CHECK), ...args);
  expect(run(...files).status).toBe(1);
  const stored = (content) =>
    readdirSync(file('w/files'))
      .map((name) => `w/files/${name}`)
      .find((name) => readFileSync(file(name), 'utf8') === content);
  return { file, tieout, run, files, stored };
}

test('without its manifest a folder is refused, and nothing in it is touched', () => {
  const { file, tieout, run, files } = afterRun();
  renameSync(file('w/workspace.json'), file('aside.json'));
  const before = readdirSync(file('w'), { recursive: true });
  for (const result of [
    run(...files),
    run(),
    tieout('clean-up', '--yes'),
    tieout('export', 'T', '--out', file('t2.csv')),
  ])
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Put that file back') });
  expect(readdirSync(file('w'), { recursive: true })).toEqual(before);
  renameSync(file('aside.json'), file('w/workspace.json'));
  expect(run().status).toBe(1);
});

test('a manifest from an old backup deletes no newer file, until the user cleans up', () => {
  const { file, tieout, run, stored } = afterRun();
  const old = readFileSync(file('w/workspace.json'));
  run('--dataset', `T=${file('t2.csv', 'k,v\nZ,9\n')}`);
  file('w/workspace.json', old);
  run();
  expect(tieout('clean-up', '--keep-runs', '1').stdout).toContain('With --yes, this deletes 1 run');
  expect(stored('k,v\nZ,9\n')).toBeDefined();
  expect(tieout('clean-up', '--keep-runs', '1', '--yes').stdout).toContain('Deleted 1 run');
  expect([stored('k,v\nZ,9\n'), run().status]).toEqual([undefined, 1]);
});

describe.each([
  ['changed', T.replace('B', 'A')],
  ['cut short', T.slice(0, -4)],
])('a stored file that was %s', (_, damaged) => {
  test('gives no verdict, sign-off or evidence, until it is loaded again', () => {
    const { file, tieout, run, files, stored } = afterRun();
    file(stored(T), damaged);
    for (const result of [run(), tieout('sign', '1', '--name', 'C'), tieout('evidence', '1', '--out', file('e.zip'))])
      expect(result).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('t.csv, in T, has been changed or damaged'),
      });
    expect(run(...files).status).toBe(1);
  });

  test('is noticed by a sign-off in a process that has used it, and mended by an import', async () => {
    const { file, stored } = afterRun();
    const { call, download, uploads, dataset } = fresh({ workspace: file('w') });
    const backup = await download('exportWorkspace', {});
    await dataset('T');
    file(stored(T), damaged);
    await expect(call('sign', { run: 1, name: 'C' })).rejects.toThrow('changed or damaged');
    await call('importWorkspace', (await uploads(backup))[0]);
    await call('sign', { run: 1, name: 'C' });
  });
});

test('a run whose report cannot be written is not committed, so its changes are still to come', () => {
  const file = scratchFolder();
  const dtp = file(
    'dtp.yaml',
    CHECK.replace(
      /check-missing-keys.*/,
      'resolve-missing-references, target: T, references: [{ source: S, match: [{ target: k, source: k }] }] }',
    ),
  );
  const tieout = (...args) => cli([...args, '--workspace', file('w')]);
  const run = (content, report) =>
    tieout(
      'run',
      dtp,
      '--dataset',
      `T=${file('t.csv', content)}`,
      '--dataset',
      `S=${file('s.csv', S)}`,
      '--report',
      file(report),
    );
  run('k,v\nA,1\n', 'first.csv');
  const [before, long] = [readFileSync(file('w/workspace.json'), 'utf8'), `k,v\nB,${'x'.repeat(40_000)}\n`];
  expect(run(long, 'report.xlsx')).toMatchObject({ status: 2, stderr: expect.stringContaining('Excel can hold') });
  expect(readFileSync(file('w/workspace.json'), 'utf8')).toBe(before);
  expect(run(long, 'report.csv').status).toBe(1);
  expect(tieout('run', dtp, '--dataset', `T=${file('bad.csv', 'other\n1\n')}`).status).toBe(2);
  tieout('export', 'S', '--changed-in', 'last', '--out', file('changes.csv'));
  expect(readFileSync(file('changes.csv'), 'utf8')).toBe('k,name,S_SK,Record\nB,,2,placeholder\n');
});

test('the CLI adds a late file, undoes and restores', () => {
  const { file, tieout, run } = afterRun();
  const rows = () => {
    tieout('export', 'T', '--out', file('out.csv'));
    return readFileSync(file('out.csv'), 'utf8')
      .match(/^[A-Z]/gm)
      .join('');
  };
  run('--add', `T=${file('late.csv', 'k,v\nC,3\n')}`);
  expect(rows()).toBe('ABC');
  expect(run('--dataset', `T=${file('wrong.csv', 'k,v\nZ,0\n')}`).stdout).toContain('Keys since run 2: 1 new');
  expect([tieout('undo').stdout, rows()]).toEqual(['Undone: Run 3 of Close\n', 'ABC']);
  expect(tieout('history', 'T').stdout).toMatch(/2 .* t\.csv and late\.csv/);
  tieout('restore', 'T', '1');
  expect(rows()).toBe('AB');
});

describe.skipIf(process.platform === 'win32')('permissions', () => {
  const modeOf = (path) => statSync(path).mode & 0o777;

  test('what is made from a private file is private', () => {
    const { file, tieout } = afterRun((named) => chmodSync(named('t.csv'), 0o600));
    tieout('export', 'T', '--out', file('out.csv'));
    const made = [...readdirSync(file('w/files')).map((name) => `w/files/${name}`), 'w/workspace.json', 'out.csv'];
    expect(new Set(made.map((name) => modeOf(file(name))))).toEqual(new Set([0o600]));
  });

  test('an output is written through a link, and keeps its own', () => {
    const { file, tieout } = afterRun();
    chmodSync(file('real.csv', 'old'), 0o640);
    symlinkSync('real.csv', file('link.csv'));
    tieout('export', 'T', '--out', file('link.csv'));
    expect([
      lstatSync(file('link.csv')).isSymbolicLink(),
      readFileSync(file('real.csv'), 'utf8'),
      modeOf(file('real.csv')),
    ]).toEqual([true, T, 0o640]);
  });

  test('whoever may write the folder may take its lock, and add files', () => {
    const { file } = afterRun((named) => {
      mkdirSync(named('w'));
      chmodSync(named('w'), 0o777);
    });
    expect(['lock', 'lock/lock.db', 'files'].map((name) => modeOf(file(`w/${name}`)))).toEqual([0o777, 0o666, 0o777]);
  });

  test.each(['SIGHUP', 'SIGTERM'])('%s leaves nothing in the temporary folder', async (signal) => {
    const { file } = afterRun();
    mkdirSync(file('tmp'));
    const env = { ...process.env, TMPDIR: file('tmp') };
    const server = spawn(process.execPath, [BIN, 'serve', '--port', '0', '--workspace', file('w')], { env });
    await once(server.stdout, 'data');
    writeFileSync(file(`tmp/${readdirSync(file('tmp'))[0]}/rows`), T);
    server.kill(signal);
    await once(server, 'exit');
    expect([readdirSync(file('tmp')), existsSync(file('w/workspace.json'))]).toEqual([[], true]);
  });
});
