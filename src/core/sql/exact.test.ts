import { expect, test } from 'vitest';
import { tieout } from '../../../test/support';

const { run, missing } = tieout();
const ROW = 'Price,Special,Amount,Rate,Cur,Big,Day\n0.25,0.0049,10.25,1.08375,USD,12345678901234567,2026-01-31\n';
const calculate = (formula) => run({ T: ROW }, { operation: 'calculate-field', target: 'T', field: 'c', formula });

test.each([
  'coalesce(Price, Special) > 0',
  'ifnull(Price, Special) > 0',
  'case when Price is null then Special else Price end > 0',
  'if(Price is null, Special, Price) > 0',
  'greatest(Price, Special) > 0',
  'least(Price, Special) > 0',
  'list_extract([Price, Special], if(Price is null, 2, 1)) > 0',
])('%s keeps the row with a small value', async (targetFilter) => {
  const { found } = await missing('K,Price,Special\na,0.25,\nb,,0.0049\n', 'K\na\n', ['K'], { targetFilter });
  expect(found).toEqual([['b', null, '0.0049']]);
});

test.each([
  ["case when Cur = 'EUR' then Amount else Amount * Rate end", '11.1084375'],
  ['0.30 % 0.1 <> 0', 'false'],
  ['(Price + 0.05) % 0.1 <> 0', 'false'],
  ['mod(Price, Special)', '0.0001'],
  ['(Price).mod(Special)', '0.0001'],
  ['floor(Big)', '12345678901234567'],
  ['Price * 1e-1', '0.025'],
  ["Price = '0.254'", 'false'],
  ["Price + '0.004'", '0.254'],
  ["case Price when '0.254' then 1 else 0 end", '0'],
  ["Big in ('12345678901234567.4')", 'false'],
  ['Special in [0.00, Price - Price]', 'false'],
  ['Special = any([Price - Price])', 'false'],
  ['list_contains([Price - Price], Special)', 'false'],
  ['cast(Special as decimal)', '0.0049'],
  ['Big::double + 1', '12345678901234568'],
  ['cast(Special as decimal(9, 3))', '0.005'],
  ['pow(Rate, 2)', '1.1745140625'],
  ['Big ^ 2', '152415787532388345526596755677489'],
  ['round(sqrt(Price), 2)', '0.50'],
  ['round(pow(Rate, 12), 4)', '2.6251'],
  ['round_even(Amount, 1)', '10.2'],
  ['round_even(Amount + 0.1, 1)', '10.4'],
  ['round_even(Big + 0.5, 0)', '12345678901234568'],
  ["printf('%.2f', 2.675)", '2.68'],
  ['0.3 / 3 = 0.1', 'true'],
  ['cast(1.15 / 2 as decimal(9, 2))', '0.58'],
  ["Day = '2026-01-31 10:00'", 'false'],
  ["Day + interval 1 month between date '2026-02-01' and '2026-02-28' and not Price is null", 'true'],
  ["trim(both 'U' from Cur) || substring(Cur from 1 for 1) || Cur[1:2] || position('D' in Cur)", 'SDUUS3'],
  ['nullif(Price, 0.250) is not distinct from null', 'true'],
  ['extract(year from Day) - -Price', '2026.25'],
])('%s is %s', async (formula, value) => {
  const { kept, text } = await calculate(formula);
  expect(kept?.[0].at(-1), text).toBe(value);
});

test.each([
  ['sqrt(Price) > 0', 'no exact result'],
  ['pow(Rate, Price)', 'no exact result'],
  ["cast('1.5' as double)", 'may round'],
  ['coalesce(Big, 1 / 3)', 'over 15 digits'],
  ["format('{}', Big + 0.5)", 'over 15 digits'],
  [`0.${'1'.repeat(40)}`, 'up to 38 digits'],
  ['Big * Big * Big', 'Overflow'],
])('%s is an error', async (formula, words) => {
  expect(await calculate(formula)).toMatchObject({
    problem: { code: 'formula' },
    text: expect.stringContaining(words),
  });
});
