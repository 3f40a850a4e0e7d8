import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SEED } from '../../../../test/reference';
import { csv, fresh } from '../../../../test/support';
import { LOG } from '../../steps/log-name';

const pair = (target, source = target) => ({ target, source });
const resolve = (...references) => ({ operation: 'resolve-missing-references', target: 'Orders', references });
const products = { source: 'Products', match: [pair('Product', 'Name')] };
const load = { operation: 'load-records', target: 'Products', source: 'Late', match: [pair('Name')] };
const [nightly, late] = [{ name: 'Nightly' }, { name: 'Late' }];
const STORY = {
  Orders: 'Order,Product\n1,Hammer\n2,SuperGlue\n3,SuperGlue\n4,\n',
  Products: 'Name,Price\nHammer,14.90\nSaw,20.00\n',
};

/** A workspace after the first run of the story. */
async function story() {
  const tieout = fresh();
  const first = await tieout.run(STORY, resolve(products), nightly);
  const records = async () => (await tieout.page({ table: { dataset: 'Products' } })).rows.map((row) => row.slice(1));
  const replace = async (dataset, content) =>
    tieout.call('loadFiles', { loads: [{ dataset, uploads: await tieout.uploads(content) }] });
  return { ...tieout, first, records, replace };
}

test('“contains” counts a placeholder or a retired record as absent', async () => {
  const { run, replace } = await story();
  await replace('Products', 'Name,Price\nHammer,14.90\n');
  const wanted = 'Name,Price,Products_SK\nHammer,14.90,1\nSaw,20.00,2\nSuperGlue,,3\n';
  const sides = { first: { dataset: 'Products' }, second: { dataset: 'Wanted' } };
  const contains = { operation: 'expectation', expect: 'contains', ...sides, findAll: true };
  expect((await run({ Wanted: wanted }, contains, { name: 'Test' })).counts.missingRows).toBe(2);
});

test('a late file changes only its own records, and restoring an old version says which keys would go', async () => {
  const { call, uploads } = await story();
  const late = await uploads({ name: 'late.csv', content: 'Name,Price\nNail,0.10\n' });
  await call('loadFiles', { loads: [{ dataset: 'Products', uploads: late, join: { replaces: [] } }] });
  const { versions } = (await call('overview')).datasets.find(({ name }) => name === 'Products');
  expect(versions.at(-1).files.at(-1).notes[0]).toContain('0 records updated, 1 added');
  const request = { dataset: 'Products', version: 2 };
  expect((await call('losses', { method: 'restoreVersion', request })).dependents).toEqual([
    'Products would lose 1 record. Any that comes back gets a new surrogate key.',
  ]);
});

test('an early fact gets a placeholder, a key and a log row, once', async () => {
  const { first, run, dataset, records, page, call } = await story();
  expect(first).toMatchObject({
    status: 'warning',
    counts: { placeholdersAdded: 1, logRowsAdded: 1, missingRows: 2, emptyKeyRows: 1 },
  });
  expect(await records()).toEqual([
    [null, 'Hammer', '14.90', '1'],
    [null, 'Saw', '20.00', '2'],
    ['placeholder', 'SuperGlue', null, '3'],
  ]);
  expect((await dataset('Orders')).map((row) => row[2])).toEqual(['1', '3', '3', null]);
  const log = await page({ table: { dataset: LOG } });
  expect([log.fields.length, log.fields.slice(0, 4), log.fields.at(-1)]).toEqual([
    23,
    ['RUNNO', 'RELATIONNR', 'NO_RELATIONS', 'KEYVALUE1'],
    'KEYVALUE20',
  ]);
  expect((await dataset(LOG)).map((row) => row.slice(0, 5))).toEqual([['1', '1', '2', 'SuperGlue', null]]);

  const second = await run({}, resolve(products), nightly);
  expect(second).toMatchObject({ status: 'warning', counts: { placeholdersAdded: 0, logRowsAdded: 0 } });
  expect(second.audit.results.map((result) => result.dataset)).toEqual(['Orders']);
  expect(await call('relations')).toMatchObject([{ number: 1, open: 1, waiting: 2, since: 1 }]);
});

test('a late record fills its placeholder, in the receiving format, and can be exported alone', async () => {
  const { run, records, download, page } = await story();
  const loaded = await run(
    { Late: 'Name;Price;Colour\nSuperGlue;1.003,50;clear\nHammer;;\nSaw;20,00;\nFile;2,00;\n' },
    load,
    late,
  );
  expect(loaded.counts).toMatchObject({ filledRecords: 1, updatedRecords: 0, addedRecords: 1, unchangedRecords: 2 });
  expect(loaded.text).toContain('has no “Colour”');
  expect((await records())[0]).toEqual([null, 'Hammer', '14.90', '1']);
  expect(String(await download('exportChanges', { dataset: 'Products', run: 2 }))).toBe(
    'Name,Price,Products_SK,Record\nSuperGlue,1003.50,3,updated\nFile,2.00,4,added\n',
  );
  expect((await page({ relation: 1 })).rows).toEqual([['filled', 2, 1, 2, 'SuperGlue']]);
  expect((await run({}, { ...resolve(products), skipEmptyKeys: true }, nightly)).status).toBe('success');
});

