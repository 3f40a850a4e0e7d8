import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fresh } from '../../../test/support';
import { dtpFromYaml, dtpToYaml } from './dtp-file';

const ORDERS = 'id,customer,day\n1,A,2026-01-10\n2,B,2026-02-10\n3,C,2026-03-10\n';
const match = [{ target: 'customer', source: 'customer' }];
const keepKnown = { operation: 'delete-missing-keys', target: 'Orders', source: 'Customers', match };
const check = { operation: 'check-missing-keys', target: 'Orders', source: 'Customers', match };
const untilCutoff = { operation: 'filter-rows', target: 'Orders', formula: 'day <= ${CUTOFF}' };
const close = { name: 'Close', parameters: { CUTOFF: { type: 'date', default: '2026-01-31' } } };
const ids = (rows) => rows.map(([id]) => id).join('');

describe('a DTP never eats its own output', () => {
  test('another parameter brings rows back', async () => {
    const { run, dataset } = fresh();
    expect(ids((await run({ Orders: ORDERS }, untilCutoff, close)).kept)).toBe('1');
    await run({}, untilCutoff, { ...close, values: { CUTOFF: '2026-12-31' } });
    expect(ids(await dataset('Orders'))).toBe('123');
  });

  test('a mended source brings rows back', async () => {
    const { run } = fresh();
    expect(ids((await run({ Orders: ORDERS, Customers: 'customer\nA\n' }, keepKnown, close)).kept)).toBe('1');
    expect(ids((await run({ Customers: 'customer\nA\nC\n' }, keepKnown, close)).kept)).toBe('13');
  });

  test('a disabled operation gives its rows back', async () => {
    const { run, dataset } = fresh();
    await run({ Orders: ORDERS, Customers: 'customer\nA\n' }, [untilCutoff, check], close);
    await run({}, [{ ...untilCutoff, disabled: true }, check], close);
    expect(ids(await dataset('Orders'))).toBe('123');
  });

  test('another DTP builds on it', async () => {
    const { run } = fresh();
    await run({ Orders: ORDERS, Customers: 'customer\nB\n' }, untilCutoff, close);
    expect((await run({}, check, { name: 'Other' })).counts).toMatchObject({ rowsIn: 1 });
  });
});

describe('a run is all or nothing', () => {
  test.each([
    ['an error', { ...check, match: [] }, 'error'],
    ['a warning that stops it', { ...check, stopOnWarning: true }, 'warning'],
  ])('after %s, not even its files are loaded', async (_, last, status) => {
    const { run, call } = fresh();
    const { audit } = await run({ Orders: ORDERS, Customers: 'customer\nZ\n' }, [untilCutoff, last, keepKnown], close);
    expect([audit.status, ...audit.operations.map((step) => step.status)]).toEqual([
      status,
      'success',
      status,
      'skipped',
    ]);
    expect(await call('overview')).toMatchObject({ datasets: [], runs: [{ number: 1, status }] });
  });

  test('a preview leaves nothing', async () => {
    const { run, call } = fresh();
    await run({ Orders: ORDERS, Customers: 'customer\nA\n' }, check, close);
    const before = await call('overview');
    const { audit } = await call('preview', { id: 'new', dtp: { name: 'Try', operations: [keepKnown] } });
    expect(audit.operations[0].counts.rowsOut).toBe(1);
    expect(await call('overview')).toEqual(before);
  });

  test('only the latest change can be undone', async () => {
    const { run, call, dataset } = fresh();
    await run({ Orders: ORDERS }, untilCutoff, close);
    await run({}, untilCutoff, { ...close, values: { CUTOFF: '2026-02-28' } });
    await expect(call('undo', { run: 1 })).rejects.toThrow('Orders has a newer version');
    await call('undo', { run: 2 });
    expect(ids(await dataset('Orders'))).toBe('1');
    expect((await run({}, untilCutoff, close)).audit.run).toBe(3);
  });

  test('clean-up keeps what a rerun starts from, and what reports show', async () => {
    const { run, call, page } = fresh();
    await run({ Orders: ORDERS, Customers: 'customer\nA\n' }, keepKnown, close);
    await run({ Orders: ORDERS.replace('3,C', '4,D') }, keepKnown, close);
    await call('cleanUp', { keepRuns: 5 });
    const { datasets, history } = await call('overview');
    expect([datasets[0].versions.map(({ number }) => number), history]).toEqual([[1, 3, 4], []]);
    expect((await page({ findings: { audit: 1, operation: 0, set: 0 }, show: 'rows' })).rows[1].at(-2)).toBe('C');
    expect(ids((await run({}, keepKnown, close)).found)).toBe('24');
  });
});

