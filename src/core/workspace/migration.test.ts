import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli, fresh, unpacked } from '../../../test/support';

/** A folder that release 0.1.0 filled: two months of Close, the first signed, a DTP on its result, and records. */
function released() {
  const path = unpacked(readFileSync('test/fixtures/format-1/folder.zip'));
  return { path, ...fresh({ workspace: path('') }) };
}

test('it opens whole, and is not written to by reading it', async () => {
  const { call, path, download } = released();
  const stored = readFileSync(path('workspace.json'), 'utf8');
  const { datasets, dtps, runs, tests } = await call('overview');
  const old = JSON.parse(stored);
  expect(datasets.map(({ name, versions }) => [name, versions.length])).toEqual(
    old.datasets.map(({ name, versions }) => [name, versions.length]),
  );
  expect([dtps.length, tests, runs.map(({ verdict }) => verdict)]).toEqual([
    4,
    old.tests,
    old.runs.map(({ verdict }) => verdict),
  ]);
  for (const { number } of runs)
    expect(String(await download('report', { audit: number, format: 'html' }))).toContain(`run ${number}`);
  expect(await call('changes', { audit: 3, operation: 3, set: 0 })).toMatchObject({
    since: 2,
    keys: { new: 2, fixed: 1 },
  });
  expect(readFileSync(path('workspace.json'), 'utf8')).toBe(stored);
});

test('each DTP reads what it read before, with its last values', async () => {
  const { call } = released();
  const { dtps, runs } = await call('overview');
  expect(dtps.slice(0, 2).map(({ dtp }) => dtp.datasets.ledger.from)).toEqual(['loaded', 'Close']);
  for (const { id } of dtps.slice(0, 2))
    expect((await call('run', { dtp: id })).verdict).toContain(runs.findLast(({ dtpId }) => dtpId === id).verdict);
});

test('a signed run keeps its inputs, and gives its evidence after a clean-up', async () => {
  const { call, download } = released();
  await call('cleanUp', { keepRuns: 0 });
  await expect(call('deleteDataset', { dataset: 'Chart' })).rejects.toThrow('signed off');
  const evidence = unpacked(await download('evidence', { run: 2 }));
  expect(cli(['run', evidence('dtp.yaml'), '--json']).json.operations[3].amounts).toMatchObject({
    missing: '299.70',
    checked: '2244.30',
  });
});

test('evidence gives the old verdict where a file would now be read differently', async () => {
  const path = unpacked(readFileSync('test/fixtures/format-1/total-as-row.zip'));
  const evidence = unpacked(await fresh({ workspace: path('') }).download('evidence', { run: 1 }));
  const { json } = cli(['run', evidence('dtp.yaml'), '--workspace', evidence('workspace'), '--json']);
  expect(json.operations[0].amounts).toEqual({ checked: '341.00', missing: '190.50' });
});

test('its latest run can be undone, and its records keep their keys', async () => {
  const { call, page } = released();
  const records = async () =>
    (await page({ table: { dataset: 'Products' } })).rows.map((row) => [row[1], row[2], row[4]].join(' ').trim());
  await call('setReading', { dataset: 'Products', reading: { header: true } });
  expect(await records()).toEqual(['Hammer 1', 'Saw 2', 'SuperGlue 3', 'placeholder Tape 4']);
  await call('undo', {});
  await call('undo', { run: 6 });
  expect((await records())[2]).toBe('placeholder SuperGlue 3');
  expect((await call('overview')).datasets.map(({ name }) => name)).not.toContain('Late');
});

test('a first commit that is cut short, at any of its writes, loses nothing', async () => {
  const { path, call, add, session } = released();
  const [before, files] = [await call('overview'), readdirSync(path('files'))];
  // What a killed process leaves: a whole file, half of one, and half a manifest.
  for (const name of [`files/${'a'.repeat(24)}`, `files/${'b'.repeat(24)}.new`, 'workspace.json.new'])
    writeFileSync(path(name), '{"format":2,"data');
  expect(await fresh({ workspace: path('') }).call('overview')).toEqual(before);

  const cutShort = session.asOneCommit(() => add('New', 'k\n1\n').then(() => Promise.reject(new Error('Cut short'))));
  await expect(cutShort).rejects.toThrow('Cut short');
  expect(await call('overview')).toEqual(before);

  await add('New', 'k\n1\n');
  const after = await fresh({ workspace: path('') }).call('overview');
  expect([after.datasets.slice(0, -1), after.dtps, after.runs]).toEqual([before.datasets, before.dtps, before.runs]);
  expect(readdirSync(path('files'))).toEqual(expect.arrayContaining(files));
  expect(JSON.parse(readFileSync(path('workspace.json'), 'utf8')).format).toBe(2);
});
