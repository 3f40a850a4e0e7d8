import { readFileSync } from 'node:fs';
import * as XLSX from '@e965/xlsx';
import { unzipSync } from 'fflate';
import { describe, expect, test, vi } from 'vitest';
import { cli, fresh, unpacked, workbook } from '../../../test/support';
import { dtpFromYaml } from './dtp-file';

const fixture = (name) => readFileSync(`test/fixtures/close/${name}`, 'utf8');
const CLOSE = dtpFromYaml('close.yaml', fixture('close.yaml'));
const CHECK = { operation: 'check-missing-keys', target: 'T', source: 'S', match: [{ target: 'k', source: 'k' }] };
const keys = (text) => `k,v\n${[...text].map((key) => `${key},1.00\n`).join('')}`;
const member = (name, text) => ({ name: `${name}.csv`, content: keys(text) });

/** A saved check of T against S, which has only the key A. `month` runs it on new files for T. */
async function workspace(operations = [CHECK], more = {}) {
  const tieout = fresh();
  const { call, add, load } = tieout;
  await add('S', keys('A'));
  const id = await call('addDtp', { dtp: { name: 'Close', operations, ...more } });
  const month = async (content, part = {}) => call('run', { dtp: id, loads: [await load('T', content, part)] });
  const changes = (audit, operation = 0) => call('changes', { audit, operation, set: 0 });
  const accept = (audit) => {
    const accepting = { findings: { audit, operation: 0, set: 0 }, keys: [0], reason: 'Known', name: 'Controller' };
    return call('run', { dtp: id, accepting, again: audit });
  };
  const names = async () => (await call('overview')).datasets.map(({ name }) => name);
  const losses = async (method, request) => (await call('losses', { method, request })).dependents;
  return { ...tieout, id, month, changes, accept, names, losses };
}

describe('one gesture is one commit, and can be taken back', () => {
  test('undoing a run takes its new files and their renamed column back too', async () => {
    const { month, call, dataset } = await workspace();
    await month(keys('AB'));
    const before = await call('overview');
    await month('key,v\nZ,1.00\n', { reading: { rename: [{ from: 'key', to: 'k' }] } });
    await call('undo', { run: 2 });
    expect(await dataset('T')).toEqual([
      ['A', '1.00'],
      ['B', '1.00'],
    ]);
    expect(await call('overview')).toMatchObject({ datasets: before.datasets, dtps: before.dtps });
  });

  test('a run that stops on a warning loads nothing, and keeps its files for accepting and signing', async () => {
    const { month, names, accept, call, dataset } = await workspace([{ ...CHECK, stopOnWarning: true }]);
    await month(keys('AB'));
    expect(await names()).toEqual(['S']);
    await call('sign', { run: 1, name: 'Controller' });
    expect((await accept(1)).status).toBe('success');
    expect(await dataset('T')).toHaveLength(2);
    await call('undo', {});
    expect(await names()).toEqual(['S']);
  });

  test('a question keeps the files, the values and the earlier answers', async () => {
    const filter = { operation: 'filter-rows', target: 'T', formula: 'd < ${UNTIL} and v > 9' };
    const { call, load, id } = await workspace([filter], { parameters: { UNTIL: { type: 'date' } } });
    const loads = [await load('T', 'd,v\n03/04/2024,10\n01/01/2024,8\n01/01/2024,tbc\n')];
    let audit = await call('run', { dtp: id, loads, parameters: { UNTIL: '2024-04-01' }, keepsFiles: true });
    const types = [];
    while (audit.status === 'error' && types.length < 2) {
      const { field } = audit.operations[0].problem.question;
      types.push({ field, as: field === 'd' ? 'date-mdy' : 'number-point' });
      const edited = { ...audit.definition, datasets: { T: { read: { types } } } };
      audit = await call('run', { dtp: id, edited, again: audit.run, keepsFiles: true });
    }
    expect([audit.verdict, types.length]).toEqual(['Kept 1 of 3 rows in T; 2 left out.', 2]);
  });

  test('any version can be restored, and the newest deleted', async () => {
    const { call, load, dataset } = await workspace();
    await call('loadFiles', { loads: [await load('S', keys('W'))] });
    await call('restoreVersion', { dataset: 'S', version: 1 });
    expect((await dataset('S'))[0][0]).toBe('A');
    await call('deleteVersions', { dataset: 'S', versions: [3] });
    expect((await dataset('S'))[0][0]).toBe('W');
    await expect(call('deleteVersions', { dataset: 'S', versions: [1, 2] })).rejects.toThrow('no version left');
  });

  test('restoring a result brings back the files that it came from', async () => {
    const { call, month, id } = await workspace([{ operation: 'filter-rows', target: 'T', formula: "k > 'A'" }]);
    await month(keys('ABC'));
    await month(keys('Z'));
    await call('restoreVersion', { dataset: 'T', version: 2 });
    expect((await call('run', { dtp: id })).verdict).toContain('Kept 2 of 3 rows');
  });

  test('an import can be taken back', async () => {
    const { call, month, uploads, dataset } = await workspace();
    await month(keys('AB'));
    const before = await call('overview');
    await call('importWorkspace', (await uploads(readFileSync('test/fixtures/format-1/workspace.zip')))[0]);
    await call('undo', {});
    expect([await call('overview'), (await dataset('T')).length]).toEqual([before, 2]);
  });

  test('a drop is one gesture, which passes over what cannot be read and knows an archive', async () => {
    const { call, uploads, names } = await workspace();
    const archive = { name: 'backup.zip', content: readFileSync('test/fixtures/format-1/workspace.zip') };
    const added = await call('addFiles', {
      uploads: await uploads([member('a', 'A'), { name: 'empty.csv', content: '' }, member('b', 'B'), archive]),
    });
    expect(added).toMatchObject({
      datasets: ['a', 'b'],
      refused: [{ upload: { name: 'empty.csv' } }],
      archives: [{ name: 'backup.zip' }],
    });
    await call('undo', {});
    expect(await names()).toEqual(['S']);
  });
});

