import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED } from '../../../test/reference';
import { csv, fresh, tieout } from '../../../test/support';
import { select } from '../base/engine';
import { DUCKDB } from '../sql/dialect';
import { literal } from '../sql/quoting';
import { FOLDS } from '../values/folds';

const { missing, dedupe, run, call, session } = tieout();
const keys = (cells) => csv([['k', 'n'], ...cells.map((cell, n) => [cell, `row ${n}`])]);
const findings = ({ findings: { rows } }) => rows.map(([label]) => label);

test('a wholly blank key is no key', async () => {
  const result = await dedupe('a,b,v\n , ,10\n , ,20\n , ,30\nX, ,1\nX, ,2\n\u00a0,\u200b,3\n', ['a', 'b']);
  expect(result).toMatchObject({ foundLines: [6], text: expect.stringContaining('4 rows have an empty key') });
});

test('Check Missing Keys counts, labels and skips a blank part as it does an empty one', async () => {
  const [target, source] = ['a,b\nX, \nX,\nX,Y\n', 'a,b\nX, \nX,Y\n'];
  const result = await missing(target, source, ['a', 'b']);
  expect([findings(result), result.counts.missingKeys]).toEqual([['empty key', 'empty key'], 1]);
  expect((await missing(target, source, ['a', 'b'], { skipEmptyKeys: true })).counts.rowsChecked).toBe(1);
});

test('a row with a key and no date is reported as such, and not skipped', async () => {
  const settings = { validBetween: [{ date: 'd', from: 'from' }], skipEmptyKeys: true };
  const result = await missing('k,d\nA,2026-01-15\nA,\n,2026-01-15\n', 'k,from\nA,2020-01-01\n', ['k'], settings);
  expect([findings(result), result.text]).toEqual([['no date'], expect.stringContaining('1 of them has no date')]);
});

test.each([
  ['accents', ['कमल', 'कमला', 'कोमल', 'カス', 'ガス', 'мой', 'мои'], 0],
  ['accents', ['Łódź कमला', 'Lodz कमला', 'Lodz कमल', 'Αθήνα', 'Αθηνα'], 2],
  ['inner-spaces', ['a b', 'a  b', 'a\u200b b', 'a\u00a0b', 'ab'], 3],
  ['punctuation', ['AB-12', 'AB 12', 'AB12', 'A.B.12', 'A.10', 'A10'], 4],
  ['punctuation', ['x', '1.5', '15', '1,5', '12-3', '1-23', '-15', '15%', '12/3'], 1],
])('ignoring %s in %j deletes %i', async (option, cells, deleted) => {
  expect((await dedupe(keys(cells), [{ field: 'k', ignore: [option] }])).counts.deletedRows).toBe(deleted);
});

test.each([
  ['Acme  Ltd', 'inner-spaces'],
  ['Acme\u200b Ltd', 'inner-spaces'],
  ['Acme, Ltd.', 'punctuation'],
])('%j is offered the option %s', async (cell, option) => {
  const { audit } = await missing(keys([cell]), keys(['Acme Ltd']), ['k']);
  const { offers } = await call('causes', { audit: audit.run, operation: 0, set: 0 });
  expect(offers.map(({ ignore, rows }) => [ignore, rows])).toEqual([[[[option]], 1]]);
});

test('each fold gives the same text in SQL and in TypeScript', async () => {
  const job = { signal: new AbortController().signal, report() {} };
  const unit = fc.constantFrom(..."aAé01 \t\n\u00a0\u200b-./,'’%(łØйёाガάª");
  const texts = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: SEED, numRuns: 600 });
  for (const [option, { sql, text }] of Object.entries(FOLDS)) {
    const query = `SELECT ${sql('t', DUCKDB)} FROM (VALUES ${texts.map((each, at) => `(${at}, ${literal(each)})`)}) v(n, t) ORDER BY n`;
    expect((await select(session.backend.workspace.services.engine, query, job)).flat(), option).toEqual(
      texts.map(text),
    );
  }
});

test('one amount in two spellings is asked about beside other Key Fields', async () => {
  const check = { operation: 'check-multiple-keys', target: 'T', keys: ['k', 'v'] };
  expect((await run({ T: 'k,v\nA,400.5\nA,400.50\n' }, check)).problem.message).toContain('one number or two codes');
  expect((await run({ T: 'k,v\nA,400.5\nB,400.50\n' }, check)).status).toBe('success');
});

test.each([
  [['acme', 'gone'], ['ACME', 'new'], ['case']],
  [['7.0', '8.0'], ['7', '9'], undefined],
  [['31.01.2026', '30.01.2026'], ['2026-01-31', '2026-02-01'], undefined],
])('of %j last month and %j now, the first is still open', async (before, now, ignore) => {
  const own = fresh();
  const S = keys([ignore ? 'x' : before[0].length > 3 ? '2020-01-01' : '1']);
  for (const cells of [before, now]) await own.missing(keys(cells), S, ['k'], { ignore }, { name: 'Close' });
  expect((await own.call('changes', { audit: 2, operation: 0, set: 0 })).keys).toEqual({
    new: 1,
    open: 1,
    fixed: 1,
    unchecked: 0,
  });
});

test('a clean verdict names its pairs, and counts the source keys that nothing used', async () => {
  const { messages } = await missing('a\nX\nX\n', 'b\nX\nY\nY\nZ\n', [{ target: 'a', source: 'b' }]);
  expect(messages).toEqual([
    'Nothing is missing: 2 rows of T checked against S. Matched on a = b.',
    '2 keys of S are used by no row of T. If those matter, check the other way.',
  ]);
});
