import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nativeCommand, ourCommand } from './contenders';
import { databaseContests } from './databases';
import { growthContests } from './growth';
import {
  faultyInputs,
  KEYS,
  missingInputs,
  monthEndInputs,
  readingInputs,
  referenceInputs,
  repeatInputs,
} from './inputs';
import { missingSql, monthEndSql, repeatsSql } from './peers/sql';
import { trinoContests } from './trino';

const VERDICT = `await press('main button', 'Run');
  return Number(/[\\d,]+/.exec((await found('[data-testid=verdict]')).textContent)[0].replaceAll(',', ''));`;

const SUGGESTED = '[aria-label="Suggested checks"] button';
const COUNT = (word) => `Number(/([\\d,]+) ${word}/.exec(line.textContent)[1].replaceAll(',', ''))`;

/** From the drop to a suggested check's count on the screen. */
const COUNTS = {
  missing: () => `drop();
    const line = await found('${SUGGESTED}', ' missing');
    return ${COUNT('missing')};`,
  repeats: (keys) => `drop();
    const line = await found('${SUGGESTED}', /on ${keys.join(', ')}[\\d,]+ rows, /);
    return ${COUNT('repeated')};`,
};

/** A user's clicks, from the drop to the run's verdict. */
const CLICKS = {
  missing: () => `drop();
    await press('${SUGGESTED}', ' against ');
    await found('h3', 'Matching Fields');
    ${VERDICT}`,
  repeats: (keys, isSuggested = true) => `drop();
    ${isSuggested ? `await press('${SUGGESTED}', 'on ${keys.join(', ')}');` : `await press('[aria-label="Just added"] button', 'Delete Multiple Keys');`}
    await found('h3', 'Key Fields');
    for (const key of ${JSON.stringify(isSuggested ? [] : keys)}) await press('section label', key);
    await press('button', 'Add sort field');
    ${VERDICT}`,
};
const TITLES = { missing: 'Check Missing Keys', repeats: 'Delete Multiple Keys' };
const MONTH_END = 'twelve files in three layouts, with an amount';
const inputsOf = (work, shape) => (work === 'missing' ? missingInputs(shape) : repeatInputs(shape));
const describe = ({ rows, key = 'composite', wide, repeats, missing, crlf }) =>
  [
    `${rows.toLocaleString('en-US')} rows`,
    `${key} key`,
    wide && '60 fields',
    crlf && 'CRLF',
    repeats && `${repeats * 100}% repeats`,
    missing && `${missing * 100}% missing`,
  ]
    .filter(Boolean)
    .join(', ');

const LOAD = `const [target, source] = [await ask('addDataset', { uploads: [await hand(files[0])] }), await ask('addDataset', { uploads: [await hand(files[1])] })];
  const pairs = (ignore) => ['Company', 'Account'].map((field) => ({ target: field, source: field, ignore }));
  const dtp = (match) => ({ name: 'Check', operations: [{ operation: 'check-missing-keys', target, source, match }] });`;

