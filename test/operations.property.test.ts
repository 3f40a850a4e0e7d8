import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameInFormula } from '../src/core/sql/formula';
import { keptRows, missingRows, SEED, tables, texts } from './reference';
import { csv, tieout } from './support';

const { missing, dedupe } = tieout();
const options = { reading: { header: true, separator: ',', total: 'keep' } };

test('Check Missing Keys agrees with nested loops', () =>
  fc.assert(
    fc.asyncProperty(tables, async ({ names, target, source, key }) => {
      const result = await missing(
        csv([names, ...texts(target)]),
        csv([names, ...texts(source)]),
        key.map((at) => names[at]),
        {},
        options,
      );
      const expected = missingRows(target, source, key);
      expect(result.found, result.text).toEqual(texts(expected));
      expect(result.counts.missingKeys).toBe(
        new Set(expected.map((row) => JSON.stringify(key.map((at) => row[at].value)))).size,
      );
    }),
    { seed: SEED, numRuns: 100 },
  ));

const FOLDS = {
  spaces: (text) => text.trim() || null,
  accents: (text) => text.normalize('NFD').replace(/\p{M}/gu, ''),
  case: (text) => text.toLowerCase(),
  'leading-zeros': (text) => text.replace(/^0+(?=[\p{L}\p{N}])/u, ''),
};

test('under any options, no repeat is passed over', () => {
  const piece = fc.constantFrom(
    '0',
    '1',
    '.',
    '.10',
    'a',
    'A',
    'é',
    'E\u0301',
    '\u212a',
    'K',
    ' ',
    '\t',
    '\u00a0',
    '"',
    '-',
  );
  const cells = fc.array(
    fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join('')),
    { minLength: 2, maxLength: 40 },
  );
  return fc.assert(
    fc.asyncProperty(cells, fc.subarray(Object.keys(FOLDS)), fc.boolean(), async (keys, ignore, titled) => {
      const file = (titled ? 'Title\n\n' : '') + csv([['k', 'n'], ...keys.map((key, n) => [key, `row ${n}`])]);
      const reading = { headerLine: titled ? 3 : 1, ...options.reading, types: [{ field: 'k', as: 'text' }] };
      const { counts, text } = await dedupe(file, [{ field: 'k', ignore }], 'n', {}, { reading });
      const folded = keys
        .filter((key) => key.trim())
        .flatMap((key) => ignore.reduce((left, option) => left && FOLDS[option](left), key.normalize()) ?? []);
      expect(counts.deletedRows, text).toBe(folded.length - new Set(folded).size);
    }),
    { seed: SEED, numRuns: 150 },
  );
});

test('Delete Multiple Keys agrees with sorting each key’s rows', () =>
  fc.assert(
    fc.asyncProperty(
      tables,
      fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 2 }),
      fc.boolean(),
      async ({ names, target, key }, terms, allFields) => {
        const order = terms.map(([n, descending]) => [n % names.length, descending]);
        const sort = order
          .map(([at, descending]) => `${nameInFormula(names[at])} ${descending ? 'desc' : ''}`)
          .join(', ');
        const result = await dedupe(
          csv([names, ...texts(target)]),
          allFields ? [] : key.map((at) => names[at]),
          sort,
          {},
          options,
        );
        const every = names.map((_, at) => at);
        const expected = keptRows(
          target,
          allFields ? every : key,
          order.length ? order : every.map((at) => [at, false]),
        );
        expect(result.kept, result.text).toEqual(texts(expected));
        expect(result.found).toEqual(texts(target.filter((row) => !expected.includes(row))));
      },
    ),
    { seed: SEED, numRuns: 100 },
  ));

test('ranges find the rows that nested loops find, as valid-between and as a condition', () => {
  const day = fc.option(fc.integer({ min: 10, max: 20 }).map((n) => `2026-01-${n}`));
  const key = fc.constantFrom('a', 'b', null);
  const rows = (...cells) => fc.array(fc.tuple(key, ...cells), { maxLength: 12 });
  return fc.assert(
    fc.asyncProperty(
      rows(day),
      rows(day, day),
      fc.boolean(),
      fc.boolean(),
      async (some, others, isPaired, isFormula) => {
        const postings = [['a', '2026-01-15'], ...some].map((row, at) => [...row, `row ${at}`]);
        const versions = [['b', '2026-01-14', '2026-01-15'], ...others].map((row) => [...row, 'name']);
        const settings = isFormula
          ? { conditions: ['target.d >= source.since AND target.d <= source.until'] }
          : { validBetween: [{ date: 'd', from: 'since', to: 'until' }] };
        const { found = [], text } = await missing(
          csv([['k', 'd', 'n'], ...postings]),
          csv([['k', 'since', 'until', 'n'], ...versions]),
          isPaired ? ['k'] : [],
          settings,
          options,
        );
        // An empty bound is open in valid-between, and fails a formula.
        const meets = ([k, d], [own, since, until]) =>
          (!isPaired || (k && k === own)) &&
          d &&
          (since ? since <= d : !isFormula) &&
          (until ? d <= until : !isFormula);
        expect(found, text).toEqual(postings.filter((row) => !versions.some((version) => meets(row, version))));
      },
    ),
    { seed: SEED, numRuns: 60 },
  );
});
