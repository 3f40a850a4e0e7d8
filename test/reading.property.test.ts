import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { select } from '../src/core/base/engine';
import { totalLines } from '../src/core/reading/file-info';
import { SEED } from './reference';
import { tieout, workbook } from './support';

const { read, run, call, uploads, page, session } = tieout();
const two = (n) => String(n).padStart(2, '0');

const NUMBERS = [
  ['', '.', (n) => `-${n}`],
  [',', '.', (n) => `(${n})`],
  ['.', ',', (n) => `${n}-`],
  ["'", '.', (n) => `-${n}`],
  ['\u00a0', ',', (n) => `-${n} €`],
  [',', '.', (n) => `-$${n}`],
].map(([group, point, negative]) => (cents) => {
  const digits =
    String(Math.floor(Math.abs(cents) / 100)).replace(/\B(?=(\d{3})+$)/g, group) + point + two(Math.abs(cents) % 100);
  return cents < 0 ? negative(digits) : digits;
});
const DATES = [
  (y, m, d) => `${y}-${two(m)}-${two(d)}`,
  (y, m, d) => `${two(d)}.${two(m)}.${y}`,
  (y, m, d) => `${d}/${m}/${y}`,
  (y, m, d) => `${m}/${d}/${y % 100} 12:00 AM`,
  (y, m, d) => `${two(d)}-${'JanFebMarAprMayJunJulAugSepOctNovDec'.slice(m * 3 - 3, m * 3)}-${y}`,
  (y, m, d) => `${y}/${m}/${d}T01:30:00+01:30`,
];

const word = fc.string({ unit: fc.constantFrom(...'abc ,;|\t"\'\nüé€'), maxLength: 8 }).map((text) => `w${text}x`);
const records = fc.array(
  fc.record({
    name: fc.option(word),
    cents: fc.integer({ min: -1e9, max: 1e9 }),
    day: fc.tuple(
      fc.integer({ min: 2010, max: 2040 }),
      fc.integer({ min: 1, max: 12 }),
      fc.integer({ min: 13, max: 28 }),
    ),
  }),
  { minLength: 2, maxLength: 12 },
);
const layouts = fc.record({
  number: fc.constantFrom(...NUMBERS),
  date: fc.constantFrom(...DATES),
  separator: fc.constantFrom(',', ';', '\t', '|'),
  lineEnds: fc.constantFrom(['\n'], ['\r\n'], ['\r'], ['\r\n', '\n']),
  titles: fc.constantFrom([], ['Ledger export'], ['Ledger "Q4" export', '', 'Printed 2026-12-31', '']),
  quoteAll: fc.boolean(),
  trailingSeparator: fc.boolean(),
  gapEvery: fc.constantFrom(0, 3),
  headerEvery: fc.constantFrom(0, 4),
  saved: fc.constantFrom('utf8', 'bom', 'utf16', 'gzip', 'xlsx'),
});
const HEADER = ['id', 'name', 'amount', 'day'];