test('the sheet of open keys changes nothing until it is filled in', async () => {
  const { run, download, records } = await story();
  await run(
    { Late: { name: 'open.xlsx', content: await download('exportOpenKeys', { dataset: 'Products' }) } },
    load,
    late,
  );
  expect((await records())[2][0]).toBe('placeholder');
});

test('a new file is a full load, and Check Missing Keys matches no placeholder or retired record', async () => {
  const { run, replace, records, download } = await story();
  await replace('Products', 'Price,Name,Stock\n21.00,Saw,5\n1.00,Nail,9\n');
  expect(await records()).toEqual([
    ['retired', 'Hammer', '14.90', '1', null],
    [null, 'Saw', '21.00', '2', '5'],
    ['placeholder', 'SuperGlue', null, '3', null],
    [null, 'Nail', '1.00', '4', '9'],
  ]);
  expect((await run({}, resolve(products), nightly)).counts).toMatchObject({ retiredRows: 1, placeholdersAdded: 0 });
  expect(String(await download('exportChanges', { dataset: 'Products', run: 2 })).match(/^\w+/gm)).toEqual([
    'Name',
    'Hammer',
    'Saw',
    'Nail',
  ]);
  expect(
    (await run({}, { operation: 'check-missing-keys', target: 'Orders', ...products }, { name: 'Check' })).counts
      .missingRows,
  ).toBe(4);
  await replace('Products', 'Name\nHammer\n');
  expect((await records())[0]).toEqual([null, 'Hammer', '14.90', '1', null]);
});

test('placeholders change neither a key field’s type nor which facts match', async () => {
  const { run, dataset, call, load: files } = fresh();
  const month = async (...keys) => {
    await run({ Orders: csv([['n', 'Product'], ...keys.map((key) => ['x', key])]) }, resolve(products), nightly);
    return (await dataset('Orders')).map((row) => row[2]);
  };
  await call('loadFiles', { loads: [await files('Products', 'Name,Price\n1,a\n2,b\n')] });
  expect(await month('1.0', '2.0')).toEqual(['1', '2']);
  expect(await month('tbc', 'n/k', '?', '1.0')).toEqual(['3', '4', '5', '1']);
  expect(await month('1.0', '2.0')).toEqual(['1', '2']);
  expect((await call('describeFields', { dataset: 'Products' }))[0].type).toBe('number');
  await call('loadFiles', { loads: [await files('Products', 'Name,Price\n1.00,c\n2.00,d\n')] });
  expect((await dataset('Products')).slice(0, 2).map((row) => row.slice(1))).toEqual([
    ['c', '1'],
    ['d', '2'],
  ]);
});

test('every download says each record’s state, and can be loaded again', async () => {
  const { run, replace, download, page } = await story();
  await replace('Products', 'Name,Price\nSaw,21.00\nNail,1.00\n');
  await replace('Products', 'Name,Price\nSaw,21.00\nNail,2.00\n');
  await run({}, resolve(products), nightly);
  const states = (bytes) =>
    String(bytes)
      .trim()
      .split('\n')
      .map((line) => line.replace(/,.*,/, ' '));
  expect(states(await download('exportChanges', { dataset: 'Products', run: 2 }))).toEqual([
    'Name Record',
    'Hammer retired',
    'Saw updated',
    'Nail added',
  ]);
  const all = await download('exportTable', { table: { dataset: 'Products' }, title: 'Products' });
  expect(states(all)).toContain('SuperGlue placeholder');
  await replace('Products', all);
  expect((await page({ table: { dataset: 'Products' } })).fields).toEqual(['Name', 'Price', 'Products_SK']);
});

test('reading the file again spares what was filled by hand, and a new file says what it will retire', async () => {
  const { run, call, records, load: files, page } = await story();
  await run({ Late: 'Name,Price\nSuperGlue,3.50\n' }, load, late);
  await call('setReading', { dataset: 'Products', reading: { types: [{ field: 'Price', as: 'number-point' }] } });
  expect((await records()).map(([mark]) => mark)).toEqual([null, null, null]);
  const loads = [await files('Products', 'Name,Price\nSaw,20.00\n')];
  expect(await call('checkArrivals', { loads })).toMatchObject([{ retires: 2 }]);
  await call('loadFiles', { loads });
  const { counts } = await run({}, resolve(products), nightly);
  expect(await call('relations')).toMatchObject([
    { open: 0, retired: 2, waiting: counts.retiredRows, withEmptyKey: counts.emptyKeyRows },
  ]);
  expect((await page({ relation: 1 })).rows.map((row) => [row[0], row.at(-1)])).toEqual([
    ['retired', 'SuperGlue'],
    ['retired', 'Hammer'],
  ]);
});

