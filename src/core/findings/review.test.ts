import { readFileSync } from 'node:fs';
import * as XLSX from '@e965/xlsx';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { cli, csv, fresh, unpacked } from '../../../test/support';

const LEDGER = 'Unit,Account,Net amount\nA,1,10.10\nA,9,0.10\nB,9,0.20\nB,071,-5.00\nB,,1.00\na/b,7,100.00\nC,1,3.00\n';
const CHART = 'Account\n1\n';
const CHECK = {
  operation: 'check-missing-keys',
  target: 'T',
  source: 'S',
  match: [{ target: 'Account', source: 'Account' }],
  amount: 'Net amount',
};
const AS_OF = { parameters: { AS_OF: { type: 'date', default: '2026-01-31' } }, name: 'Close' };
const findings = (audit, set = 0) => ({ audit, operation: 0, set });

const sheetsOf = (bytes) => {
  const book = XLSX.read(bytes);
  return Object.fromEntries(
    book.SheetNames.map((name) => [name, XLSX.utils.sheet_to_json(book.Sheets[name], { header: 1 })]),
  );
};

describe('amounts', () => {
  test('are totalled in the verdict, and rank the keys', async () => {
    const { run, page } = fresh();
    const { text, amounts, audit } = await run({ T: LEDGER, S: CHART }, CHECK);
    expect(text).toContain('5 of 7 rows in T are missing from S (4 distinct keys), worth 96.30 of 109.40.');
    expect(amounts).toEqual({ checked: '109.40', missing: '96.30' });
    const { rows } = await page({ findings: findings(audit.run), show: 'amounts' });
    expect(rows.map((row) => [row[1], row.at(-1)])).toEqual([
      ['100.00', '7'],
      ['-5.00', '071'],
      ['1.00', null],
      ['0.30', '9'],
    ]);
  });

  test('add up exactly, whatever their size and spelling', async () => {
    const { dedupe } = fresh();
    const row = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.bigInt({ min: -(10n ** 24n), max: 10n ** 24n }));
    const spelled = (cents) =>
      `${cents < 0n ? '-' : ''}${String(cents < 0n ? -cents : cents)
        .padStart(3, '0')
        .replace(/\d\d$/, ',$&')}`;
    await fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 12 }), async (rows) => {
        const { amounts } = await dedupe(
          csv([['k', 'n', 'v'], ...rows.map(([k, v], n) => [k, String(n), spelled(v)])], ';'),
          ['k'],
          'n',
          { amount: 'v' },
        );
        const total = (some) => spelled(some.reduce((sum, [, v]) => sum + v, 0n)).replace(',', '.');
        expect(amounts).toEqual({
          checked: total(rows),
          deleted: total(rows.filter(([k], n) => rows.findIndex(([other]) => other === k) < n)),
        });
      }),
      { seed: 8, numRuns: 15 },
    );
  });

  test.each([
    ['k,v\nA,1.50\nB,tbc\nC,2.00\n', 'v', 'unsettled'],
    ['k;v\nA;1.200\nB;3.400\n', 'v', 'unsettled'],
    ['k,v\nA,1.50\n', 'v / 3', 'formula'],
    ['k,v\nA,1.50\n', 'k', 'formula'],
  ])('are never guessed or rounded: %j, %s', async (content, amount, code) => {
    expect((await fresh().missing(content, 'k\nZ\n', ['k'], { amount })).problem.code).toBe(code);
  });
});

