import { describe, expect, test } from 'vitest';
import { bytes, tieout, workbook } from '../../../../test/support';

const { missing, run } = tieout();
const flat = async (result) => (await result).found.flat();

test('reports the rows of the target that the source lacks, in order and with all their fields', async () => {
  const target =
    'Category,Product,Price\nElectronics,Laptop,1329\nElectronics,Smartphone,800\nToys,Puzzle Game,15\nHome,Air Purifier,199\n';
  const result = await missing(target, 'Category,Product\nElectronics,Laptop\nToys,Puzzle Game\n', [
    'Category',
    'Product',
  ]);
  expect(result).toMatchObject({
    status: 'warning',
    counts: { rowsIn: 4, missingRows: 2, missingKeys: 2 },
    foundLines: [3, 5],
  });
  expect(result.found).toEqual([
    ['Electronics', 'Smartphone', '800'],
    ['Home', 'Air Purifier', '199'],
  ]);
});

describe('keys', () => {
  test('leading zeros matter unless ignored', async () => {
    const target = 'id\n0071\n71\n0071-B\n';
    expect(await flat(missing(target, 'id\n71\n', ['id']))).toEqual(['0071', '0071-B']);
    expect(await flat(missing(target, 'id\n71\n', ['id'], { ignore: ['leading-zeros'] }))).toEqual(['0071-B']);
  });

  test('long ids keep every digit', async () => {
    const result = missing(
      'id\n70000000000000000001\n9007199254740993\n',
      'id\n70000000000000000002\n9007199254740992\n',
      ['id'],
    );
    expect(await flat(result)).toEqual(['70000000000000000001', '9007199254740993']);
  });

  test('numbers with no common type still compare by value', async () => {
    const huge = '9'.repeat(37);
    expect(await flat(missing(`n\n${huge}\n5\n`, 'n\n5.0\n0.123456\n', ['n']))).toEqual([huge]);
  });

  test('numbers match by value, and the audit counts other spellings', async () => {
    const result = await missing('p\n7.0\n7.10\n', 'p\n7\n7.1\n', ['p']);
    expect(result.status).toBe('success');
    expect(result.text).toContain('2 rows matched under another spelling');
    expect((await missing('k;p\na;1.234,50\nb;3,00-\n', 'p\n1234.5\n-3\n', ['p'])).status).toBe('success');
  });

  test('a type comes from all rows', async () => {
    const numbers = Array.from({ length: 25_000 }, (_, n) => `${n + 1}\n`).join('');
    expect(await flat(missing(`id\n${numbers}3.4\n007\nZ9\n`, `id\n${numbers}`, ['id']))).toEqual(['3.4', '007', 'Z9']);
  });

  test('odd cells compare as text and the rest by value', async () => {
    expect(await flat(missing('p\n7.0\n8.0\ntbc\n', 'p\n7\n8\n', ['p']))).toEqual(['tbc']);
  });

  test('one number in two spellings makes a field compare as text', async () => {
    const result = await missing('code\n1.1\n1.10\n', 'code\n1.1\n', ['code']);
    expect(result.found).toEqual([['1.10']]);
    expect(result.text).toContain('compared as text');
  });

  test('different currencies do not match', async () => {
    expect(await flat(missing('p\n$5\n', 'p\n€5\n', ['p']))).toEqual(['$5']);
  });

  test('offsets make instants', async () => {
    const result = missing('ts\n2025-06-01T01:00:00+02:00\n2025-05-31T23:00:00+02:00\n', 'ts\n2025-05-31T23:00:00Z\n', [
      'ts',
    ]);
    expect(await flat(result)).toEqual(['2025-05-31T23:00:00+02:00']);
  });

  test('dates match across spellings, and equal their midnight', async () => {
    const source = { name: 's.xlsx', content: workbook({ S: [['d'], [{ t: 'n', v: 45_658, z: 'd-mmm-yy' }]] }) };
    expect(await flat(missing('d\n01.01.2025 00:00\n1 Jan 2025\n01.01.2025 00:01\n', source, ['d']))).toEqual([
      '01.01.2025 00:01',
    ]);
  });

  test('invisible spaces matter unless ignored', async () => {
    const [target, source] = ['id\nK1\u00a0\nK2 \nK3\n', 'id\nK1\nK2\nK3\n'];
    expect(await flat(missing(target, source, ['id']))).toEqual(['K1\u00a0', 'K2 ']);
    expect(await flat(missing(target, source, ['id'], { ignore: ['spaces'] }))).toEqual([]);
  });

  test('case and accents matter unless ignored', async () => {
    const [target, source] = ['w\nCAFÉ\ncafe\n', 'w\ncafé\n'];
    expect(await flat(missing(target, source, ['w']))).toEqual(['CAFÉ', 'cafe']);
    expect(await flat(missing(target, source, ['w'], { ignore: ['case'] }))).toEqual(['cafe']);
    expect(await flat(missing(target, source, ['w'], { ignore: ['accents'] }))).toEqual(['CAFÉ']);
  });

  test('Unicode forms match', async () => {
    expect((await missing('w\nth\u00e9\n', 'w\nthe\u0301\n', ['w'])).status).toBe('success');
  });

  test.each([
    ['UTF-8', Buffer.from('w\ncrème brûlée\n€ 5\n')],
    ['UTF-16LE', Buffer.from('\ufeffw\ncrème brûlée\n€ 5\n', 'utf16le')],
  ])('Windows-1252 matches %s', async (_, source) => {
    expect((await missing(bytes('w\ncr\xE8me br\xFBl\xE9e\n\x80 5\n'), source, ['w'])).status).toBe('success');
  });

  test('NA among text is a country', async () => {
    expect(await flat(missing('cc\nNA\nnull\n', 'cc\nNA\n', ['cc']))).toEqual(['null']);
  });

  test('NULL proven in one field holds for the file', async () => {
    const result = await missing('id,n\nNULL,1\nA,NULL\n', 'id\nNULL\nA\n', ['id']);
    expect(result.findings.rows).toEqual([['empty key', 'T.csv', 2, 'NULL', '1']]);
  });

  test('NULL never matches NULL, unless such rows are skipped', async () => {
    const [target, source] = ['id,n\nA,1\nZ,2\n,4\n', 'id,n\nA,1\n,9\n'];
    expect((await missing(target, source, ['id'])).findings.rows.map(([finding]) => finding)).toEqual([
      'missing key',
      'empty key',
    ]);
    expect(await missing(target, source, ['id'], { skipEmptyKeys: true })).toMatchObject({
      found: [['Z', '2']],
      counts: { rowsChecked: 2 },
    });
  });

  test('a key is a tuple', async () => {
    expect((await missing('a,b\nX-Y,Z\n', 'a,b\nX,Y-Z\n', ['a', 'b'])).counts.missingRows).toBe(1);
  });

  test('repeats in the source do not multiply rows', async () => {
    expect((await missing('id\nA\nB\nB\n', 'id,v\nA,1\nA,2\n', ['id'])).counts).toMatchObject({
      rowsChecked: 3,
      missingRows: 2,
      missingKeys: 1,
    });
  });

  test('a pair may have a formula for its source', async () => {
    const match = [
      { target: 'code', formula: "prefix || '-' || n" },
      { target: 'twice', formula: 'n * 2' },
    ];
    expect(await flat(missing('code,twice\nA-1,2.0\nA-2,5.0\n', 'prefix,n\nA,1\nA,2\n', match))).toEqual([
      'A-2',
      '5.0',
    ]);
  });

  test('a remembered comparison survives a stray cell', async () => {
    const match = [{ target: 'p', source: 'p', compare: 'number' }];
    expect(await flat(missing('p\n7.0\n8.0\n009\n', 'p\n7\n8\n9\n', match))).toEqual(['009']);
  });
});

