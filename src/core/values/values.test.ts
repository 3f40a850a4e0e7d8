import { describe, expect, test } from 'vitest';
import { csv, tieout } from '../../../test/support';
import { calendarNames } from './month-names';

const { missing, dedupe, run, read } = tieout();
const column = (cells) => csv([['k', 'v'], ...cells.map((cell) => ['A', cell])], ';');
const typed = (as) => ({ reading: { header: true, types: as ? [{ field: 'v', as }] : undefined } });
const total = (cells, as = undefined) => missing(column(cells), 'k\nZ\n', ['k'], { amount: 'v' }, typed(as));
const latest = (cells, as = undefined) => dedupe(column(cells), ['k'], 'v desc', {}, typed(as));
const absent = async (target, source, as = undefined) =>
  (await missing(column(target), column(source), ['v'], {}, typed(as))).found.map(([, cell]) => cell);

describe('numbers', () => {
  test.each([
    [['1,300.00 Dr', '2,400.00 Dr', '1,600.00 Cr', '2,100.00 Cr'], '0.00'],
    [['5.00DR', '2.00CR', '0.00'], '3.00'],
    [['5.00 D', '7.00 C'], '-2.00'],
    [['1.300,00 S', '400,50H'], '899.50'],
    [['CRC 100.00'], '100.00'],
    [['100.00 CRC', '-1.00 CRC', '(2.00) CRC'], '97.00'],
    [['CHF\u00a010', 'CHF\u00a020', 'CHF\u00a030', 'CHF\u00a00.49', 'CHF\u00a012.45'], '72.94'],
    [["CHF-1'234.50", 'CHF10.25'], '-1224.25'],
    [['Fr. 12.50', 'Fr. 1.00'], '13.50'],
    [['R$ 1.200,50', '-R$ 0,50'], '1200.00'],
    [[' 1,200.00 ', ' -   ', ' $ -   '], '1200.00'],
    [['1.20050E+03', '1.5E-05'], '1200.500015'],
    [['£8.99', '+ £1,100.00'], '1108.99'],
    [['5', 'n/a', 'N/a', ' N/A ', '  '], '5'],
    [['12.5%', '-1%'], '0.115'],
    [['100.00 DB', '30.00 CR'], '70.00'],
    [['\u20135.00', '1.00'], '-4.00'],
    [
      ['0.3333333333333333333333333333333333', '-1234567', '0.0000000000000000000000000000000001'],
      '-1234566.6666666666666666666666666666666666',
    ],
  ])('%j total %s', async (cells, sum) => {
    const { amounts, text } = await total(cells, cells[0].length > 30 ? 'number-point' : undefined);
    expect(amounts?.checked, text).toBe(sum);
  });

  test('an accounting zero is zero, not empty', async () => {
    const filter = { operation: 'filter-rows', target: 'T', formula: 'v = 0' };
    expect((await run({ T: column([' 1,200.00 ', ' -   ', ' $ -   ']) }, filter)).kept).toHaveLength(2);
  });

  test('a note says which mark is positive', async () => {
    expect((await total(['1.00 Dr', '2.00 Cr'])).text).toContain('DR is a debit and positive');
  });

  test.each([
    [['5.00', '2.00 Cr']],
    [['5.00 Dr', '2.00 Dr']],
    [['5.00 D', '2.00 H']],
    [['5.00 Dr', '2.00 Cr', '1.00']],
  ])('marks that %j do not prove are asked about', async (cells) => {
    const { question } = (await total(cells)).problem;
    expect(question.choices[0].label).toContain('is a credit and negative');
  });

  test('as keys, marks and exponents stay text unless the type is set', async () => {
    const marked = ['1,300.00 Dr', '1,600.00 Cr'];
    expect(await absent(marked, ['1,300.00 Cr', '1,600.00 Cr', '1300.00 Dr'])).toEqual(['1,300.00 Dr']);
    expect(await absent(marked, ['1300', '1600'], 'number-point')).toEqual(['1,600.00 Cr']);
    expect(await absent(['1.20050E+03', '7.0'], ['1200.5', '7'])).toEqual(['1.20050E+03']);
    expect(await absent(['1.20050E+03', '7.0'], ['1200.5', '7'], 'number-point')).toEqual([]);
  });

  test('exponents sort and calculate as numbers', async () => {
    expect((await latest(['9.5E+01', '1.20050E+03', '1.5E-05'])).kept).toEqual([['A', '1.20050E+03']]);
    const double = { operation: 'calculate-field', target: 'T', field: 'w', formula: 'v * 2' };
    expect((await run({ T: column(['1.5E-05']) }, double)).kept[0][2]).toBe('0.000030');
  });

  test.each(['INV4711', 'INV 4711', '4711 INV', '47 11', '5 k', '$5€', '-5.00 Cr', '1e', '1,23.00'])(
    '%s among amounts that are set to a number is odd',
    async (cell) => {
      const { amounts, text } = await total(
        ['CHF\u00a010.00', 'CHF\u00a020.00', 'CHF\u00a030.00', cell],
        'number-point',
      );
      expect(amounts.checked).toBe('60.00');
      expect(text).toContain(`1 cell is no number and counts as empty: “${cell}” on line 5`);
    },
  );

  test('different units never match or add up', async () => {
    expect(await absent(['USD 5', 'USD 6'], ['EUR 5', 'EUR 6'], 'number-point')).toEqual(['USD 5', 'USD 6']);
    expect(await absent(['USD 5', 'EUR 6'], ['EUR 5', '€6.0'], 'number-point')).toEqual(['USD 5']);
    expect(await absent(['USD 5'], ['5'])).toEqual([]);
    for (const [cells, as, words] of [
      [['USD 5.00', 'EUR 6.00', '€1.00'], undefined, '7.00 of 7.00 EUR and 5.00 of 5.00 USD'],
      [['12 kg', '500 g'], 'number-point', '500 of 500 g and 12 of 12 kg'],
    ]) {
      const { amounts, text } = await total(cells, as);
      expect([amounts, text]).toEqual([undefined, expect.stringContaining(words)]);
    }
    const sum = { operation: 'calculate-field', target: 'T', field: 'c', formula: 'a + b' };
    expect((await run({ T: 'a,b\n$5,€6\n' }, sum)).text).toContain('cannot be added or compared');
  });

  test('a type that was set is asked about again when a file is written the other way', async () => {
    const { question } = (await total(['7', '1.234,50', '3,25'], 'number-point')).problem;
    expect(question.choices.map(({ format }) => format)).toEqual(['number-comma']);
  });
});