describe('exceptions', () => {
  async function accepted() {
    const tieout = fresh();
    await tieout.run({ T: LEDGER, S: CHART }, CHECK, AS_OF);
    const accept = (more) =>
      tieout.call('accept', { findings: findings(1), reason: 'Known', name: 'Controller', ...more });
    await accept({ keys: [0], expires: '2026-02-15' });
    await accept({ keys: [1, 2] });
    const [{ id }] = (await tieout.call('overview')).dtps;
    const again = async (day, loads = []) => tieout.call('run', { dtp: id, parameters: { AS_OF: day }, loads });
    return { ...tieout, again };
  }

  test('are counted apart until their last day, then warn again', async () => {
    const { again, page, dataset } = await accepted();
    expect((await dataset('T exceptions')).map(([key, , , , expires]) => [key, expires])).toEqual([
      ['9', '2026-02-15'],
      ['071', null],
      [null, null],
    ]);
    const [step] = (await again('2026-02-15')).operations;
    expect(step.counts).toMatchObject({ missingRows: 1, acceptedRows: 4, expiredExceptions: 0 });
    expect(step.amounts).toEqual({ checked: '109.40', missing: '100.00', accepted: '-3.70' });
    expect((await page({ findings: findings(2, 1), show: 'rows' })).rows[0][0]).toBe(
      'accepted by Controller until 2026-02-15: Known (up to 0.30)',
    );
    const [later] = (await again('2026-02-16')).operations;
    expect(later.counts).toMatchObject({ missingRows: 3, acceptedRows: 2, expiredExceptions: 1 });
    expect(later.messages).toContain('As of 2026-02-16, 1 exception has expired: “9”.');
  });

  test.each([
    [
      'Account,Reason,Accepted by,Expiry\n9,Known,Controller,2020-01-01\n',
      {},
      'has dates in “Expiry”, but no field “Expires”',
    ],
    ['Unit,Account,Reason,Accepted by\nA,9,Known,Controller\n', {}, 'whatever “Unit” says'],
    ['Account,Reason,Accepted by,Ticket\n9,Known,Controller,T-1\n', {}, '2 rows'],
    [
      'Account,Reason,Accepted by,Expires\n9,Known,Controller,2020-01-01\n',
      { as_of: { type: 'date', default: '2020-01-02' } },
      'As of 2020-01-02',
    ],
    [
      'Account,Reason,Accepted by\n9,Known,Controller\n',
      { AS_OF: { type: 'text', default: '31.12.2026' } },
      'must be a date',
    ],
  ])('pass over no limit in silence: %j', async (E, parameters, words) => {
    const { text } = await fresh()
      .run({ T: LEDGER, S: CHART, E }, { ...CHECK, exceptions: 'E' }, { parameters })
      .catch((error) => ({ text: error.message }));
    expect(text).toContain(words);
  });

  test('cover their own key and no other, and are pointed out when unused', async () => {
    const { again, uploads, call, dataset } = await accepted();
    const next = async (rows) =>
      (await again('2026-01-31', [{ dataset: 'T', uploads: await uploads(`Unit,Account,Net amount\n${rows}`) }]))
        .operations[0];
    expect((await next('A,71,1.00\nA,09,1.00\n')).counts).toMatchObject({
      missingRows: 2,
      acceptedRows: 0,
      unusedExceptions: 3,
    });
    expect(await next('A,9,0.30\nA,1,1.00\n')).toMatchObject({
      status: 'success',
      counts: { acceptedRows: 1, unusedExceptions: 2 },
    });
    await call('withdraw', { dataset: 'T exceptions', rows: [0, 1, 2] });
    expect([await dataset('T exceptions'), (await next('A,9,1.00\n')).status]).toEqual([[], 'warning']);
  });

  test('come from any file with a reason and a name, for repeats and deletions too', async () => {
    const { run } = fresh();
    const E = 'Account;Reason;Accepted by;Expires\n9;Twice on purpose;Controller;31.12.2999\n';
    const repeats = { operation: 'check-multiple-keys', target: 'T', keys: ['Account'], exceptions: 'E' };
    expect((await run({ T: LEDGER, E }, repeats)).counts).toMatchObject({ repeatedRows: 2, acceptedRows: 2 });
    const { kept } = await run(
      { T: LEDGER, S: CHART, E },
      { ...CHECK, operation: 'delete-missing-keys', exceptions: 'E' },
    );
    expect(kept.map(([, account]) => account)).toEqual(['1', '9', '9', '1']);
    expect((await run({ T: LEDGER, E: E.replace('Controller', '') }, repeats)).text).toContain(
      'line 2 needs “Reason” and “Accepted by”',
    );
    expect((await run({ T: LEDGER, E: E.replace('31.12.2999', 'soon') }, repeats)).text).toContain(
      '“Expires” must hold dates',
    );
  });

  test('a signed run keeps its inputs, and its evidence gives its verdict after they expire', async () => {
    const { again, call, uploads, download } = await accepted();
    const { run, verdict } = await again('2026-02-01');
    await call('sign', { run, name: 'Reviewer', comment: 'Seen' });
    await again('2026-03-01', [{ dataset: 'T', uploads: await uploads('Unit,Account,Net amount\nA,1,1\n') }]);
    await call('renameDataset', { dataset: 'S', name: 'Chart' });
    await call('undo', { run: 3 });
    await call('cleanUp', { keepRuns: 0 });
    for (const [method, request] of [
      ['undo', { run: 1 }],
      ['deleteRuns', { runs: [run] }],
      ['deleteDataset', { dataset: 'Chart' }],
      ['sign', { run, name: 'Other' }],
    ])
      await expect(call(method, request)).rejects.toThrow(/signed|no longer be undone/);

    const path = unpacked(await download('evidence', { run }));
    expect(readFileSync(path('inputs/T/T.csv'), 'utf8')).toBe(LEDGER);
    expect(readFileSync(path('README.txt'), 'utf8')).toMatch(/Reviewer.*not a cryptographic signature/s);
    expect(cli(['run', path('dtp.yaml'), '--json']).json.verdict).toBe(verdict);
  });
});