describe('conditions', () => {
  const validBetween = [{ date: 'd', from: 'from', to: 'to' }];
  const source = 'cc,from,to\nC1,2020-01-01,\nC2,2020-01-01,2026-01-31\n';

  test('an empty bound is open and the last day counts whole', async () => {
    const target = 'cc,d\nC1,2026-01-15 09:00\nC2,2026-01-31 14:00\nC2,2026-02-01 00:00\nC1,2019-12-31 23:59\nC1,\n';
    expect((await missing(target, source, ['cc'], { validBetween })).foundLines).toEqual([4, 5, 6]);
  });

  test('a bound that no row has is open', async () => {
    expect(
      (await missing('cc,d\nC1,2026-01-15\n', 'cc,from,to\nC1,2020-01-01,\n', ['cc'], { validBetween })).status,
    ).toBe('success');
  });

  test('a bound that is mostly dates asks', async () => {
    const result = await missing(
      'cc,d\nC1,2026-01-15\n',
      `${source.replace(',\n', ',2027-01-01\n')}C3,2020-01-01,open\n`,
      ['cc'],
      { validBetween },
    );
    expect(result.problem.question).toMatchObject({ field: 'to', cells: [{ line: 4, text: 'open' }] });
  });

  test('a condition alone is enough', async () => {
    const result = await missing('n\n5\n50\n50\n', 'low,high\n1,10\n', [], {
      conditions: ['target.n between source.low and high'],
    });
    expect(result.counts).toMatchObject({ missingRows: 2, missingKeys: 1 });
  });

  test('either side may be filtered', async () => {
    const result = await missing('id,n\nA,1\nB,2\nC,3\n', 'id,on\nA,y\nB,n\n', ['id'], {
      targetFilter: 'n < 3',
      sourceFilter: `"on" = 'y'`,
    });
    expect(result).toMatchObject({ found: [['B', '2']], counts: { rowsIn: 3, rowsChecked: 2 } });
  });
});

test('checking no rows is a warning', async () => {
  expect(await missing('id\n', 'id\nA\n', ['id'])).toMatchObject({
    status: 'warning',
    messages: ['No rows of T were checked.'],
  });
});

test('an unsettled key asks only when it matters', async () => {
  expect((await missing('d\n03/04/2026\n', 'd\n03/04/2026\n', ['d'])).status).toBe('success');
  expect((await missing('d\n03/04/2026\n', 'd\n2026-04-03\n', ['d'])).problem.code).toBe('unsettled');
  const reading = { types: [{ field: 'd', as: 'date-dmy' }] };
  expect((await missing('d\n03/04/2026\n', 'd\n2026-04-03\n', ['d'], {}, { reading })).status).toBe('success');
});

test.each([
  [[], 'at least one Matching Fields pair or one condition'],
  [['nope'], 'T has no field “nope”. Its fields are “id”'],
])('bad settings %j name the cause', async (fields, message) => {
  expect(await missing('id\nA\n', 'id\nA\n', fields)).toMatchObject({
    status: 'error',
    text: expect.stringContaining(message),
  });
});

describe('Delete Missing Keys', () => {
  const operation = {
    operation: 'delete-missing-keys',
    target: 'T',
    source: 'S',
    match: [{ target: 'id', source: 'id' }],
  };

  test('deletes and reports what the check would find', async () => {
    expect(await run({ T: 'id\nA\nB\n', S: 'id\nA\n' }, operation)).toMatchObject({
      status: 'success',
      kept: [['A']],
      found: [['B']],
    });
  });

  test('refuses an empty source', async () => {
    expect(await run({ T: 'id\nA\n', S: 'id\n' }, operation)).toMatchObject({ status: 'error', kept: undefined });
  });
});