describe('no digit is cut', () => {
  const tiny = '0.00000000000000005551115123125783';
  test.each([
    ['2026-01-31 10:00:00.123456701', '2026-01-31 10:00:00.123456702', '2026-01-31 10:00:00.1234567'],
    ['9999-12-31 23:59:59.9999998', '9999-12-31 23:59:59.9999999', '2026-01-31 10:00:00'],
    ['0.1000000000000000000001', '0.1000000000000000000002', `-${'1'.repeat(20)}`],
    ['-0.1000000000000000000002', '-0.1000000000000000000001', `-${'1'.repeat(20)}`],
  ])('%s is not %s, and sorts before it', async (...cells) => {
    const as = cells[0].includes(':') ? 'date-ymd' : 'number-point';
    for (const options of [typed(), typed(as)]) {
      expect((await dedupe(column(cells), ['v'], undefined, {}, options)).counts.deletedRows).toBe(0);
      expect((await dedupe(column(cells), ['k'], 'v desc', {}, options)).kept).toEqual([['A', cells[1]]]);
    }
    expect(await absent(cells, [cells[0], cells[2]])).toEqual([cells[1]]);
  });

  test('a double matches itself beside a tiny one and a large one', async () => {
    const third = '0.0003333333333333333';
    for (const small of [tiny, '0.000000000000000055'])
      expect(await absent([third], [third, small, '1234567'], 'number-point')).toEqual([]);
  });

  test('a formula compares and rounds a long number, and refuses to cut it', async () => {
    const T = column([tiny, '1234567.5', '0']);
    const keeps = async (formula) => {
      const { kept, text } = await run({ T }, { operation: 'filter-rows', target: 'T', formula });
      return kept?.length ?? text;
    };
    expect([await keeps('v > 0'), await keeps('round(v, 2) > 0'), await keeps('v between 0 and 0')]).toEqual([2, 1, 1]);
    expect(await keeps('v * 2 > 0')).toContain('more digits than this formula can work with');
  });
});