describe('things refer to each other by identity', () => {
  test('a rename keeps comparisons, tests, links and Accept', async () => {
    const { call, month, changes, accept, load, id } = await workspace();
    await month(keys('AB'));
    await month(keys('ABC'));
    const settings = { expect: 'set is not empty', first: { dataset: 'T' } };
    await call('saveTest', { test: { id: 't', suite: '', name: 'Rows', settings } });
    await call('renameDataset', { dataset: 'T', name: 'Ledger' });
    expect((await call('runNow', { run: 1 })).names).toEqual({ T: 'Ledger', S: 'S' });
    expect((await call('runTest', { test: (await call('overview')).tests[0] })).result.result).toBe('Passed');
    expect((await accept(2)).operations[0].counts.acceptedRows).toBe(1);
    await call('run', { dtp: id, loads: [await load('Ledger', keys('CD'))] });
    expect(await changes(4)).toEqual({ since: 3, keys: { new: 1, open: 1, fixed: 0, unchecked: 0 } });
  });

  test('two like checks are each compared with themselves, in whatever order', async () => {
    const only = (key) => ({ ...CHECK, targetFilter: `k = '${key}'` });
    const { call, month, changes, id } = await workspace([only('B'), only('C')]);
    await month(keys('BC'));
    const [{ dtp }] = (await call('overview')).dtps;
    await call('saveDtp', { id, dtp: { ...dtp, operations: dtp.operations.toReversed() } });
    await month(keys('ABC'));
    expect((await changes(2)).keys).toMatchObject({ new: 0, open: 1, fixed: 0 });
  });

  test('joined files keep their own choices, this month and next', async () => {
    const { call, add, load, dataset, names } = await workspace();
    const book = (day) =>
      workbook({
        Old: [
          ['k', 'd'],
          ['X', '01/01/2000'],
        ],
        New: [
          ['k', 'd'],
          ['B', day],
        ],
      });
    const text = (day) => Buffer.from(`k;d\n\xa3;${day}\n`, 'latin1');
    await add(
      'Ledger US',
      { name: 'US 2026-01.xlsx', content: book('01/02/2026') },
      { sheet: 'New', types: [{ field: 'd', as: 'date-mdy' }] },
    );
    await add(
      'Ledger PL',
      { name: 'PL 2026-01.csv', content: text('03/01/2026') },
      { encoding: 'windows-1250', types: [{ field: 'd', as: 'date-dmy' }] },
    );
    await call('addDtp', { dtp: { name: 'Own', operations: [{ ...CHECK, target: 'Ledger PL' }] } });
    expect(await call('joinDatasets', { datasets: ['Ledger US', 'Ledger PL'] })).toBe('Ledger');
    expect(await names()).toEqual(['S', 'Ledger PL', 'Ledger']);
    const cells = async () => (await dataset('Ledger')).map((row) => row.slice(0, 2).join());
    expect(await cells()).toEqual(['B,01/02/2026', 'Ł,01/03/2026']);
    const next = [
      { name: 'US 2026-02.xlsx', content: book('02/04/2026') },
      { name: 'PL 2026-02.csv', content: text('05/02/2026') },
    ];
    await call('loadFiles', { loads: [await load('Ledger', next)] });
    expect(await cells()).toEqual(['B,02/04/2026', 'Ł,02/05/2026']);
  });

  test('a copy among a dataset’s files is pointed out', async () => {
    const { month } = await workspace();
    const { inputs } = await month([member('DE', 'AB'), member('DE (1)', 'AB')]);
    expect(inputs[0].warnings).toEqual(['DE (1).csv is byte for byte the same as DE.csv, so those rows count twice.']);
  });

  test('what depends on a thing is named before it goes', async () => {
    const { call, month, accept, losses } = await workspace();
    await month(keys('AB'));
    await accept(1);
    await month(keys('AC'));
    await call('saveTest', {
      test: { id: 't', suite: '', name: 'Rows', settings: { expect: 'set is empty', first: { dataset: 'S' } } },
    });
    expect(await losses('deleteDataset', { dataset: 'S' })).toEqual([
      'The DTP Close needs S, and could not run.',
      'The test Rows needs S.',
      'Runs 1, 2 and 3 could no longer be signed off, or give evidence.',
    ]);
    expect((await losses('deleteDataset', { dataset: 'T exceptions' }))[0]).toContain('needs its accepted exceptions');
    expect(await losses('deleteRuns', { runs: [2] })).toContain(
      'Run 3 would no longer show what is new, still open and fixed.',
    );
    expect(await losses('deleteRuns', { runs: [3] })).toEqual([
      'What run 3 changed would stay, and could not be undone.',
    ]);
  });

  test('a run that clean-up keeps can still be compared and signed, and gives its evidence', async () => {
    const { call, month, changes, download, load } = await workspace();
    for (const text of ['AB', 'AC', 'AD']) await month(keys(text));
    await call('loadFiles', { loads: [await load('T', keys('Z'))] });
    await call('cleanUp', { keepRuns: 1 });
    await call('sign', { run: 3, name: 'Controller' });
    expect([(await call('overview')).runs.map(({ number }) => number), (await changes(3)).since]).toEqual([[2, 3], 2]);
    expect(Object.keys(unzipSync(await download('evidence', { run: 3 })))).toContain('inputs/T/T.csv');
  });

  test('Forget ends a renamed column, and only a header that means the same is preselected', async () => {
    const { call, month, load, id } = await workspace([{ ...CHECK, amount: 'v' }]);
    await month(keys('AB'));
    const [, { vanished }] = (
      await call('checkArrivals', { id, loads: [await load('T', 'k,v tax\nB,9.00\n')] })
    ).toSorted((a, b) => a.dataset.localeCompare(b.dataset));
    expect(vanished).toEqual([{ field: 'v', used: true, candidates: ['v tax'] }]);
    await month('k,v tax\nB,9.00\n', { reading: { rename: [{ from: 'v tax', to: 'v' }] } });
    await call('forget', { id, dataset: 'T' });
    expect((await call('run', { dtp: id })).verdict).toContain('no field “v”');
  });

  test('an exported DTP names its exceptions, and can bring them', async () => {
    const { month, accept, download, id } = await workspace([{ ...CHECK, amount: 'v' }]);
    await month(keys('AB'));
    await accept(1);
    expect(String(await download('exportDtp', { id }))).toContain('It needs a file for: “T exceptions”');
    const path = unpacked(await download('exportDtp', { id, withExceptions: true }));
    const files = ['--dataset', `T=${path('t.csv', keys('AB'))}`, '--dataset', `S=${path('s.csv', keys('A'))}`];
    expect(cli(['run', path('Close.yaml'), ...files, '--json']).json.operations[0].acceptedRows).toBe(1);
  });
});