describe('a DTP remembers', () => {
  test('the order of fields', async () => {
    const { run } = fresh();
    const dedupe = { operation: 'delete-multiple-keys', target: 'T', keys: ['k'] };
    expect((await run({ T: 'k,a,b\nx,1,2\nx,2,1\n' }, dedupe, close)).foundLines).toEqual([3]);
    expect((await run({ T: 'B ,A,K\n2,1,x\n1,2,x\n' }, dedupe, close)).foundLines).toEqual([3]);
  });

  test('how a pair compares, until the user sets the field’s type', async () => {
    const { run, call } = fresh();
    await run({ Orders: 'customer\n7.0\n', Customers: 'customer\n7\n' }, check, close);
    expect((await run({ Orders: 'customer\n7.0\n007\n' }, check, close)).found).toEqual([['007']]);
    await call('setReading', { dataset: 'Customers', reading: { types: [{ field: 'customer', as: 'text' }] } });
    expect((await call('overview')).dtps[0].dtp.operations[0].match).toEqual(match);
  });

  test('a dataset’s new name', async () => {
    const { run, call } = fresh();
    await run({ Orders: ORDERS, Customers: 'customer\nA\n' }, check, close);
    await call('renameDataset', { dataset: 'Customers', name: 'customer' });
    expect((await call('run', { dtp: (await call('overview')).dtps[0].id })).verdict).toContain(
      'missing from customer ',
    );
  });
});

test('next month’s files are placed, and what changed is pointed out', async () => {
  const { run, call, uploads } = fresh();
  const ledger = (name, content = 'customer,amount\nA,1\n') => ({ name, content });
  await run(
    {
      Orders: [ledger('DE01-2026-11.csv'), ledger('DE02-2026-11.csv'), ledger('FR01-2026-11.csv')],
      Customers: 'customer,name,city\nA,x,y\n',
    },
    check,
    close,
  );
  const [{ id }] = (await call('overview')).dtps;
  const files = await uploads([
    ledger('DE02-2026-12.csv', 'amount;customer\n2;B\n'),
    ledger('FR01-2026-12.csv'),
    ledger('x.csv', 'city,name,customer id\ny,x,A\n'),
    ledger('notes.csv', 'p,q\n1,2\n'),
  ]);
  expect(await call('guessDatasets', { id, uploads: files })).toEqual([['Orders'], ['Orders'], ['Customers'], []]);
  const loads = [
    { dataset: 'Orders', uploads: files.slice(0, 2) },
    { dataset: 'Customers', uploads: [files[2]] },
  ];
  expect(await call('checkArrivals', { id, loads })).toMatchObject([
    { absentFiles: ['DE01-2026-11.csv'], unchangedFiles: ['FR01-2026-12.csv'], reordered: true, vanished: [] },
    { vanished: [{ field: 'customer', used: true, likely: 'customer id' }] },
  ]);
  expect((await call('checkArrivals', { id, loads: [] })).map(({ replaced }) => replaced)).toEqual([false, false]);
});

describe('stored formats', () => {
  const fixture = (name) => readFileSync(`test/fixtures/format-1/${name}`);

  test('a format 1 DTP file opens, and is written back the same', () => {
    const text = fixture('dtp.yaml').toString();
    expect(dtpToYaml(dtpFromYaml('dtp.yaml', text))).toBe(text);
  });

  test('a format 1 workspace opens whole, and runs again to the same result', async () => {
    const { call, uploads, download, dataset } = fresh();
    await call('importWorkspace', (await uploads(fixture('workspace.zip')))[0]);
    const { dtps, runs } = await call('overview');
    expect((await download('report', { audit: runs.at(-1).number, format: 'csv' })).toString()).toContain(
      'ledger.csv;7;',
    );
    const before = await dataset('Ledger');
    expect(before[0].slice(0, 4)).toEqual(['1', '4000', '1.200,50', '02.11.2026']);
    expect((await call('run', { dtp: dtps[0].id })).verdict).toBe(runs.at(-1).verdict);
    expect(await dataset('Ledger')).toEqual(before);
  });

  test('text that looks like a number or a flag stays text', () => {
    const { operations, parameters } = dtpFromYaml(
      'd',
      'format: 1\nname: 2026\nparameters: { N: { type: number, default: 1.10 } }\noperations:\n  - { operation: delete-multiple-keys, target: T, keys: [007, true, null], disabled: true }',
    );
    expect([operations[0], parameters.N.default]).toMatchObject([
      { keys: ['007', 'true', 'null'], disabled: true },
      '1.10',
    ]);
  });

  test.each([
    ['format: 2\nanything: new', 'newer release'],
    ['name: x', 'format: 1'],
    ['format: 1\nname: x\noperations: [', 'line 3: this is not valid YAML'],
    [
      'format: 1\nname: x\noperations:\n  - operation: filter-rows\n    target: T\n    formula: x\n    formla: y',
      'line 7: “formla” is not a setting here',
    ],
    ['format: 1\nname: x\noperations:\n  - operation: filter-rows\n    target: T', 'line 4: “formula” is missing'],
    ['format: 1\nname: x\noperations:\n  - operation: sort', 'line 4: “operation”'],
  ])('%j is refused with the cause', (text, message) => {
    expect(() => dtpFromYaml('d.yaml', text)).toThrow(message);
  });

  test('a damaged archive changes nothing', async () => {
    const { run, call, uploads } = fresh();
    await run({ Orders: ORDERS }, untilCutoff, close);
    const before = await call('overview');
    const damaged = Buffer.from(fixture('workspace.zip'));
    damaged[damaged.length >> 1] ^= 0xff;
    for (const content of [damaged, 'a,b\n'])
      await expect(call('importWorkspace', (await uploads(content))[0])).rejects.toThrow('damaged');
    expect(await call('overview')).toEqual(before);
  });
});
