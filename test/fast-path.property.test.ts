// The scanner and the planner only save time. Here the same rows go through them, and through the CSV parser and SQL alone.
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import * as amounts from '../src/core/findings/amounts-in-pass';
import * as preparing from '../src/core/planner/prepare';
import * as repeats from '../src/core/planner/repeats';
import { keptRows } from '../src/core/tables/rows';
import { runPart, SIZES } from '../src/core/tables/scan/part';
import { SEED } from './reference';
import { tieout } from './support';

const { session, missing, dedupe } = tieout();
const USUAL_SIZES = { ...SIZES };
const numRuns = Number(process.env.RUNS ?? 40);

// Two helpers that work on this thread, so that each file is cut into three shares on any machine.
const helper = async (part, job) => (await runPart(session.store, structuredClone(part), job)).result;
session.store.helpers.push(helper, helper);

afterEach(() => {
  vi.restoreAllMocks();
  Object.assign(SIZES, USUAL_SIZES);
});

const piece = fc.constantFrom('a', 'A', '0', '7', ' ', ',', ';', '"', '\t', 'é', 'e\u0301', '東', '😀', '\u00a0', '-');
const key = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
const layout = fc.record({
  separator: fc.constantFrom(',', ';', '|'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  quotesAll: fc.boolean(),
  title: fc.boolean(),
  endsLastLine: fc.boolean(),
});
const job = fc.record({
  keys: fc.array(fc.tuple(key, fc.constantFrom('X', 'x', 'ß', '')), { minLength: 1, maxLength: 12 }),
  picks: fc.array(fc.tuple(fc.nat(), fc.option(fc.integer({ min: -99_999, max: 99_999 }))), {
    minLength: 6,
    maxLength: 60,
  }),
  known: fc.array(fc.nat(), { minLength: 3, maxLength: 12 }),
  layouts: fc.array(layout, { minLength: 1, maxLength: 3 }),
  ignore: fc.subarray(['case', 'spaces', 'accents', 'leading-zeros']),
  // Reads of a few bytes end inside every quote and character, and so few bits make nearly all hashes collide.
  sizes: fc.record({
    read: fc.oneof(fc.integer({ min: 1, max: 7 }), fc.integer({ min: 33, max: 200 })),
    batch: fc.integer({ min: 1, max: 80 }),
    part: fc.integer({ min: 20, max: 400 }),
    piece: fc.integer({ min: 1, max: 9 }),
    trial: fc.constantFrom(1, 2, 1000),
    hashBits: fc.constantFrom(0, 2, 6),
  }),
});

/** An empty line among the rows makes a file irregular, and so sends it through the CSV parser. */
function written(name, rows, { separator, lineEnd, quotesAll, title, endsLastLine }, isIrregular) {
  const spelled = (cell) =>
    (quotesAll && cell) || cell.includes('"') || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = rows.map((row) => row.map(spelled).join(separator));
  if (isIrregular) lines.splice(2, 0, '');
  return { name, content: [...(title ? ['Ledger', ''] : []), ...lines].join(lineEnd) + (endsLastLine ? lineEnd : '') };
}

function filesOf({ keys, picks, known, layouts }, isIrregular) {
  const rows = picks.map(([pick, cents], at) => [
    `Posting ${at}`,
    ...keys[pick % keys.length],
    cents === null ? '' : (cents / 100).toFixed(2),
  ]);
  const ledgers = layouts.map((own, file) => {
    const share = rows.filter((_, at) => at % layouts.length === file);
    return written(`${file}.csv`, [['Text', 'Account', 'Unit', 'Amount'], ...share], own, isIrregular);
  });
  const chart = known.map((pick, at) => [...keys[pick % keys.length], `Name ${at}`]);
  return [ledgers, written('chart.csv', [['Account', 'Unit', 'Name'], ...chart], layouts.at(-1), isIrregular)];
}

function withoutShortcuts() {
  const { prepare } = preparing;
  vi.spyOn(preparing, 'prepare').mockImplementation((services, all, within) =>
    prepare(
      services,
      all.map((wanted) => ({ ...wanted, asks: undefined })),
      within,
    ),
  );
  vi.spyOn(repeats, 'rowsThatMayRepeat').mockImplementation(({ files }, table) => keptRows(files, table));
  vi.spyOn(amounts, 'amountsInPass').mockResolvedValue(undefined);
}

const reading = { types: ['Account', 'Unit'].map((field) => ({ field, as: 'text' })), total: 'keep' };
const OPERATIONS = {
  'Check Missing Keys': ([ledgers, chart], ignore) =>
    missing(ledgers, chart, ['Account', 'Unit'], { ignore, amount: 'Amount' }, { reading }),
  'Delete Multiple Keys': ([ledgers], ignore) =>
    dedupe(ledgers, [{ field: 'Account', ignore }, 'Unit'], 'Amount desc', { amount: 'Amount' }, { reading }),
};

test.each(Object.entries(OPERATIONS))('%s gives what plain SQL gives, wherever the bytes are cut', (_, operation) =>
  fc.assert(
    fc.asyncProperty(job, async (given) => {
      const outcome = async (isIrregular) => {
        const { status, counts, totals, found, kept, problem } = await operation(
          filesOf(given, isIrregular),
          given.ignore,
        );
        expect(problem).toBeUndefined();
        return { status, counts, totals, found, kept };
      };
      Object.assign(SIZES, given.sizes);
      const fast = await outcome(false);
      Object.assign(SIZES, USUAL_SIZES);
      withoutShortcuts();
      const plain = await outcome(true).finally(() => {
        expect(preparing.prepare).toHaveBeenCalled();
        vi.restoreAllMocks();
      });
      expect(fast).toEqual(plain);
    }),
    { seed: SEED, numRuns },
  ),
);
