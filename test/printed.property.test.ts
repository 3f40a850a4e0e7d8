import { expect, test } from 'vitest';
import { printedLedger } from './printed-ledgers';
import { seeded } from './seeded';
import { csv, tieout, workbook } from './support';

const { read } = tieout();
const RUNS = Number(process.env.RUNS ?? 200);
const FIRST = Number(process.env.FIRST_SEED ?? 1);
const seeds = Array.from({ length: RUNS }, (_, at) => (FIRST + at) * 7919);

test('a printed ledger reads back as exactly its postings, and agrees with its totals', async () => {
  for (const seed of seeds) {
    const { about, whole, rows } = printedLedger(seed);
    const { rows: found, account } = await read(whole);
    expect.soft([found, account.differences, account.doubts], about).toEqual([rows, [], undefined]);
  }
});

test('with one posting cut out it warns, or asks where no label and no other total proves the line a total', async () => {
  for (const seed of seeds) {
    const { about, cut, rows, hasLabels } = printedLedger(seed);
    const { rows: found, account } = await read(cut);
    const answer = hasLabels ? undefined : account.doubts?.[0]?.choices.find(({ label }) => /total/.test(label));
    const { differences, lines } = answer ? (await read(cut, answer.read)).account : account;
    expect.soft([differences?.length > 0, lines.rows], about).toEqual([true, rows.length - 1]);
    expect(found.length).toBeGreaterThanOrEqual(rows.length - 1);
  }
});

test('a plain table loses no row, also where a full one is the sum of those above', async () => {
  const NAMES = ['Acme', 'Total SA', 'Bolt & Sons Ltd', 'Summers', 'Page Group', 'The End Company', 'Balance Gym'];
  for (const seed of seeds) {
    const random = seeded(seed);
    const below = (count) => Math.floor(random() * count);
    const places = below(2) * 2;
    const makers = {
      Id: (n) => (seed % 2 ? `INV-${1001 + n}` : String(n + 1)),
      Day: () => `2026-03-${10 + below(19)}`,
      Customer: () => NAMES[below(NAMES.length)],
      Note: () => ['paid', 'sent again by post', 'see: letter'][below(3)],
    };
    const columns = Object.keys(makers).filter((name) => name === 'Customer' || random() < 0.6);
    const [rows, emptyShare] = [[], [0, 0.1, 0.4][below(3)]];
    for (let [n, length, sum] = [0, 1 + below(25), 0]; n < length; n++) {
      const isSum = n > 0 && random() < (n === length - 1 ? 0.6 : 0.1);
      const cents = isSum ? sum : (1 + below(90_000)) * (places ? 1 : 100);
      // A row may lack any cell but its first.
      const cells = [...columns.map((name) => makers[name](n)), (cents / 100).toFixed(places)];
      rows.push(cells.map((cell, c) => (c > 0 && !isSum && random() < emptyShare ? null : cell)));
      if (rows.at(-1).at(-1)) sum += cents;
    }
    const lines = [[...columns, 'Amount'], ...rows];
    const found = await read(below(4) ? csv(lines) : workbook({ S: lines }));
    expect.soft([found.fields, ...found.rows], `seed ${seed}`).toEqual(lines);
    expect.soft(found.account.differences, `seed ${seed}`).toBeUndefined();
  }
});
