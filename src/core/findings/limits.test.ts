import { describe, expect, test } from 'vitest';
import { fresh } from '../../../test/support';
import { suggestCurrency } from './currency-field';

const CHECK = {
  operation: 'check-missing-keys',
  target: 'T',
  source: 'S',
  match: [{ target: 'Acct', source: 'Acct' }],
};
const S = 'Acct\n100\n';

test.each([
  ['4000', '4000 A', 0],
  ['71', '0071', 0],
  ['12000', '12E3', 0],
  ['12000', '1.2E+04', 0],
  ['4000', '4000.0', 1],
])('the key %s and an exception for %s: %i accepted', async (key, listed, acceptedRows) => {
  const [T, E] = [`Acct,Amount\n100,1\n${key},70000\n`, `Acct,Reason,Accepted by\n${listed},Known,Controller\n`];
  const { counts } = await fresh().run({ T, S, E }, { ...CHECK, exceptions: 'E' });
  expect(counts).toMatchObject({ acceptedRows, missingRows: 1 - acceptedRows });
});

describe('Up to', () => {
  /** Accepts every key of a first month. `month` runs the DTP on other rows. */
  async function accepted(header, rows, acceptance = {}) {
    const tieout = fresh();
    await tieout.run({ T: `${header}\n${rows}`, S }, { ...CHECK, amount: 'Amount' }, { name: 'Close' });
    const findings = { audit: 1, operation: 0, set: 0 };
    await tieout.call('accept', { findings, reason: 'Known', name: 'Controller', ...acceptance });
    const [{ id }] = (await tieout.call('overview')).dtps;
    const month = async (next) => {
      const loads = [{ dataset: 'T', uploads: await tieout.uploads(`${header}\n${next}`) }];
      return (await tieout.call('run', { dtp: id, loads })).operations[0];
    };
    return { ...tieout, month };
  }

  test('is the sum of the key’s absolute amounts, and past it the key is open again', async () => {
    const { month, dataset, page } = await accepted('Acct,Amount', '4000,7000.00\n4000,-653.88\n');
    expect((await dataset('T exceptions'))[0].at(-1)).toBe('7653.88');
    expect((await month('4000,7653.88\n')).status).toBe('success');
    expect((await month('4000,5000.00\n4000,-5000.00\n')).status).toBe('warning');
    expect((await month('4000,7653880.00\n')).counts).toMatchObject({ missingRows: 1, exceededKeys: 1 });
    const { rows } = await page({ findings: { audit: 4, operation: 0, set: 0 }, show: 'rows' });
    expect(rows[0][0]).toBe('missing key; it was accepted up to 7,653.88, and now has 7,653,880.00');
  });

  test('is per currency', async () => {
    const { month } = await accepted('Acct,Amount,Currency', '4000,10.00,EUR\n4000,900,JPY\n');
    expect((await month('4000,10.00,EUR\n4000,900,JPY\n')).status).toBe('success');
    expect((await month('4000,900.00,EUR\n')).status).toBe('warning');
    expect((await month('4000,1.00,GBP\n')).status).toBe('warning');
  });

  test('does not hold for an amount that is not known', async () => {
    const { month, call } = await accepted('Acct,Amount', '4000,10.00\n4000,\n');
    expect((await month('4000,10.00\n4000,\n')).status).toBe('success');
    await call('setReading', { dataset: 'T', reading: { types: [{ field: 'Amount', as: 'number-point' }] } });
    expect((await month('4000,10.00\n4000,tbc\n')).counts).toMatchObject({ missingRows: 2, exceededKeys: 1 });
  });

  test('can be given, changed and cleared', async () => {
    const { month, call } = await accepted('Acct,Amount', '4000,10.00\n', { upTo: '20.125' });
    const limit = (upTo) => call('limitExceptions', { dataset: 'T exceptions', rows: [0], upTo });
    expect([(await month('4000,20.00\n')).status, (await month('4000,21.00\n')).status]).toEqual([
      'success',
      'warning',
    ]);
    await limit('21');
    expect((await month('4000,21.00\n')).status).toBe('success');
    await limit('');
    expect((await month('4000,999999.00\n')).status).toBe('success');
    await expect(limit('lots')).rejects.toThrow('plain number');
  });

  test.each([
    ['Up to\n4000,Known,Controller,50', undefined, 'this check has no amount'],
    ['Up to\n4000,Known,Controller,some', 'Amount', '“Up to” must hold amounts'],
    ['Limit\n4000,Known,Controller,50', 'Amount', 'but no field “Up to”'],
    ['Höchstbetrag\n4000,Known,Controller,50', 'Amount', 'but no field “Up to”'],
    ['Up to\n4000,Known,Controller,#N/A\n7,Known,Controller,5', 'Amount', '“Up to” must hold amounts'],
  ])('%j is an error', async (rest, amount, words) => {
    const datasets = { T: 'Acct,Amount\n4000,70\n', S, E: `Acct,Reason,Accepted by,${rest}\n` };
    const { status, text } = await fresh().run(datasets, { ...CHECK, amount, exceptions: 'E' });
    expect([status, text]).toEqual(['error', expect.stringContaining(words)]);
  });
});

