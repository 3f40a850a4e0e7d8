import { describe, expect, test } from 'vitest';
import { csv, tieout } from '../../../../test/support';

const { call, page, missing, dedupe, download } = tieout();

const findingsOf = ({ audit }) => ({ audit: audit.run, operation: 0, set: 0 });
const file = (header, rows) => csv([[...header, 'n'], ...rows.map((row, n) => [...[row].flat(), String(n)])]);

/** Each anomaly's cause, then its nearest key if it has one. */
async function causesOf(result) {
  const { about, rows } = await page({ findings: findingsOf(result), show: 'rows', explained: true });
  return rows.map((row) =>
    row
      .slice(about.indexOf('Cause'), about.length)
      .filter((cell) => cell !== null)
      .join('>'),
  );
}

test('a padded key in a pair that compares as numbers has its cause, and the option mends it', async () => {
  const check = (ignore) =>
    missing('k\n04000\n5000\n', 'k\n4000\n5000\n', [{ target: 'k', source: 'k', compare: 'number', ignore }]);
  expect(await causesOf(await check())).toEqual(['leading-zeros>4000']);
  expect((await check(['leading-zeros'])).status).toBe('success');
});

test('the JSON report names near duplicates', async () => {
  const { audit } = await dedupe('k,n\nacme,1\nACME,2\n', ['k']);
  const { operations } = JSON.parse(String(await download('report', { audit: audit.run, format: 'json' })));
  expect(operations[0].nearDuplicates).toMatchObject([{ line: 3, likeLine: 2, cause: 'case', cells: { k: 'ACME' } }]);
});

describe('one key against a few', () => {
  test.each([
    ['empty-key', null, ['A']],
    ['empty-key', ' \u00a0', ['A']],
    ['spaces>K1', 'K1\u00a0', ['K1', 'k1']],
    ['spaces>Casa Verde', 'Casa  Verde', ['Casa Verde']],
    ['spaces>K1', 'K\u200b1', ['K1']],
    ['case>ÉCOLE', 'école', ['ÉCOLE', 'ecole']],
    ['leading-zeros>0071', '71', ['0071', '710']],
    ['accents>Łódź', 'Lodz', ['Łódź']],
    ['punctuation>AB-12', 'AB 12', ['AB-12']],
    ["punctuation>O'Brien", 'O’Brien', ["O'Brien"]],
    ['punctuation>4000.10', '400010', ['4000.10', 'x', 'y']],
    ['several>-7', '-007', ['7', '-7', 'x', 'y', 'z']],
    ['absent', '1/2', ['12', 'x', 'y']],
    ['absent', '5%', ['5', 'x', 'y']],
    ['format>7.10', '7.1', ['7.10', 'x', 'y']],
    ['format>1234.5', '1.234,50', ['1234.5', 'x', 'y']],
    ['format>71', '71.0', ['71', 'x', 'y']],
    ['format>2026-12-31', '31/12/2026', ['2026-12-31', 'x', 'y']],
    ['format>20261231', '31 Dec 2026', ['20261231']],
    ['excel-damage>4006381333931', '4.00638E+12', ['4006381333931', '5006381333931']],
    ['excel-damage', '4.00638E+12', ['4006381333931', '4006381333948']],
    ['excel-damage>4,00638E+12', '4006381333931', ['4,00638E+12', 'x']],
    ['excel-damage>1234567890123456789', '1234567890123450000', ['1234567890123456789']],
    ['excel-damage>SEPT2', '2-Sep', ['SEPT2', 'SEPT9']],
    ['excel-damage>10-12', '2026-10-12', ['10-12', '10-13']],
    ['encoding>Müller', 'MÃ¼ller', ['Müller']],
    ['encoding>Müller', 'M\ufffdller', ['Müller']],
    ['encoding>O’Neil', 'Oâ€™Neil', ['O’Neil']],
    ['several>00AB-1', ' ab1', ['00AB-1']],
    ['typo>Smartphone', 'Smartphnoe', ['Smartphone', 'Laptop']],
    ['typo>Brightside Ltd', 'brigtside ltd', ['Brightside Ltd']],
    ['absent', 'Mayer', ['Meyer', 'Maier']],
    ['absent', 'INV-10234', ['INV-10235']],
    ['absent', 'N725MQ', ['N725MO']],
    ['absent', 'Product A', ['Product B']],
    ['absent', 'Fund Europe III', ['Fund Europe II']],
    ['absent', 'Office rent Jan', ['Office rent Jun']],
    ['absent', 'Martin Hansen', ['Martin Hanson', 'Eva Hansen']],
    ['absent', '1.5', ['15', 'x', 'y']],
    ['absent', '12-3', ['1-23']],
    ['absent', '-71', ['71', 'x', 'y']],
    ['absent', '$5', ['€5']],
    ['absent', '-', ['?']],
    ['absent', '1234567', ['1234568', '12345670']],
  ])('%s for %j', async (expected, key, source) => {
    expect(await causesOf(await missing(file(['k'], [key]), file(['k'], source), ['k']))).toEqual([expected]);
  });
});