describe('what a DTP starts from is stated', () => {
  async function closed() {
    const tieout = fresh();
    for (const name of ['ledger', 'accounts']) await tieout.add(name, fixture(`${name}.csv`));
    const id = await tieout.call('addDtp', { dtp: CLOSE });
    await tieout.call('run', { dtp: id });
    const runNew = async (dtp) => tieout.call('run', { dtp: await tieout.call('addDtp', { dtp }) });
    return { ...tieout, id, runNew };
  }
  const reader = { name: 'Reader', operations: [CLOSE.operations[3]] };
  const starting = (dtp, from) => ({ ...dtp, datasets: { ledger: { from } } });

  test('a copy, and an export that is imported again, give the first one’s result', async () => {
    const { call, runNew, download, id } = await closed();
    const exported = dtpFromYaml('d', String(await download('exportDtp', { id })));
    for (const dtp of [(await call('overview')).dtps[0].dtp, exported])
      expect((await runNew(dtp)).verdict).toContain('worth 564.30 of 2,244.30');
  });

  test('one that would change another’s result asks, and takes either answer', async () => {
    const { runNew } = await closed();
    expect((await runNew(CLOSE)).operations[0].problem).toMatchObject({
      starts: ['loaded', 'Close'],
      place: { dataset: 'ledger' },
    });
    expect((await runNew(starting(CLOSE, 'loaded'))).verdict).toContain('worth 564.30');
    expect((await runNew(starting(CLOSE, 'Close'))).verdict).toContain('worth 677.16');
  });

  test('one that only reads takes the newest rows, and says so', async () => {
    const { runNew, download } = await closed();
    const { inputs, verdict, run } = await runNew(reader);
    expect([inputs.map(({ from }) => from), verdict]).toEqual([
      ['Close', undefined],
      expect.stringContaining('564.30'),
    ]);
    expect(String(await download('report', { audit: run, format: 'html' }))).toContain('The result of Close');
  });

  test('another DTP’s result must be of the newest files, and follows that DTP’s name', async () => {
    const { call, load, id } = await closed();
    const second = await call('addDtp', { dtp: starting(reader, 'Close') });
    await call('saveDtp', { id, dtp: { ...(await call('overview')).dtps[0].dtp, name: 'Prepare' } });
    const after = async (content) => {
      await call('loadFiles', { loads: [await load('ledger', content)] });
      return (await call('run', { dtp: second })).verdict;
    };
    expect(await after(fixture('ledger.csv'))).toContain('worth 564.30');
    expect(await after(fixture('ledger.csv').replace('300.00', '400.00'))).toContain(
      'Prepare, which has not run on the newest files of ledger',
    );
    await call('run', { dtp: id });
    expect((await call('run', { dtp: second })).verdict).toContain('worth 684.30');
  });
});