test('a wrong product file can be taken back', async () => {
  const { run, call, records } = await story();
  const before = await records();
  await run({ Products: 'Name,Price\nWrong,1.00\n' }, resolve(products), nightly);
  await call('undo', { run: 2 });
  expect(await records()).toEqual(before);
});

test('a sheet of open keys fills only those, and the rest is reported', async () => {
  const { run, dataset } = fresh();
  await run(
    { Orders: 'Product\n0900\n0901\n', Products: 'Name,Price,Colour\n0100,1.00,red\n' },
    resolve(products),
    nightly,
  );
  const back = (Late) => run({ Late: `Name,Price,Colour\n${Late}` }, { ...load, openKeysOnly: true }, late);
  expect((await back('0901,2.00,blue\n')).status).toBe('success');
  expect(await back('900,3.00,\n0901,2.00,\n')).toMatchObject({ status: 'warning', foundLines: [2, 3] });
  expect(await dataset('Products')).toEqual([
    ['0100', '1.00', 'red', '1'],
    ['0900', null, null, '2'],
    ['0901', '2.00', 'blue', '3'],
  ]);
});

test('a key is not reused after an undo', async () => {
  const { call, run, records } = await story();
  await call('undo', { run: 1 });
  await run({ ...STORY, Orders: 'Order,Product\n1,Tape\n' }, resolve(products), nightly);
  expect((await records()).map((row) => row[3])).toEqual(['4', '5', '6']);
});

test('the same rows get the same keys again after an undo', async () => {
  const { call, uploads, dataset } = fresh();
  for (const [name, content] of Object.entries(STORY))
    await call('addDataset', { name, uploads: await uploads(content) });
  const dtp = { ...nightly, operations: [resolve(products)] };
  await call('run', { dtp });
  await call('undo', { run: 1 });
  await call('run', { dtp });
  expect((await dataset('Products')).map((row) => row[2])).toEqual(['1', '2', '4']);
});

test('two references to one source share its placeholders, and each is logged', async () => {
  const { run, page, dataset } = fresh();
  const airport = (field) => ({ source: 'Airports', match: [pair(field, 'code')] });
  await run(
    { Orders: 'from,to\nA,X\nX,Y\n', Airports: 'code,name\nA,a\n' },
    resolve(airport('from'), airport('to')),
    nightly,
  );
  expect(await page({ table: { dataset: 'Orders' } })).toMatchObject({
    fields: ['from', 'to', 'from_SK', 'to_SK'],
    rows: [
      [2, 'A', 'X', '1', '2'],
      [3, 'X', 'Y', '2', '3'],
    ],
  });
  expect((await dataset(LOG)).map((row) => row.slice(1, 4).join())).toEqual(['1,1,X', '2,1,X', '2,1,Y']);
});

test('a dataset may refer to itself, after some of its rows were deleted', async () => {
  const { run, dataset } = fresh();
  const operations = [
    { operation: 'delete-multiple-keys', target: 'Orders', keys: ['id'] },
    { ...resolve({ source: 'Orders', match: [pair('parent', 'id')] }), skipEmptyKeys: true },
  ];
  const expected = [
    ['a', null, '1', null],
    ['b', 'a', '2', '1'],
    ['c', 'z', '3', '4'],
    ['z', null, '4', null],
  ];
  for (const files of [{ Orders: 'id,parent\na,\na,\nb,a\nc,z\n' }, {}]) {
    expect((await run(files, operations, nightly)).counts.missingRows).toBe(1);
    expect(await dataset('Orders')).toEqual(expected);
  }
});

test('an existing field may be the surrogate key, and comparison options find the placeholder later', async () => {
  const { run, dataset } = fresh();
  const reference = {
    source: 'Products',
    surrogateKey: 'Id',
    as: 'Key',
    match: [{ ...pair('Product', 'Name'), ignore: ['leading-zeros'] }],
  };
  await run({ Orders: 'Product\n0071\n071\n005\n', Products: 'Id,Name,Price\n40,5,1\n' }, resolve(reference), nightly);
  await run({ Late: 'Id,Name,Price\n7,71,2\n90,8,3\n41,9,4\n' }, load, late);
  expect(await dataset('Products')).toEqual([
    ['40', '5', '1'],
    ['41', '71', '2'],
    ['90', '8', '3'],
    ['91', '9', '4'],
  ]);
  expect((await dataset('Orders')).map((row) => row[1])).toEqual(['41', '41', '40']);
});