function write(items, layout) {
  const rows = items.map(({ name, cents, day }, at) => [`K${at}`, name, layout.number(cents), layout.date(...day)]);
  const lines = [...layout.titles.map((title) => [title]), HEADER];
  for (const [at, row] of rows.entries()) {
    if (at && at % layout.gapEvery === 0) lines.push(['']);
    if (at && at % layout.headerEvery === 0) lines.push(HEADER);
    lines.push(row);
  }
  const quote = (cell) =>
    layout.quoteAll || /["\n]/.test(cell) || cell.includes(layout.separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const line = (cells) =>
    cells.length === 1
      ? cells[0]
      : cells.map((cell) => quote(cell ?? '')).join(layout.separator) +
        (layout.trailingSeparator ? layout.separator : '');
  const text = lines.map((cells, at) => line(cells) + layout.lineEnds[at % layout.lineEnds.length]).join('');
  const content = {
    utf8: () => Buffer.from(text),
    bom: () => Buffer.from(`\ufeff${text}`),
    utf16: () => Buffer.from(`\ufeff${text}`, 'utf16le'),
    gzip: () => gzipSync(text),
    xlsx: () => workbook({ Sheet: lines }),
  }[layout.saved]();
  return { rows, content, lineCount: layout.saved === 'xlsx' ? lines.length : text.split(/\r\n?|\n/).length - 1 };
}

test('random tables in random layouts and formats read back equal, in text and in value', () =>
  fc.assert(
    fc.asyncProperty(records, layouts, async (items, layout) => {
      const { rows, content, lineCount } = write(items, layout);
      const result = await read(content);
      expect([result.fields, ...result.rows]).toEqual([HEADER, ...rows]);
      expect(totalLines(result.account.lines)).toBe(lineCount);

      const formula =
        "cast(amount * 100 as bigint) || ' ' || strftime(day, '%Y %-m %-d %H%M') || ' ' || coalesce(name, '')";
      const { kept, text } = await run(
        { T: content },
        { operation: 'calculate-field', target: 'T', field: 'seen', formula },
        // Times with an offset are asked about. These are meant in UTC.
        {
          reading: /[-+]\d\d:\d\d$/.test(rows[0][HEADER.indexOf('day')])
            ? { types: [{ field: 'day', as: 'date-ymd' }] }
            : undefined,
        },
      );
      expect(
        kept?.map((row) => row[4]),
        text,
      ).toEqual(items.map(({ cents, day, name }) => `${cents} ${day.join(' ')} 0000 ${name ?? ''}`));
    }),
    { seed: SEED, numRuns: 120 },
  ));

const damage = fc.array(
  fc.tuple(fc.nat(), fc.nat({ max: 6 }), fc.constantFrom('', '"', '""', '\n', '\r', ',', ';', '\0', '\xff', ' "')),
  { minLength: 1, maxLength: 3 },
);

test('random damage gives a refusal, or a result in which every line is accounted for and any loss is noted', () =>
  fc.assert(
    fc.asyncProperty(records, layouts, damage, async (items, layout, edits) => {
      let content = Buffer.from(write(items, layout).content).toString('latin1');
      for (const [at, cut, text] of edits)
        content = content.slice(0, at % content.length) + text + content.slice((at % content.length) + cut);
      const result = await read(Buffer.from(content, 'latin1')).catch((error) => error);
      if (result instanceof Error) {
        expect(result.problem, result.problem.detail).toMatchObject({ code: 'file' });
        return;
      }
      await result.describe();
      if (layout.saved !== 'utf8' && layout.saved !== 'bom') return;
      const intact = content.split(/\r\n?|\n/).filter((line) => /^"?K\d+"?[,;|\t]/.test(line)).length;
      if (result.rows.length < intact) expect(result.account.notes).not.toEqual([]);
      if (!content.includes('\r'))
        expect(totalLines(result.account.lines)).toBe(content.replace(/\n$/, '').split('\n').length);
    }),
    { seed: SEED, numRuns: 200 },
  ));

test('the engine and the screen see the same cells in whatever is taken as regular', () => {
  const cell = fc
    .string({ unit: fc.constantFrom(...'a ,"\\#\t\'é\ufeff'), maxLength: 4 })
    .chain((text) => fc.constantFrom(text.replace(/[",]/g, ''), `"${text.replaceAll('"', '""')}"`, text));
  const job = { signal: new AbortController().signal, report() {} };
  return fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 3 }),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      async (rows, end, ended) => {
        const content = ['p,q', ...rows.map((row) => row.join(','))].join(end) + (ended ? end : '');
        const tried = await call('tryReading', {
          uploads: await uploads(content),
          reading: { headerLine: 1, header: true, separator: ',' },
        }).catch(() => undefined);
        fc.pre(tried !== undefined);
        const { workspace } = session.backend;
        const { table } = workspace.recall(tried.draft);
        await session.backend.idle();
        await workspace.services.loader.load(table, table.fields, job);
        const loaded = await select(
          workspace.services.engine,
          `SELECT '>' || COLUMNS(*) FROM ${workspace.services.loader.rows(table, table.fields)}`,
          job,
        );
        expect(loaded.map((row) => row.slice(1).map((text) => text?.slice(1) ?? null))).toEqual(
          (await page({ table: { draft: tried.draft } })).rows.map((row) => row.slice(1)),
        );
      },
    ),
    { seed: SEED, numRuns: 400 },
  );
});