describe('a month is compared with the month before', () => {
  test('a rerun keeps its baseline, a signed run comes first, and the user can choose another', async () => {
    const { call, month, changes, accept } = await workspace();
    await month(keys('ABC'));
    await call('sign', { run: 1, name: 'Controller' });
    await month(keys('AXYZ'));
    await month(keys('ACDE'));
    await accept(3);
    expect(await changes(4)).toEqual({ since: 1, keys: { new: 2, open: 0, fixed: 1, unchecked: 0 } });
    await call('setBaseline', { run: 4, baseline: 2 });
    await call('sign', { run: 4, name: 'Controller' });
    await month(keys('A'));
    expect([(await changes(4)).since, (await changes(5)).since]).toEqual([2, 4]);
    await expect(call('setBaseline', { run: 4 })).rejects.toThrow('signed off');
  });

  test('a signed run of long ago does not come before last month’s', async ({ onTestFinished }) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const { call, month, changes } = await workspace();
    for (const [at, text] of ['AB', 'AC', 'AD'].entries()) {
      vi.setSystemTime(Date.UTC(2026, at, 5));
      await month(keys(text));
      if (at === 0) await call('sign', { run: 1, name: 'Controller' });
    }
    expect((await changes(3)).since).toBe(2);
  });

  test('keys of a file that has not come are not checked, until it joins its month', async () => {
    const { call, month, changes, load, id, dataset } = await workspace();
    await month([member('DE 2026-01', 'AB'), member('FR 2026-01', 'AC'), member('UK 2026-01', 'DE')]);
    await month([member('DE 2026-02', 'A'), member('FR 2026-02', 'CA')]);
    expect((await changes(2)).keys).toEqual({ new: 0, open: 1, fixed: 1, unchecked: 2 });
    const likely = async (file) => (await call('checkArrivals', { id, loads: [await load('T', file)] }))[0].likely;
    expect([await likely(member('UK 2026-02', 'D')), await likely(member('DE 2026-03', 'D'))]).toEqual([
      'join',
      undefined,
    ]);
    const { inputs } = await month(member('UK 2026-02', 'D'), { join: { replaces: [] } });
    expect([await changes(3), inputs[0].warnings]).toEqual([
      { since: 1, keys: { new: 0, open: 2, fixed: 2, unchecked: 0 } },
      [],
    ]);
    await month(member('FR 2026-02 v2', 'Q'), { join: { replaces: ['FR 2026-02.csv'] } });
    expect((await dataset('T')).map(([key]) => key).join('')).toBe('ADQ');
  });

  test('a corrected file and a mended list keep the month before', async () => {
    const { call, month, changes, load, id, dataset } = await workspace();
    await month([member('DE 2026-01', 'B'), member('FR 2026-01', 'C')]);
    await month([member('DE 2026-02', 'BA'), member('FR 2026-02', 'D')]);
    await month(member('FR 2026-02 corrected', 'DA'), { join: { replaces: ['FR 2026-02.csv'] } });
    await call('run', { dtp: id, loads: [await load('S', keys('AZ'))] });
    expect(await dataset('T')).toHaveLength(4);
    for (const run of [3, 4])
      expect(await changes(run)).toEqual({ since: 1, keys: { new: 1, open: 1, fixed: 1, unchecked: 0 } });
    await call('sign', { run: 4, name: 'Controller' });
    await expect(call('undo', { run: 1 })).rejects.toThrow('run 4 is compared with it');
  });

  test.each([
    [['DE October', 'FR October', 'UK October'], ['DE November', 'FR November'], 'No new file for UK October.csv.', 1],
    [
      ['DE 2026-10', 'FR 2026-10 corrected', 'UK 2026-10'],
      ['DE 2026-11', 'FR 2026-11'],
      'No new file for UK 2026-10.csv.',
      1,
    ],
    [['export (1)', 'export (2)', 'export (3)'], ['export (4)', 'export (5)'], '1 file fewer than before.', 3],
    [['DE', 'FR', 'UK'], ['DE', 'FR', 'UK'], 'No rows in UK.csv.', 1],
  ])('after %j, the files %j give the warning %j', async (before, now, warning, unchecked) => {
    const { month, changes } = await workspace();
    await month(before.map((name, at) => member(name, 'BCD'[at])));
    const { inputs } = await month(now.map((name, at) => member(name, ['A', 'AA', ''][at])));
    expect([inputs[0].warnings, (await changes(2)).keys.unchecked]).toEqual([[warning], unchecked]);
  });

  test('a file that is named like a correction, and joins beside the first, is pointed out', async () => {
    const { month } = await workspace();
    await month([member('DE', 'A'), member('FR', 'B')]);
    const { inputs } = await month(member('FR-corrected', 'C'), { join: { replaces: [] } });
    expect(inputs[0].warnings).toEqual([expect.stringContaining('named like a correction of FR.csv')]);
  });

  test('a key whose file skipped a month is still open when the file is back', async () => {
    const { month, changes } = await workspace();
    await month([member('DE', 'A'), member('FR', 'AA'), member('UK', 'B')]);
    await month([member('DE', 'AAA'), member('FR', 'AAAA')]);
    await month([member('DE', 'C'), member('FR', 'A'), member('UK', 'BA')]);
    expect((await changes(3)).keys).toMatchObject({ new: 1, open: 1 });
  });

  test('a key whose rows an earlier operation deleted is not checked', async () => {
    const { month, changes } = await workspace([{ operation: 'filter-rows', target: 'T', formula: 'v < 5' }, CHECK]);
    await month(keys('ABC'));
    await month('k,v\nA,1.00\nB,9.00\n');
    expect((await changes(2, 1)).keys).toMatchObject({ fixed: 1, unchecked: 1 });
  });

  test('a run that checked no rows fixed nothing', async () => {
    const { month, changes } = await workspace();
    await month(keys('AB'));
    await month('k,v\n');
    expect((await changes(2)).keys).toMatchObject({ fixed: 0, unchecked: 1 });
  });

  test('one file’s renamed column can be answered', async () => {
    const { call, month, load, id } = await workspace();
    await month([member('DE', 'A'), member('FR', 'B')]);
    const files = [member('DE', 'C'), { name: 'FR.csv', content: 'Compte,v\nD,1.00\n' }];
    const [{ vanished }] = await call('checkArrivals', { id, loads: [await load('T', files)] });
    expect(vanished).toMatchObject([{ field: 'k', files: ['FR.csv'], candidates: ['Compte'] }]);
    expect((await month(files, { reading: { rename: [{ from: 'Compte', to: 'k' }] } })).verdict).toContain(
      '2 of 2 rows',
    );
  });

  test('reports mark new and still open, and print a parameter’s name as it is', async () => {
    const { month, download } = await workspace([CHECK], { parameters: { CUTOFF: { type: 'text', default: 'x' } } });
    await month(keys('B'));
    await month(keys('BC'));
    expect(String(await download('report', { audit: 2, format: 'csv' }))).toMatch(
      /Change,k,v\r\n.*,still open,B,.*\r\n.*,new,C,/,
    );
    const { Sheets } = XLSX.read(unzipSync(await download('splitReport', { audit: 2, field: 'k' }))['C.xlsx']);
    expect(XLSX.utils.sheet_to_json(Sheets['1 Anomalies'])).toMatchObject([{ Change: 'new' }]);
    expect(XLSX.utils.sheet_to_csv(Sheets.Summary)).toContain('Parameter CUTOFF,x');
  });
});