test('a business key may have 20 fields, and placeholders take the source’s formats', async () => {
  const { run, dataset } = fresh();
  const names = Array.from({ length: 20 }, (_, n) => `f${n}`);
  const table = (day) => csv([names, names.map((_, n) => (n < 19 ? `v${n}` : day))]);
  await run(
    { Orders: table('2026-01-31'), Products: table('25.01.2026') },
    resolve({ source: 'Products', match: names.map((name) => pair(name)) }),
    nightly,
  );
  expect((await dataset(LOG))[0].slice(-2)).toEqual(['v18', '31.01.2026']);
});

describe('bad input is a clear error that changes nothing', () => {
  test.each([
    [{}, resolve({ source: 'Products', match: Array(21).fill(pair('Product', 'Name')) }), '1 to 20 fields'],
    [
      { Other: 'Name\nA\nB\nA\n' },
      resolve({ ...products, source: 'Other' }),
      'Other repeats 1 business key: “A” (line 2). Put Delete Multiple Keys',
    ],
    [{}, resolve({ source: 'Products', match: [pair('Order', 'Price')] }), 'business key of Products is “Name”'],
    [{}, resolve({ ...products, as: 'Order' }), 'already has a field “Order”'],
    [{ Late: 'Name,Price\nA,1\nA,2\n' }, load, 'Late repeats 1 business key'],
    [{ Late: 'Name,Price\nA,1\n,2\n' }, load, 'empty business key (line 3)'],
    [{}, { operation: 'filter-rows', target: 'Products', formula: 'Price > 0' }, 'would lose records'],
    [
      {},
      { operation: 'calculate-field', target: 'Products', field: 'Price', formula: 'Price * 2' },
      'would change again on every run',
    ],
    [
      { Other: 'Name\na\n' },
      [
        { operation: 'calculate-field', target: 'Other', field: 'Name', formula: 'upper(Name)' },
        resolve({ ...products, source: 'Other' }),
      ],
      'would change again',
    ],
    [{}, { operation: 'filter-rows', target: LOG, formula: 'false' }, 'Only Resolve Missing References writes to it'],
    [{}, { operation: 'combine-datasets', target: 'Products', sources: [{ source: 'Orders' }] }, 'owns surrogate keys'],
  ])('%#', async (files, operation, message) => {
    const { run, call } = await story();
    const before = (await call('overview')).datasets;
    expect(await run(files, operation, late)).toMatchObject({
      status: 'error',
      text: expect.stringContaining(message),
    });
    expect((await call('overview')).datasets).toEqual(before);
  });

  test('in a new file too', async () => {
    const { replace } = await story();
    await expect(replace('Products', 'Name\nA\nA\n')).rejects.toThrow('repeats 1 business key');
    await expect(replace(LOG, 'a\n1\n')).rejects.toThrow('Only Resolve Missing References');
  });
});

test('any order of arrival ends with the same joined result, no key changes, and a second run changes nothing', () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd', 'e');
  const events = fc
    .tuple(fc.array(fc.array(key, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 }), fc.uniqueArray(key))
    .map(([facts, records]) => [...facts.map((keys) => ({ facts: keys })), ...records.map((record) => ({ record }))])
    .chain((all) => fc.shuffledSubarray(all, { minLength: all.length }));
  return fc.assert(
    fc.asyncProperty(events, async (arrivals) => {
      const { run, dataset, call, uploads } = fresh();
      await call('addDataset', { name: 'Products', uploads: await uploads('Name,Price\n') });
      const [facts, known, keys] = [[], new Set(), new Map()];
      const resolveAll = () =>
        run(
          { Orders: csv([['Order', 'Product'], ...facts.map((name, n) => [`o${n}`, name])]) },
          resolve(products),
          nightly,
        );
      for (const arrival of arrivals) {
        facts.push(...(arrival.facts ?? []));
        known.add(arrival.record);
        await (arrival.facts
          ? resolveAll()
          : run({ Late: `Name,Price\n${arrival.record},of ${arrival.record}\n` }, load, late));
        for (const [name, , surrogate] of (await dataset('Products')).filter((row) => row[2])) {
          expect(keys.get(name) ?? surrogate).toBe(surrogate);
          keys.set(name, surrogate);
        }
      }
      const everything = () => Promise.all(['Orders', 'Products', LOG].map(dataset));
      const [orders, records, log] = await everything();
      expect(
        orders.map(([, , surrogate]) =>
          records.filter((record) => record[2] === surrogate).map((record) => record.slice(0, 2)),
        ),
      ).toEqual(facts.map((name) => [[name, known.has(name) ? `of ${name}` : null]]));
      expect((await resolveAll()).status).toBe(facts.every((name) => known.has(name)) ? 'success' : 'warning');
      expect(await everything()).toEqual([orders, records, log]);
    }),
    { seed: SEED, numRuns: 15 },
  );
});
