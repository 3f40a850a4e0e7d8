import { describe, expect, test } from 'vitest';
import { tieout } from '../../../../test/support';

const { run, missing } = tieout();
const filter = (formula) => ({ operation: 'filter-rows', target: 'T', formula });
const calculate = (field, formula) => ({ operation: 'calculate-field', target: 'T', field, formula });

describe('Filter Rows', () => {
  test('keeps what is true and counts the rest', async () => {
    const result = await run({ T: 'k,v\nA,5\nB,50\nC,\n' }, filter('v > 9'));
    expect(result).toMatchObject({
      kept: [['B', '50']],
      counts: { filteredRows: 2 },
      text: expect.stringContaining('1 row went because an empty cell'),
    });
  });

  test('works on a field with no cells, and on no rows', async () => {
    expect((await run({ T: 'k,v\nA,\n' }, filter("v > 9 or v like 'x%' or year(v) = 2026 or v is null"))).kept).toEqual(
      [['A', null]],
    );
    expect((await run({ T: 'k,v\n' }, filter('v > 9'))).kept).toEqual([]);
  });

  const STATUSES = 'k,Status,Booked,Paid\nA,open,5,5\nB,,7,\nC,void,,\n';

  test.each([
    "Status <> 'void'",
    "Status not in ('void', 'held')",
    "Status not like 'v%'",
    "not contains(Status, 'void')",
    'Booked != Paid',
  ])('asks whether an empty cell differs in %s, and each answer works', async (formula) => {
    const { problem } = await run({ T: STATUSES }, filter(formula));
    const [, keeping, leaving] = /keep them, write (.*)\. To leave them out, write (.*)\.$/.exec(problem.message);
    const keysOf = async (answer) => (await run({ T: STATUSES }, filter(answer))).kept.map(([key]) => key);
    expect(await keysOf(keeping)).toContain('B');
    expect(await keysOf(leaving)).not.toContain('B');
  });

  test.each([
    ["Status <> ''", 'AC'],
    ['Paid <> 0', 'A'],
    ["Status <> 'void' and Paid > 0", 'A'],
    ["Status <> 'void' or Booked > 0", 'AB'],
    ["Status is distinct from 'void'", 'AB'],
  ])('does not ask where a spreadsheet keeps the same rows: %s', async (formula, keys) => {
    expect((await run({ T: STATUSES }, filter(formula))).kept.map(([key]) => key).join('')).toBe(keys);
  });

  test.each(['Booked - Paid <> 0', 'abs(Booked - Paid) > 0.01'])(
    'asks whether an empty cell is zero in %s',
    async (formula) => {
      expect((await run({ T: STATUSES }, filter(formula))).text).toContain('write coalesce("Paid", 0).');
      expect((await run({ T: STATUSES }, filter(formula.replace('Paid', 'coalesce(Paid, 0)')))).kept).toHaveLength(1);
      expect((await run({ T: STATUSES }, filter(`${formula} and Paid is not null`))).kept).toEqual([]);
    },
  );

  test.each(['targetFilter', 'sourceFilter'])('a check asks the same of its %s', async (setting) => {
    const { problem } = await missing(STATUSES, STATUSES, ['k'], { [setting]: "k > '' and Status <> 'void'" });
    expect(problem).toMatchObject({ message: expect.stringContaining('“Status” is empty'), place: { from: 11 } });
  });

  test('asks about a word among numbers', async () => {
    expect((await run({ T: 'v\n5\n50\ntbc\n' }, filter('v > 9'))).problem.question.cells).toEqual([
      { line: 4, text: 'tbc' },
    ]);
  });
});

describe('Calculate Field', () => {
  test('is exact, and later operations see the field', async () => {
    const content = 'qty,price\n3,0.10\n99999999999,12345678.91\n1,0.05\n';
    const { kept } = await run({ T: content }, [
      filter('qty > 1'),
      calculate('total', 'qty * price'),
      filter('total >= 0.30'),
    ]);
    expect(kept.map((row) => row[2])).toEqual(['0.30', '1234567890987654321.09']);
  });

  test('replaces a field in place, in the file’s own format', async () => {
    const { kept } = await run({ T: 'v;d\n1.200,50;31.01.2026\n' }, [
      calculate('v', 'v * 2'),
      calculate('next', 'd + 1'),
    ]);
    expect(kept).toEqual([['2401,00', '31.01.2026', '01.02.2026']]);
  });

  test('division is approximate, and by zero it is empty', async () => {
    expect((await run({ T: 'a,b\n1,3\n1,0\n' }, calculate('c', 'a / b'))).kept.map((row) => row[2])).toEqual([
      '0.333333333333333',
      null,
    ]);
  });

  test('a quotient rounds as it does on paper', async () => {
    expect(
      (await run({ T: 'a\n1.15\n2.01\n-0.29\n' }, calculate('c', 'round(a / 2, 2)'))).kept.map((row) => row[1]),
    ).toEqual(['0.58', '1.01', '-0.15']);
  });

  test('text with tabs and line breaks reaches the next operation whole', async () => {
    const { kept } = await run({ T: 'a\nx\n' }, [
      calculate('b', 'a || chr(9) || chr(10) || chr(27) || chr(116)'),
      filter('length(b) = 5'),
    ]);
    expect(kept).toEqual([['x', 'x\t\n\x1bt']]);
  });
});

describe('Combine Datasets', () => {
  const combine = (...sources) => ({ operation: 'combine-datasets', target: 'All', sources });

  test('maps by name or by hand, and writes values in the receiving format', async () => {
    const datasets = { A: 'id,amount,day\n1,10.50,01/31/2026\n', B: 'Betrag;ID;day;note\n1.200,25;2;28.02.2026;x\n' };
    const { kept } = await run(
      datasets,
      combine({ source: 'A' }, { source: 'B', match: [{ target: 'amount', source: 'Betrag' }] }),
    );
    expect(kept).toEqual([
      ['1', '10.50', '01/31/2026', null],
      ['2', '1200.25', '02/28/2026', 'x'],
    ]);
  });

  test('asks rather than let one file’s format decide another’s', async () => {
    expect(
      (await run({ A: 'v\n10.50\n', B: 'v\n1.200\n' }, combine({ source: 'A' }, { source: 'B' }))).problem.code,
    ).toBe('unsettled');
  });

  test('rows keep their file and line', async () => {
    const { findings } = await run({ A: 'k\nx\n', B: 'k\ny\nx\n' }, [
      combine({ source: 'A' }, { source: 'B' }),
      { operation: 'delete-multiple-keys', target: 'All' },
    ]);
    expect(findings.rows).toEqual([['deleted', 'B.csv', 3, 2, 'A.csv', 'x']]);
  });
});