describe('a parameter has one current value', () => {
  const filtered = [{ ...CHECK, targetFilter: 'k <= ${LAST}' }];
  const parameters = { LAST: { type: 'text', default: 'A' }, UNUSED: { type: 'date' } };

  test('which new files, Accept and a copy start from, until its default is changed', async () => {
    const { call, month, accept, id } = await workspace(filtered, { parameters });
    await call('saveValues', { id, values: { LAST: 'C' } });
    expect((await month(keys('ABCD'))).parameters).toEqual({ LAST: 'C' });
    expect((await accept(1)).parameters).toEqual({ LAST: 'C' });
    const [{ dtp }] = (await call('overview')).dtps;
    expect((await call('run', { dtp: await call('addDtp', { dtp, copyOf: id }) })).parameters).toEqual({ LAST: 'C' });
    await call('saveDtp', { id, dtp: { ...dtp, parameters: { LAST: { type: 'text', default: 'D' } } } });
    expect((await call('run', { dtp: id })).parameters).toEqual({ LAST: 'D' });
  });

  test('but a DTP file takes its default', async () => {
    const { call, month, id } = await workspace(filtered, { parameters });
    await call('saveValues', { id, values: { LAST: 'C' } });
    await month(keys('AB'));
    expect((await call('run', { dtp: { name: 'Close', parameters, operations: filtered } })).parameters).toEqual({
      LAST: 'A',
    });
  });
});