test('a composite key names its absent part, and a condition that fails', async () => {
  const source = file(
    ['a', 'b'],
    [
      ['DE', 'Rent'],
      ['FR', 'Payroll'],
      ['IT', 'Rent'],
    ],
  );
  const target = file(
    ['a', 'b'],
    [
      ['DE', 'Payroll'],
      ['DE', 'Travel'],
      ['US', 'Travel'],
      ['IT', 'Rent'],
      ['de', 'Rent '],
      ['FR', 'Payrol'],
      ['FR', null],
    ],
  );
  expect(await causesOf(await missing(target, source, ['a', 'b'], { sourceFilter: "a <> 'IT'" }))).toEqual([
    'combination',
    'part-absent: b',
    'absent',
    'condition',
    'several>DE>Rent',
    'typo>FR>Payroll',
    'empty-key',
  ]);
});

test('what is ignored already is no cause', async () => {
  const result = await missing(file(['k'], ['ab7']), file(['k'], ['00AB7']), ['k'], { ignore: ['case'] });
  expect(await causesOf(result)).toEqual(['leading-zeros>00AB7']);
});

test('an offer counts what its option would match', async () => {
  const [target, source] = [
    file(['k'], ['71', '71', 'a b ', 'a  b', '8 ', 'Z']),
    file(['k'], ['071', '0071', 'a b', '08']),
  ];
  const { offers, causes, warnings } = await call('causes', findingsOf(await missing(target, source, ['k'])));
  expect(causes.map(({ cause, rows }) => `${cause} ${rows}`)).toEqual([
    'spaces 2',
    'leading-zeros 2',
    'several 1',
    'absent 1',
  ]);
  expect([...offers.map(({ sentence }) => sentence), ...warnings]).toEqual([
    '2 of 6 would match if leading zeros were ignored.',
    '1 of 6 would match if outer spaces were ignored.',
    '1 of 6 would match if doubled or invisible spaces were ignored.',
    '5 of 6 would match if outer spaces, doubled or invisible spaces and leading zeros were ignored.',
  ]);
  const again = await missing(target, source, ['k'], { ignore: offers[3].ignore[0] });
  expect(again.counts.missingRows).toBe(1);
  expect((await call('causes', findingsOf(again))).warnings).toEqual([
    'Ignoring outer spaces, doubled or invisible spaces and leading zeros merges 2 distinct keys of S, such as “0071” and “071”.',
  ]);
});

test('reports and JSON carry causes unless told not to', async () => {
  const { audit } = await missing('k\n71\nZ\n', 'k\n0071\n', ['k']);
  expect(String(await download('report', { audit: audit.run, format: 'csv' }))).toContain(
    'missing key,T.csv,2,leading-zeros,0071,71',
  );
  expect((await call('summary', { audit: audit.run })).operations[0].causes).toEqual([
    { cause: 'leading-zeros', rows: 1 },
    { cause: 'absent', rows: 1 },
  ]);
  expect((await call('summary', { audit: audit.run, causes: false })).operations[0].causes).toBeUndefined();
});

test('near duplicates are told of, and stay', async () => {
  const rows = [
    ['Acme', '1'],
    ['ACME', '1'],
    ['ACME', '2'],
    ['Acme', '1'],
    ['Acme ', '1'],
    ['1.5', '1'],
    ['15', '1'],
    ['MÃ¼ller', null],
    ['Müller', null],
  ];
  const result = await dedupe(file(['k', 'v'], rows), ['k', 'v']);
  expect(result.counts.deletedRows).toBe(1);
  const near = await page({ findings: findingsOf(result), show: 'causes', explained: true });
  expect(near.rows.map((row) => row.slice(0, 3).join())).toEqual(['3,2,case', '6,2,spaces', '10,9,encoding']);
  expect((await call('causes', findingsOf(result))).offers.map(({ rows }) => rows)).toEqual([1, 1, 2]);
});