test('an exception that expires in a month lasts to its end, and may name a ticket', async () => {
  const datasets = {
    T: 'Acct\n4000\n',
    S,
    E: 'Acct,Reason,Accepted by,Expires,Ticket\n4000,Known,Controller,Jan-27,81\n',
  };
  const statusOn = async (day) =>
    (
      await fresh().run(
        datasets,
        { ...CHECK, exceptions: 'E' },
        { parameters: { AS_OF: { type: 'date', default: day } } },
      )
    ).status;
  expect([await statusOn('2027-01-31'), await statusOn('2027-02-01')]).toEqual(['success', 'warning']);
});

describe('totals', () => {
  test.each([
    ['Debit - Credit', '500.00', '493.00'],
    ['(Debit - Credit + Fee) * 2', '1000.00', '986.00'],
    ['Debit * Units - Credit * Units', '1000.00', '986.00'],
  ])('take an empty cell in %s for zero', async (amount, missing, checked) => {
    const T = 'Acct,Debit,Credit,Fee,Units\n100,3.00,,,2\n100,,10.00,,2\n7,500.00,,,2\n7,,,,2\n';
    const { amounts, text } = await fresh().run({ T, S }, { ...CHECK, amount });
    expect([amounts, text]).toEqual([{ checked, missing }, expect.stringContaining('empty in 1 of')]);
  });

  test('find a currency by its cells, and keep it through a product', async () => {
    const T = 'Acct,Amount,RTCUR\n7,10.00,EUR\n7,1000,JPY\n';
    expect((await fresh().run({ T, S }, { ...CHECK, amount: 'Amount * -1' })).text).toContain(
      '-10.00 of -10.00 EUR and -1,000.00 of -1,000.00 JPY',
    );
  });

  test('give the debits and credits beside their net', async () => {
    const T = 'Acct,Amount\n100,1.00\n7,70639.45\n8,-72279.45\n';
    const { messages, totals } = await fresh().run({ T, S }, { ...CHECK, amount: 'Amount' });
    expect(messages[0]).toContain(
      'worth -1,640.00 of -1,639.00. The -1,640.00 is 70,639.45 in debits less 72,279.45 in credits.',
    );
    expect(totals[1]).toEqual({ of: 'missing', net: '-1640.00', debits: '70639.45', credits: '72279.45' });
  });

  test('say what the repeats alone are worth', async () => {
    const check = { operation: 'check-multiple-keys', target: 'T', keys: ['k'], amount: 'v' };
    const { amounts, text } = await fresh().run({ T: 'k,v\nA,10.00\nB,1.00\nA,10.00\nA,5.00\n' }, check);
    expect(amounts).toEqual({ checked: '26.00', repeated: '25.00', repeats: '15.00' });
    expect(text).toContain('the repeats are worth 15.00');
  });

  test('keep currencies apart, by the field that is set or found', async () => {
    const { run, page, download } = fresh();
    const rows = '7,10.00,EUR\n7,900,JPY\n8,5.00,gbp\n100,1.00,EUR\n';
    const apart = 'worth 10.00 of 11.00 EUR, 5.00 of 5.00 GBP and 900.00 of 900.00 JPY.';
    const set = await run({ T: `Acct,Amount,In\n${rows}`, S }, { ...CHECK, amount: 'Amount', currency: 'In' });
    expect([set.text, set.amounts]).toEqual([expect.stringContaining(apart), undefined]);
    const keys = await page({ findings: { audit: set.audit.run, operation: 0, set: 0 }, show: 'amounts' });
    expect([keys.about.slice(1, 4), keys.rows[0].slice(1, 4)]).toEqual([
      ['Total EUR', 'Total GBP', 'Total JPY'],
      ['10.00', null, '900.00'],
    ]);
    expect(String(await download('report', { audit: set.audit.run, format: 'html' }))).toContain('Total missing, JPY');

    const T = `Acct,Amount,Currency\n${rows}`;
    expect((await run({ T, S }, { ...CHECK, amount: 'Amount' })).text).toContain(apart);
    expect((await run({ T, S }, { ...CHECK, amount: 'Amount', currency: false })).text).toContain(
      'worth 915.00 of 916.00.',
    );
  });

  test.each([
    ['Amount', ['Amount', 'Currency rate', 'Currency'], 'Currency'],
    ['Betrag', ['Währung', 'Betrag'], 'Währung'],
    ['Debit - Credit', ['Debit', 'Credit', 'CurrencyCode'], 'CurrencyCode'],
    ['Amount LC', ['Amount', 'Doc currency', 'Amount LC', 'Local currency'], 'Local currency'],
    ['Amount LC', ['Amount LC', 'Currency'], undefined],
    ['Amount EUR', ['Amount EUR', 'Currency'], undefined],
    ['Amount * Rate', ['Amount', 'Rate', 'Currency'], undefined],
    ['Amount * "VAT rate"', ['Amount', 'VAT rate', 'Doc. Curr.'], 'Doc. Curr.'],
    ['DMBTR', ['DMBTR', 'WRBTR', 'WAERS'], undefined],
    ['Amount', ['Amount', 'Amount in currency', 'Policy'], undefined],
  ])('the currency of %s among %j is %s', (amount, names, currency) => {
    expect(suggestCurrency(amount, new Map(names.map((name) => [name, []])))).toBe(currency);
  });
});