describe('a result knows its inputs', () => {
  test('a run says when they have changed, and its reports when it was undone', async () => {
    const { call, month, load, download } = await workspace();
    await month(keys('AB'));
    const outdated = async () => (await call('overview')).runs[0].outdated;
    expect(await outdated()).toEqual([]);
    await call('loadFiles', { loads: [await load('S', keys('AB'))] });
    expect(await outdated()).toEqual([expect.stringContaining('S has other files now')]);
    await call('undo', {});
    expect(await outdated()).toEqual([]);
    await call('undo', { run: 1 });
    for (const format of ['csv', 'html', 'json'])
      expect(String(await download('report', { audit: 1, format }))).toContain('undone');
  });

  test('downloaded results have every difference that Find all found', async () => {
    const { call, add, download } = await workspace();
    await add('Many', `k,v\n${Array.from({ length: 450 }, (_, n) => `K${n},1.00\n`).join('')}`);
    const settings = { expect: 'contains', first: { dataset: 'S' }, second: { dataset: 'Many' } };
    const outcomes = [await call('runTest', { test: { id: 't', suite: '', name: 'All', settings }, findAll: true })];
    for (const format of ['json', 'junit'])
      expect(String(await download('testResults', { outcomes, format }))).toContain('k = K449');
    const { Sheets } = XLSX.read(await download('testResults', { outcomes, format: 'xlsx' }));
    expect(XLSX.utils.sheet_to_json(Sheets['Test 1 Many'])).toHaveLength(450);
  });
});

