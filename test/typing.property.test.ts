import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detect } from '../src/core/query/detection';
import { CellSurvey } from '../src/core/query/survey';
import { SEED } from './reference';
import { csv, tieout } from './support';

const digits = fc.constantFrom(
  '0',
  '00',
  '1',
  '02',
  '7',
  '10',
  '12',
  '13',
  '31',
  '100',
  '200',
  '007',
  '450',
  '2025',
  '2026',
  '4711',
  '10203',
);
/** Each `#` stands for digits. */
const TEMPLATES = [
  ['#', '-#', '#.#', '#,#', '#,#.#', '#.#,#', '#.#.#', '(#.#)', '#.#-', '# #,#', '#%', '#.#%', '0.#', '0.00'],
  [
    'CHF\u00a0#',
    'CHF\u00a0#.#',
    'CHF #',
    'CHF#.#',
    'USD #',
    '#.# EUR',
    '$#',
    '€ #,#',
    'Fr. #',
    'kr #',
    'R$#',
    'CHF -',
    ' -  ',
    '-',
  ],
  ['#.# Dr', '#.# Cr', '# D', '#,#H', '0.00', '#.#', '#.#E+#', '#E#', '# kg'],
  ['#/#/#', '#.#.#', '#-#-#', '#.#', '#-#', '#/#', '#.#.#.', '00.00.0000', '#-#-# #:#', '#. #. #'],
  ['Oct-#', 'Mär #', 'okt. #', '# Dez #', 'Dec #, #', 'Mo, #.#.#', '#-OCT-#', '# окт. #', 'Oct/#', 'ABC-#', 'PO-#'],
  ['INV#', 'INV #', 'N#', 'Acme', 'n/a', 'N/A', 'NA', 'NULL', 'Null', 'n.a.', ' ', 'tbc', 'Nantes', 'May'],
];
const cellOf = (templates) =>
  fc.tuple(fc.constantFrom(...templates), fc.array(digits, { minLength: 6, maxLength: 6 })).map(([template, parts]) => {
    let at = 0;
    return template.replaceAll('#', () => parts[at++]);
  });
/** Most cells follow a few templates of one family, as in a real column. */
const columns = fc
  .constantFrom(...TEMPLATES)
  .chain((family) =>
    fc.tuple(fc.subarray(family, { minLength: 1, maxLength: 2 }), fc.subarray(TEMPLATES.flat(), { maxLength: 2 })),
  )
  .chain(([usual, rare]) =>
    fc.array(fc.oneof({ arbitrary: cellOf(usual), weight: 8 }, cellOf([...usual, ...rare])), {
      minLength: 6,
      maxLength: 40,
      size: 'max',
    }),
  );

const { call, uploads, session } = tieout();
const job = { signal: new AbortController().signal, report() {} };
/** Which cells are shown as examples may differ. */
const typing = ({ type, filled, nulls, reading, rival, odd, codes, textAsKeys }) => ({
  ...{ type, filled, nulls, codes, textAsKeys, odd: odd?.count, rival: rival?.format },
  reading: reading && { ...reading, days: undefined, names: undefined },
});

test('typing from shapes equals typing from all cells', () =>
  fc.assert(
    fc.asyncProperty(
      columns,
      fc.constantFrom(undefined, undefined, 'number-point', 'number-comma', 'date-dmy'),
      async (cells, format) => {
        const content = csv([['v', 'k'], ...cells.map((cell) => [cell, 'x'])], ';');
        const reading = { header: true, headerLine: 1, separator: ';', footer: 'keep' };
        const { draft } = await call('tryReading', { uploads: await uploads(content), reading });
        await session.backend.idle();
        const { workspace } = session.backend;
        const [{ table }, { loader, profiler, engine }] = [workspace.recall(draft), workspace.services];
        const field = { ...table.fields[0], format };
        const loadAll = () => loader.cells(table, field, job);
        const known = { name: 'v', chosen: !!format, format, markers: true };
        const outcome = (profile) => profile.then(typing, (error) => error.problem.code);

        const fromShapes = await outcome(profiler.profile({ ...table, fields: [field] }, field, job));
        expect(fromShapes).toEqual(
          await outcome(detect(new CellSurvey(engine, job, [], { loadSome: loadAll, loadAll }), known)),
        );
      },
    ),
    { seed: SEED, numRuns: Number(process.env.RUNS ?? 300) },
  ));