test('evidence holds the state of datasets that no file gives', async () => {
  const { run, download } = fresh();
  const resolve = {
    operation: 'resolve-missing-references',
    target: 'T',
    references: [{ source: 'S', match: CHECK.match }],
  };
  await run({ T: LEDGER, S: CHART }, resolve, { name: 'Resolve' });
  const { audit } = await run({}, resolve, { name: 'Resolve' });
  const path = unpacked(await download('evidence', { run: audit.run }));
  expect(cli(['run', path('dtp.yaml'), '--workspace', path('workspace'), '--json']).json.verdict).toBe(audit.verdict);
});

test('a split report gives each value its own rows and counts, and no other’s', async () => {
  const { run, download, call } = fresh();
  const repeats = { operation: 'check-multiple-keys', target: 'T', keys: ['Account'] };
  const { audit } = await run({ T: `${LEDGER}c,5,1.00\n,5,2.00\n`, S: `${CHART}1\n` }, [
    CHECK,
    repeats,
    { ...repeats, target: 'S' },
  ]);
  const books = unzipSync(await download('splitReport', { audit: audit.run, field: 'unit' }));
  expect(Object.keys(books).sort()).toEqual([
    '(empty).xlsx',
    'A.xlsx',
    'B.xlsx',
    'C.xlsx',
    'Not split.xlsx',
    'Summary.xlsx',
    'a_b.xlsx',
    'c 2.xlsx',
  ]);
  const b = sheetsOf(books['B.xlsx']);
  expect(b['1 Anomalies'].slice(1).map((row) => row[2])).toEqual([4, 5, 6]);
  expect(b['1 Missing keys'].slice(1).map((row) => row.slice(0, 2))).toEqual([
    [1, -5],
    [1, 1],
    [1, 0.2],
  ]);
  expect(b['2 Anomalies'][1].slice(2, 5)).toEqual([4, undefined, 'B']);
  expect(JSON.stringify(b)).not.toMatch(/112\.40|99\.30|9 rows|a\/b/);
  expect(sheetsOf(books['Summary.xlsx']).Summary.slice(1, 3)).toEqual([
    ['A', 'A.xlsx', 1, 0.1, 2, 0],
    ['B', 'B.xlsx', 3, -3.8, 1, 0],
  ]);
  await expect(call('splitReport', { audit: audit.run, field: 'Region' })).rejects.toThrow('“Region”');
});
