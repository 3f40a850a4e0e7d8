import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED } from './reference';
import { csv, tieout } from './support';

// The reference holds each number as a whole number of 10^-60, which no formula here outgrows.
const ONE = 10n ** 60n;
const exactly = (text) => {
  if (text === null) return null;
  const [whole, fraction = ''] = text.split('.');
  return BigInt(whole + fraction.padEnd(60, '0'));
};
const abs = (x) => (x < 0n ? -x : x);
const stepOf = (places) => 10n ** BigInt(60 - places);
const cut = (x, places) => x - (x % stepOf(places));
const rounded = (x, places) => cut(x + ((x < 0n ? -1n : 1n) * stepOf(places)) / 2n, places);
const floor = (x) => (cut(x, 0) > x ? cut(x, 0) - ONE : cut(x, 0));
const toEven = (x, places) =>
  abs(x % stepOf(places)) * 2n === stepOf(places) && (cut(x, places) / stepOf(places)) % 2n === 0n
    ? cut(x, places)
    : rounded(x, places);

const FIELDS = {
  whole: ['0', '7', '-3', '250', null],
  big: ['12345678901234567', '-9007199254740993', '5', null],
  price: ['0.25', '-10.25', '0.30', '0.00', '1234.55', null],
  rate: ['0.0049', '1.0838', '-0.5000', '0.1000', null],
  fine: ['0.0000001', '2.5000000', '-0.0000005', null],
};
const NAMES = Object.keys(FIELDS);

/** A formula's text, and its value in a row. */
const strict = (text, work, ...parts) => ({
  text,
  value: (row) => {
    const values = parts.map((part) => part.value(row));
    return values.includes(null) ? null : work(...values);
  },
});
const filled = (row, parts) => parts.map((part) => part.value(row)).filter((value) => value !== null);
const places = fc.integer({ min: -2, max: 5 });

const { number, condition } = fc.letrec((tie) => {
  const [n, c] = [tie('number'), tie('condition')];
  const of = (parts, make) => fc.tuple(...parts).map((each) => make(...each));
  const binary = (sign, work) => of([n, n], (a, b) => strict(`(${a.text} ${sign} ${b.text})`, work, a, b));
  const call = (name, work) => of([n], (a) => strict(`${name}(${a.text})`, work, a));
  const rounding = (name, work) =>
    of([n, places], (a, to) => strict(`${name}(${a.text}, ${to})`, (x) => work(x, to), a));
  const choosing = (name, pick) =>
    of([n, n], (...all) => ({
      text: `${name}(${all.map(({ text }) => text)})`,
      value: (row) => pick(filled(row, all)) ?? null,
    }));
  const branch = (write) =>
    of([c, n, n], (when, a, b) => ({
      text: write(when.text, a.text, b.text),
      value: (row) => (when.value(row) ? a : b).value(row),
    }));
  const sorted = (values) => values.toSorted((a, b) => Number(a - b));
  return {
    number: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'formula' },
      fc.oneof(
        fc.constantFrom(...NAMES).map((name) => ({ text: name, value: (row) => exactly(row[name]) })),
        fc
          .constantFrom(['0.1', '0.1'], ['3', '3'], ['2.5e-3', '0.0025'], ['1e2', '100'], ['0.005', '0.005'])
          .map(([text, plain]) => ({ text, value: () => exactly(plain) })),
      ),
      binary('+', (a, b) => a + b),
      binary('-', (a, b) => a - b),
      binary('*', (a, b) => (a * b) / ONE),
      binary('%', (a, b) => (b === 0n ? null : a % b)),
      of([n, n, n], (a, b, d) =>
        strict(`(${a.text} - ${b.text} * ${d.text})`, (x, y, z) => x - (y * z) / ONE, a, b, d),
      ),
      call('abs', abs),
      call('floor', floor),
      call('ceil', (x) => -floor(-x)),
      call('trunc', (x) => cut(x, 0)),
      of([n], (a) => strict(`pow(${a.text}, 2)`, (x) => (x * x) / ONE, a)),
      of([n], (a) => strict(`cast(${a.text} as decimal)`, (x) => x, a)),
      rounding('round', rounded),
      rounding('trunc', cut),
      rounding('round_even', toEven),
      choosing('coalesce', (values) => values[0]),
      choosing('ifnull', (values) => values[0]),
      choosing('least', (values) => sorted(values)[0]),
      choosing('greatest', (values) => sorted(values).at(-1)),
      of([n, n], (a, b) => ({
        text: `nullif(${a.text}, ${b.text})`,
        value: (row) => (a.value(row) === b.value(row) ? null : a.value(row)),
      })),
      branch((when, a, b) => `case when ${when} then ${a} else ${b} end`),
      branch((when, a, b) => `if(${when}, ${a}, ${b})`),
    ),
    condition: fc.oneof(
      { depthIdentifier: 'formula' },
      of([n, n], (a, b) => strict(`${a.text} > ${b.text}`, (x, y) => x > y, a, b)),
      of([n, n], (a, b) => strict(`${a.text} = ${b.text}`, (x, y) => x === y, a, b)),
      of([n], (a) =>
        strict(`${a.text} in (0.1, '0.254', 7)`, (x) => ['0.1', '0.254', '7'].map(exactly).includes(x), a),
      ),
      of([n], (a) =>
        strict(`${a.text} between '0.001' and 2.5`, (x) => x >= exactly('0.001') && x <= exactly('2.5'), a),
      ),
    ),
  };
});

const { run } = tieout();
// The first row gives every field a cell, and so its type.
const rows = fc
  .array(fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.constantFrom(...FIELDS[name])]))), {
    minLength: 8,
    maxLength: 12,
  })
  .map((some) => [Object.fromEntries(NAMES.map((name) => [name, FIELDS[name][1]])), ...some]);

test('a formula without division gives the exact result, or says that its numbers are too large', async () => {
  let [answered, refused] = [0, 0];
  await fc.assert(
    fc.asyncProperty(fc.oneof(number, number, condition), rows, async ({ text: formula, value }, table) => {
      const T = csv([['k', ...NAMES], ...table.map((row) => ['x', ...NAMES.map((name) => row[name])])]);
      const { kept, text } = await run({ T }, { operation: 'calculate-field', target: 'T', field: 'c', formula });
      if (!kept) {
        refused++;
        expect(text, formula).toMatch(/overflow|out of range|could not (?:cast|convert)|scale|no exact result/i);
        return;
      }
      answered++;
      const results = kept
        .map((row) => row.at(-1))
        .map((cell) => (/true|false/.test(cell) ? cell === 'true' : exactly(cell)));
      expect(results, formula).toEqual(table.map(value));
    }),
    { seed: SEED, numRuns: Number(process.env.RUNS ?? 300) },
  );
  expect(refused).toBeLessThan(answered / 4);
});
