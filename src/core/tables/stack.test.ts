import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED } from '../../../test/reference';
import { csv, tieout } from '../../../test/support';
import { newestOf } from '../workspace/manifest';

const { add, dataset, dedupe, missing, session } = tieout();

test('joined files stay as they are, each with its own order of fields and its own decimal mark', async () => {
  await add('Ledger', [
    { name: 'us.csv', content: 'Account,Amount\nA,"1,200.50"\n' },
    { name: 'de.csv', content: 'Amount;Account\n1.300,25;B\n' },
  ]);
  const { table, files } = newestOf(await session.backend.workspace.manifest(), 'Ledger');
  expect(table.bodies[0].segments.map(({ file }) => file)).toEqual(files.map(({ file }) => file));
  expect(await dataset('Ledger')).toEqual([
    ['A', '1,200.50', 'us.csv'],
    ['B', '1300.25', 'de.csv'],
  ]);
});

test('a key is the same key in whichever file it is, however that file quotes or escapes it', () => {
  const key = fc.constantFrom('a', 'b', 'x"y', 'x""y', 'x,y', 'x;y', 'x\ty', 'x\x1bty', 'é', 'two\nlines');
  const file = fc.record({
    keys: fc.array(key, { minLength: 1, maxLength: 6 }),
    separator: fc.constantFrom(',', ';', '\t'),
    isTurned: fc.boolean(),
    quotesAll: fc.boolean(),
  });
  return fc.assert(
    fc.asyncProperty(
      fc.array(file, { minLength: 2, maxLength: 4 }),
      fc.uniqueArray(key, { minLength: 1 }),
      async (files, known) => {
        const uploads = files.map(({ keys, separator, isTurned, quotesAll }, at) => {
          const cell = (text) =>
            quotesAll || /["\n,;]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
          const rows = [['Key', 'Note'], ...keys.map((own, n) => [own, `row ${at} ${n}`])];
          const lines = rows.map((row) => `${(isTurned ? row.toReversed() : row).map(cell).join(separator)}\n`);
          return { name: `${at}.csv`, content: lines.join('') };
        });
        const all = files.flatMap(({ keys }) => keys);
        const options = { reading: { header: true, total: 'keep', footer: 'keep' } };
        const checked = await missing(
          uploads,
          csv([['Key', 'N'], ...known.map((own) => [own, 'n'])]),
          ['Key'],
          {},
          options,
        );
        expect(
          checked.found.map((row) => row[files[0].isTurned ? 1 : 0]),
          checked.text,
        ).toEqual(all.filter((own) => !known.includes(own)));
        expect((await dedupe(uploads, ['Key'], 'Note', {}, options)).counts.rowsOut).toBe(new Set(all).size);
      },
    ),
    { seed: SEED, numRuns: 40 },
  );
});