describe('dates', () => {
  test.each([
    [['15. Okt. 2026', '02. Dez. 2026', '28. Mär. 2026'], 1],
    [['15-OCT-26 10.15.00.000000 AM', '02-DEC-26 09.00.00.000000 PM', '28-MAR-26 01.00.00.000000 AM'], 1],
    [['02-DEC-26 11.00.00.000000000 AM', '02-DEC-26 09.00.00.000000000 PM'], 1],
    [['Thursday, October 15, 2026', 'Friday, December 4, 2026'], 1],
    [['Oct-26', 'Dec-26', 'Mar-26'], 1],
    [['10/2025', '02/2026', '12/2025'], 1],
    [['10.2025', '02.2026', '12.2025'], 1],
    [['31.12.2026', '00.00.0000', '01.02.2027'], 2],
    [['2026-12-31', '0000-00-00 00:00:00', '2027-02-01'], 2],
    [['2019.04.19.', '2019.11.02.'], 1],
    [['15. 10. 2026', '2. 12. 2026'], 1],
    [['15 août 2026', '1er décembre 2026', '28 févr. 2026'], 1],
    [['15 de octubre de 2026', '2 de diciembre de 2026'], 1],
    [['15 października 2026', '2 grudnia 2026'], 1],
    [['Do., 15.10.2026 10:15 Uhr', 'Mi., 02.12.2026 9:00 Uhr'], 1],
    [['15OCT2026:10:15:00', '02DEC2026:09:00:00'], 1],
    [['October 15th, 2026', 'December 2nd, 2026'], 1],
  ])('the latest of %j', async (cells, place) => {
    const { kept, text } = await latest(cells);
    expect(kept, text).toEqual([['A', cells[place]]]);
  });

  test('every month of every language is read, and no name stands for two', async () => {
    const { languages, all } = calendarNames();
    const names = languages.flatMap(({ months }) => [...months]);
    expect(names.filter(([name, month]) => all.months.get(name) !== month)).toEqual([]);
    const T = column(names.map(([name]) => `15 ${name.toLowerCase()} 2026`));
    const { kept } = await run({ T }, { operation: 'calculate-field', target: 'T', field: 'm', formula: 'month(v)' });
    expect(kept.map((row) => Number(row[2]))).toEqual(names.map(([, month]) => month));
  });

  test('an all-zero date is NULL', async () => {
    const [, field] = await (await read(column(['31.12.2026', '00.00.0000']))).describe();
    expect(field).toMatchObject({ type: 'date', unsettled: false });
  });

  test.each([
    [['15102026', '02122026', '28032026'], 'DDMMYYYY'],
    [['15102026', '12122026', '28032026'], 'ddmmyyyy'],
    [['15_10_26', '02_12_26', '28_03_26'], 'DD_MM_YY'],
    [['Q4 2025', 'Q1 2026', 'Q3 2025'], 'Q YYYY'],
    [['P12 2025', 'P01 2026', 'P11 2025'], '"P"MM YYYY'],
    [['151020262300', '021220260900', '021220260859'], 'DDMMYYYYHHMM'],
    [['012.2025', '001.2026', '011.2025'], '"0"MM.YYYY'],
    [['28-Mar', '02-Dec', '29-Feb'], 'DD-MMM'],
    [['March', 'December', 'April'], 'MMMM'],
    [['9:05', '10:15', '8:00'], 'HH:MM'],
    [['9:05 AM', '1:15 PM', '11:00 AM'], 'HH:MM'],
  ])('%j look like dates, so it asks, and takes %s', async (cells, pattern) => {
    expect((await latest(cells)).problem.question.takesPattern).toBe(true);
    const { kept, text } = await latest(cells, pattern);
    expect(kept, text).toEqual([['A', cells[1]]]);
    expect((await latest(cells, 'text')).status).toBe('success');
  });

  test('dates that cannot be read are asked about only where their order decides', async () => {
    const T = 'k,v\nA,15_10_26\nB,02_12_26\n';
    expect((await dedupe(T, ['k'], 'v desc')).status).toBe('success');
    const filter = (formula) => run({ T }, { operation: 'filter-rows', target: 'T', formula });
    expect((await filter("v > '10_11_26'")).problem.code).toBe('unsettled');
    expect((await filter("left(v, 2) = '15'")).kept).toHaveLength(1);
    expect((await dedupe('k,v\nA,INV-2026-001\nA,CRN-2026-002\n', ['k'], 'v desc')).status).toBe('success');
  });

  test('a pattern that fits no cell is refused', async () => {
    expect((await latest(['15_10_26'], 'DD.MM.YYYY')).text).toContain('No cell of “v”');
  });

  test('a formula may spell a date as its field does', async () => {
    const filter = { operation: 'filter-rows', target: 'T', formula: "v in ('10/2025', '2026-02-01')" };
    expect((await run({ T: column(['10/2025', '02/2026', '12/2025']) }, filter)).kept).toHaveLength(2);
  });

  test('a time with an offset is asked about where its month depends on the zone', async () => {
    const keeps = async (cell, as = undefined) => {
      const filter = { operation: 'filter-rows', target: 'T', formula: 'month(v) = 2' };
      const { kept, problem } = await run({ T: column([cell]) }, filter, typed(as));
      return kept?.length ?? problem.code;
    };
    const early = '2026-02-01T00:30:00+01:00';
    expect(await keeps('2026-02-01T10:00:00+01:00')).toBe(1);
    expect([await keeps(early), await keeps(early, 'date-local'), await keeps(early, 'date-ymd')]).toEqual([
      'unsettled',
      1,
      0,
    ]);
  });
});