/** Each contest has a title and its entrants, ours first. `alike` says that all must give the same answer. */
export function contests({ ours, peer }, rows) {
  const operation = (work, shape) => {
    const [files, keys] = [inputsOf(work, shape), KEYS[shape.key ?? 'composite'].fields];
    const inMemory = {
      'PapaParse with a Map': 'papaParse',
      Arquero: 'arquero',
      'DuckDB-WASM, load then query': 'loadThenQuery',
    };
    const peers = Object.entries(shape.everyPeer && shape.rows <= 1e6 ? inMemory : {});
    // Fields that mostly repeat are not suggested as a key, so their count takes clicks.
    const isSuggested = (shape.repeats ?? 0) < 0.1;
    const entrants = {
      'DuckDB-WASM, off the file': peer('offTheFile', work, files, keys),
      ...(isSuggested && { 'Tieout, to the count': ours(files, COUNTS[work](keys)) }),
      'Tieout, to the saved run': ours(files, CLICKS[work](keys, isSuggested)),
      ...Object.fromEntries(peers.map(([label, name]) => [label, peer(name, work, files, keys)])),
    };
    return { title: `${TITLES[work]}: ${describe(shape)}`, alike: true, entrants };
  };

  return {
    'month-end'() {
      const { ledgers, chart, whole } = monthEndInputs(rows);
      const entrants = {
        'DuckDB-WASM, one file in one layout': peer('offTheFile', 'monthEnd', [whole, chart], KEYS.composite.fields),
        'Tieout, to the count and amount': ours([...ledgers, chart], COUNTS.missing()),
        'Tieout, to the saved run': ours([...ledgers, chart], CLICKS.missing()),
      };
      return [{ title: `Month end, ${MONTH_END}: ${describe({ rows })}`, alike: true, entrants }];
    },

    operations: () => [operation('missing', { rows }), operation('repeats', { rows, repeats: 0.01 })],

    peers: () => [
      operation('missing', { rows, everyPeer: true }),
      operation('repeats', { rows, repeats: 0.01, everyPeer: true }),
    ],

    shapes: () => [
      ...[
        { key: 'integer' },
        { key: 'long' },
        { wide: true, rows: Math.min(rows, 1e6) },
        { crlf: true },
        { missing: 0.5 },
      ].map((shape) => operation('missing', { rows, ...shape })),
      ...[{ key: 'integer', repeats: 0.01 }, { repeats: 0.8 }].map((shape) => operation('repeats', { rows, ...shape })),
    ],

    reading() {
      const { clean, german, irregular, report } = readingInputs(rows);
      const read = (file) =>
        ours(
          [file],
          `const { draft, rowCount } = await ask('tryReading', { uploads: [await hand(files[0])], reading: {} });
          await ask('describeFields', { draft });
          return rowCount;`,
        );
      const entrants = {
        'DuckDB-WASM read_csv, clean': peer('loadThenQuery', 'read', [clean]),
        'Tieout, clean': read(clean),
        'Tieout, Windows-1252 with a title': read(german),
        'Tieout, irregular': read(irregular),
      };
      return [
        { title: `Read and type every field: ${describe({ rows })}`, alike: true, entrants },
        {
          title: `Read and type a printed report: ${rows.toLocaleString('en-US')} lines`,
          entrants: { 'Tieout, a clean file': read(clean), 'Tieout, with headings and subtotals': read(report) },
        },
      ];
    },

    workbooks() {
      const [[ledger, chart], { workbook }] = [missingInputs({ rows }), readingInputs(rows)];
      const report = (format) =>
        ours(
          [ledger, chart],
          `${LOAD}
          const { run, operations } = await ask('run', { dtp: { name: 'Check', operations: [{ ...dtp(pairs()).operations[0], sourceFilter: "Name <> 'Rent'" }] } });
          restart();
          await ask('report', { audit: run, format: '${format}' });
          return operations[0].counts.missingRows;`,
        );
      const flags = KEYS.composite.fields.flatMap((key) => ['--match', key]);
      const anomalies = join(dirname(ledger), `anomalies-${rows}.csv`);
      ourCommand(
        ['check-missing-keys', ledger, chart, ...flags, '--source-filter', "Name <> 'Rent'", '--report', anomalies],
        'missingRows',
      )();
      return [
        {
          title: `A workbook: ${describe({ rows: rows / 5 })}`,
          entrants: {
            'SheetJS, only reading': peer('sheetJs', 'read', [workbook]),
            'Tieout, to the count': ours([workbook, chart], COUNTS.missing()),
            'Tieout, to the saved run': ours([workbook, chart], CLICKS.missing()),
          },
        },
        {
          title: 'Write a report',
          alike: true,
          entrants: {
            'SheetJS, the same rows': peer('sheetJs', 'write', [anomalies]),
            'Tieout, XLSX': report('xlsx'),
            'Tieout, CSV': report('csv'),
            'Tieout, HTML': report('html'),
          },
        },
      ];
    },

    growth: () => growthContests(ours),

    workspace() {
      const files = missingInputs({ rows });
      const reopen = ours(
        files,
        `${LOAD}
        for (let run = 0; run < 200; run++) await ask('run', { dtp: { name: 'Nightly', operations: [{ operation: 'check-missing-keys', target: source, source, match: pairs(), targetFilter: 'false' }] } });`,
        async (page) => {
          await page.reload({ waitUntil: 'commit' });
          return page.evaluate(
            "found('main tr', 'Nightly').then(() => ({ answer: 200, seconds: performance.now() / 1000 }))",
          );
        },
      );
      const previewed = (again) =>
        ours(
          files,
          `${LOAD}
          const preview = async (ignore) => (await ask('preview', { id: '', dtp: dtp(pairs(ignore)) })).audit.operations[0].counts.missingRows;
          ${again ? "await preview(); restart(); return preview(['case']);" : 'return preview();'}`,
        );
      return [
        {
          title: `Preview again with an option changed: ${describe({ rows })}`,
          alike: true,
          entrants: { Again: previewed(true), 'First time': previewed(false) },
        },
        {
          title: `Reopen a workspace of ${rows.toLocaleString('en-US')} rows and 200 runs, until the Cockpit shows`,
          entrants: { Tieout: reopen },
        },
      ];
    },

    references() {
      const files = referenceInputs(rows);
      const script = `const names = [];
        for (const file of files) names.push(await ask('addDataset', { uploads: [await hand(file)] }));
        const references = ['Product', 'Customer'].map((field, at) => ({ source: names[at + 1], match: [{ target: field, source: field }] }));
        const { operations } = await ask('run', { dtp: { name: 'Resolve', operations: [{ operation: 'resolve-missing-references', target: names[0], references }] } });
        return operations[0].counts.placeholdersAdded;`;
      const entrants = {
        Tieout: ours(files, script),
        'SQL on DuckDB-WASM': peer('loadThenQuery', 'references', files),
      };
      return [
        {
          title: `Resolve Missing References: ${rows.toLocaleString('en-US')} facts, two references`,
          alike: true,
          entrants,
        },
      ];
    },

    causes() {
      const contest = (size) => {
        const files = faultyInputs(size);
        const check = `const { run } = await ask('run', { dtp: { name: 'Check', operations: [{ operation: 'check-missing-keys', target, source, match: [{ target: 'Supplier', source: 'Supplier' }] }] } });`;
        const causes = `restart();
          return (await ask('causes', { audit: run, operation: 0, set: 0 })).causes.reduce((sum, { keys }) => sum + keys, 0);`;
        return {
          title: `Causes: ${(size / 100).toLocaleString('en-US')} missing keys against ${size.toLocaleString('en-US')} names`,
          alike: true,
          entrants: {
            'Tieout, drop to verdict': ours(files, CLICKS.missing()),
            'Tieout, causes': ours(files, LOAD + check + causes),
          },
        };
      };
      return [contest(rows / 10), contest(rows)];
    },

    split: () => [
      {
        title: `Split a report twelve ways: ${(rows / 10).toLocaleString('en-US')} anomalies`,
        entrants: {
          Tieout: ours(
            missingInputs({ rows: rows / 10 }),
            `${LOAD}
            const month = { operation: 'calculate-field', target, field: 'Month', formula: 'month(Posted)' };
            const { run, operations } = await ask('run', { dtp: { name: 'Check', operations: [month, { ...dtp(pairs()).operations[0], sourceFilter: 'false', amount: 'Amount' }] } });
            restart();
            await ask('splitReport', { audit: run, field: 'Month' });
            return operations[1].counts.missingRows;`,
          ),
        },
      },
    ],

    feel() {
      // A smaller run may be over before it can be cancelled.
      const size = Math.max(rows, 1e7);
      const files = missingInputs({ rows: size });
      const sorted = `${LOAD}
        const view = { table: { dataset: target }, sort: { field: 'Amount', descending: true } };
        await ask('page', { view, from: 0, to: 100 });
        restart();
        return (await ask('page', { view, from: ${size * 0.7}, to: ${size * 0.7 + 100} })).rows.length;`;
      const cancel = `drop();
        await found('nav a', 'chart');
        await press('[aria-label="Just added"] button', 'Delete Multiple Keys');
        await press('[role=menuitem]', 'ledger');
        await found('h3', 'Key Fields');
        await press('main button', 'Run');
        await found('.waiting button', 'Cancel');
        restart();
        await press('.waiting button', 'Cancel');
        await found('[data-testid=verdict], [role=alert]', 'Cancelled');`;
      return [
        {
          title: `Feel: ${describe({ rows: size })}`,
          entrants: { 'Tieout, a page of a sorted grid': ours(files, sorted), 'Tieout, cancel': ours(files, cancel) },
        },
      ];
    },

    /** For --rows 40e6, and so run only when asked for. */
    ...(rows > 1e7 && {
      size() {
        const [files, repeats] = [missingInputs({ rows }), repeatInputs({ rows: rows / 2 })];
        const download = (button) => async (page, result) => {
          const since = performance.now();
          const [file] = await Promise.all([
            page.waitForEvent('download', { timeout: 900_000 }),
            page.getByRole('button', { name: button, exact: true }).click(),
          ]);
          const bytes = statSync(await file.path()).size;
          return {
            ...result,
            answer: `${result.answer} rows, ${bytes} bytes downloaded`,
            seconds: result.seconds + (performance.now() - since) / 1000,
          };
        };
        const keys = KEYS.composite.fields;
        const limited = ourCommand(
          ['check-missing-keys', ...files, ...keys.flatMap((key) => ['--match', key]), '--memory-limit', '1GB'],
          'missingRows',
        );
        return [
          {
            title: `Check Missing Keys and its report: ${describe({ rows })}`,
            entrants: {
              Tieout: ours(files, CLICKS.missing(), download('Download report')),
              'Tieout CLI, 1 GB limit': limited,
            },
          },
          {
            title: `Delete Multiple Keys and its result: ${describe({ rows: rows / 2 })}`,
            entrants: { Tieout: ours(repeats, CLICKS.repeats(keys), download('Download result')) },
          },
        ];
      },
    }),

    ...(process.env.TIEOUT_POSTGRES && { databases: () => databaseContests(rows) }),

    ...(process.env.TIEOUT_TRINO && { trino: trinoContests }),

    cli() {
      const keys = KEYS.composite.fields;
      const [[ledger, chart], [repeats]] = [missingInputs({ rows }), repeatInputs({ rows })];
      const monthRows = Math.min(rows, 3e6);
      const month = monthEndInputs(monthRows);
      const flags = (flag) => keys.flatMap((key) => [flag, key]);
      const scan = (file) => `read_csv('${file}')`;
      const pair = (title, args, count, sql) => ({
        title: `CLI, ${title}: ${describe({ rows })}`,
        alike: true,
        entrants: { Tieout: ourCommand(args, count), 'SQL on native DuckDB': nativeCommand(sql) },
      });
      return [
        pair(
          TITLES.missing,
          ['check-missing-keys', ledger, chart, ...flags('--match')],
          'missingRows',
          missingSql(scan(ledger), scan(chart), keys),
        ),
        pair(
          TITLES.repeats,
          ['delete-multiple-keys', repeats, ...flags('--key'), '--sort', 'Amount desc'],
          'deletedRows',
          repeatsSql(scan(repeats), keys),
        ),
        {
          ...pair(
            '',
            [
              'check-missing-keys',
              join(dirname(month.ledgers[0]), '*.csv'),
              month.chart,
              ...flags('--match'),
              '--amount',
              'Amount',
            ],
            'missingRows',
            monthEndSql(scan(month.whole), scan(month.chart), keys),
          ),
          title: `CLI, ${MONTH_END}: ${describe({ rows: monthRows })}`,
        },
      ];
    },
  };
}