describe('smaller things', () => {
  test('a long name keeps its run’s number', async () => {
    const { call, month } = await workspace([CHECK], { name: 'Long name '.repeat(12) });
    await month(keys('AB'));
    expect((await call('report', { audit: 1, format: 'csv' })).name).toMatch(/^Long name .{30,}, run 1\.csv$/);
  });

  test('steps that delete rows say so', async () => {
    const steps = [
      { operation: 'delete-multiple-keys', target: 'T' },
      { ...CHECK, operation: 'delete-missing-keys' },
    ];
    expect((await (await workspace(steps)).month(keys('AABB'))).verdict).toBe(
      'All 2 operations ran, and deleted 3 rows.',
    );
  });

  test.each([
    ['.05', 0],
    ['0,05', 0],
    ['0,03', 1],
  ])('the tolerance %s leaves %i changed row, counted once', async (tolerance, count) => {
    const sides = { first: { dataset: 'S' }, second: { dataset: 'T' } };
    const { month, call } = await workspace([
      { operation: 'expectation', expect: 'contains', ...sides, key: ['k'], tolerance },
    ]);
    await month('k,v\nA,1.04\n');
    expect((await call('overview')).runs).toMatchObject([{ status: count ? 'warning' : 'success', anomalies: count }]);
  });

  test('a CASE without its END is called that', async () => {
    const { month } = await workspace([
      { operation: 'filter-rows', target: 'T', formula: "(case when k = 'A' then 1 else 0) = 1" },
    ]);
    expect((await month(keys('A'))).verdict).toContain('Each CASE needs an END');
  });
});
