import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { seeded } from './seeded';
import { BIN, cli, csv, scratchFolder, workbook } from './support';

const SALES = 'Category,Product,Price\nElectronics,Laptop,1329\nElectronics,Smartphone,800\nBooks,,20\n';
const CATALOGUE = 'Category,Name\nElectronics,Laptop\n';

test('a file large enough to be shared between two threads gives the results of a plain loop', () => {
  const file = scratchFolder();
  const random = seeded(12);
  const pick = (count) => Math.floor(random() * count);
  // The last rows bring a key, and a cell that makes its field text, which the first half never sees.
  const rows = Array.from({ length: 330_000 }, (_, n) => [
    `note, "${'x'.repeat(pick(20))}"`,
    `K${pick(3) ? '' : 'é'}${pick(400_000)}`,
    String(pick(9)),
    String(n),
  ]);
  rows.push(['last', 'Z', '07', '330000'], ['last', rows[0][1], rows[0][2], '330001']);
  const target = file('t.csv', csv([['note', 'k', 'part', 'n'], ...rows]));
  const keyOf = ([, k, part]) => `${k} ${part}`;
  const linesOf = (path) =>
    readFileSync(path, 'utf8')
      .trimEnd()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split(',').at(-1));

  const known = rows.filter((_, n) => n % 3 === 0);
  const source = file('s.csv', csv([['k', 'part'], ['Z', '7'], ...known.slice(0, -1).map(([, k, part]) => [k, part])]));
  cli([
    'check-missing-keys',
    target,
    source,
    '--match',
    'k',
    '--match',
    'part',
    '--no-causes',
    '--report',
    file('missing.csv'),
  ]);
  const keys = new Set(known.slice(0, -1).map(keyOf));
  expect(linesOf(file('missing.csv')).join()).toBe(
    rows
      .filter((row) => !keys.has(keyOf(row)))
      .map((row) => row[3])
      .join(),
  );

  cli([
    'delete-multiple-keys',
    target,
    '--key',
    'k',
    '--key',
    'part',
    '--sort',
    'n desc',
    '--no-causes',
    '--out',
    file('kept.csv'),
  ]);
  const last = new Map(rows.map((row) => [keyOf(row), row]));
  expect(linesOf(file('kept.csv')).join()).toBe(
    rows
      .filter((row) => last.get(keyOf(row)) === row)
      .map((row) => row[3])
      .join(),
  );
});

test('check-missing-keys prints JSON, writes a report and exits by status', () => {
  const file = scratchFolder();
  const args = [
    'check-missing-keys',
    file('sales.csv', SALES),
    file('catalogue.csv', CATALOGUE),
    '--match',
    'Category',
    '--match',
    'Product=Name',
  ];
  const { status, json, stderr } = cli([...args, '--json', '--report', file('report.csv')]);
  expect([status, stderr]).toEqual([1, '']);
  expect(json).toMatchObject({
    status: 'warning',
    operations: [
      {
        operation: 'check-missing-keys',
        rowsIn: 3,
        missingRows: 2,
        missingKeys: 2,
        top: [{ Product: 'Smartphone', Price: '800' }, { Product: null }],
      },
    ],
  });
  expect(readFileSync(file('report.csv'), 'utf8').trimEnd().split('\r\n')).toHaveLength(3);
  expect(cli([...args, '--fail-on', 'error'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Smartphone'),
  });
  expect(cli([...args, '--target-filter', 'Price > ${LEAST}', '--param', 'LEAST=1000']).status).toBe(0);
});

test('delete-multiple-keys writes the rows that stay, and never over an input', () => {
  const file = scratchFolder();
  const args = ['delete-multiple-keys', file('p[1].csv', 'k;v\nA;3\nA;4\n'), '--key', 'k', '--sort', 'v desc'];
  expect(cli([...args, '--out', file('out.csv', 'old'), '--json'])).toMatchObject({
    status: 0,
    json: { operations: [{ rowsIn: 2, rowsOut: 1, deletedRows: 1 }] },
  });
  expect(readFileSync(file('out.csv'), 'utf8')).toBe('k;v\nA;4\n');
  symlinkSync(file(''), file('again'), 'junction');
  expect(cli([...args, '--out', file('again/p[1].csv')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('also an input'),
  });
  expect(readFileSync(file('p[1].csv'), 'utf8')).toBe('k;v\nA;3\nA;4\n');
});

test('every error exits 2, names its cause and writes nothing', () => {
  const file = scratchFolder();
  const input = file('t.csv', 'k,d\nA,11/02/2025\nA,01/04/2025\n');
  for (const [args, cause] of [
    [['check-missing-keys', input, input], 'at least one Matching Fields pair'],
    [['check-missing-keys', input], 'missing required argument'],
    [['delete-multiple-keys', file('none.csv')], 'does not exist'],
    [['delete-multiple-keys', file('')], 'is a folder'],
    [['delete-multiple-keys', input, '--sort', 'k +* 2'], '^'],
    [['delete-multiple-keys', input, '--key', 'k', '--sort', 'd'], '--type "d=date-dmy"'],
    [['delete-multiple-keys', input, '--type', 'dd=date-dmy'], '--type names “dd”'],
    [['delete-multiple-keys', input, '--out', file('out.pdf')], 'must end in'],
    [['delete-multiple-keys', input, '--out', file('no/out.csv')], 'folder does not exist'],
  ]) {
    expect(cli([...args, '--report', file('report.csv')]), cause).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(readdirSync(file(''))).toEqual(['t.csv']);
  expect(cli(['chek-missing-keys']).status).toBe(2);
});

test('read shows fields, types and notes, and takes each choice', () => {
  const file = scratchFolder();
  const input = file('s.txt', 'Stock\n\nid;qty\nA;1,5\nB;2\nTotal;3,5\n');
  expect(cli(['read', input, '--json', '--out', file('clean.csv')]).json).toMatchObject({
    fields: [
      { name: 'id', type: 'text' },
      { name: 'qty', type: 'number' },
    ],
    rowCount: 2,
    notes: [expect.stringContaining('line 3'), expect.stringContaining('total')],
    top: [{ id: 'A', qty: '1,5' }, { id: 'B' }],
  });
  expect(readFileSync(file('clean.csv'), 'utf8')).toBe('id;qty\nA;1,5\nB;2\n');
  expect(cli(['read', input, '--header-line', '4', '--header', 'no', '--separator', 'semicolon']).stdout).toContain(
    '6 lines = 2 rows + 2 title lines + 1 empty line + 1 total',
  );
  expect(cli(['read', input, '--lines', '--line', 'skip=B|#']).stdout).toMatch(/5 +Left out +B\|2\n +6 +Total/);
});

test('a doubtful line stops a run with the flags that settle it, and a total that is off is a warning', () => {
  const file = scratchFolder();
  const check = (content, ...more) =>
    cli(['delete-multiple-keys', file('t.csv', `id,name,v\nA,x,1.00\nB,y,2.00\n${content}`), ...more]);
  expect(check(',,3.00\n')).toMatchObject({ status: 2, stderr: expect.stringContaining("--line 'total=||#'") });
  expect(check(',,3.00\n', '--line', 'total=||#')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Agrees with'),
  });
  expect(check('Total,,4.00\n')).toMatchObject({ status: 1, stdout: expect.stringContaining('warning: ') });
});

test.each(['Pacific/Kiritimati', 'America/Los_Angeles'])('no result depends on the zone %s', (TZ) => {
  const file = scratchFolder();
  const target = file('t.csv', 'ts\n2025-01-01T02:00:00+02:00\n2025-01-01T00:00:00+02:00\n');
  const source = file('s.xlsx', workbook({ S: [['ts'], [{ t: 'n', v: 45_658, z: 'm/d/yy' }]] }));
  expect(cli(['check-missing-keys', target, source, '--match', 'ts', '--json'], { TZ }).json.operations[0].top).toEqual(
    [{ ts: '2025-01-01T00:00:00+02:00' }],
  );
});

const DTP = `format: 1
name: Nightly
parameters:
  LEAST: { type: number, default: 0 }
datasets:
  Sales: { files: sales-*.csv }
operations:
  - { operation: filter-rows, target: Sales, formula: "Price > \${LEAST}" }
`;

test('run follows a DTP’s globs, and a workspace keeps datasets between calls', () => {
  const file = scratchFolder();
  const [dtp, workspace] = [file('dtp.yaml', DTP), ['--workspace', file('w')]];
  for (const name of ['sales-a.csv', 'sales-b.csv']) file(name, SALES);
  expect(cli(['run', dtp, '--param', 'LEAST=900', ...workspace, '--json']).json).toMatchObject({
    run: 1,
    operations: [{ rowsIn: 6, rowsOut: 2 }],
  });
  expect(cli(['run', dtp, '--dataset', `Sales=${file('other.csv', 'Cost\n1\n')}`, ...workspace]).status).toBe(2);
  expect(cli(['export', 'Sales', ...workspace, '--out', file('out.csv')]).status).toBe(0);
  expect(readFileSync(file('out.csv'), 'utf8')).toBe(
    'Category,Product,Price,File\nElectronics,Laptop,1329,sales-a.csv\nElectronics,Laptop,1329,sales-b.csv\n',
  );
  expect(cli(['run', dtp, '--dataset', 'Sails=x.csv']).stderr).toContain('reads no dataset “Sails”');
});

test('processes that share a workspace take turns', async () => {
  const file = scratchFolder();
  const args = [
    BIN,
    'run',
    file('dtp.yaml', DTP),
    '--dataset',
    `Sales=${file('s.csv', SALES + 'A,B,1\n'.repeat(100_000))}`,
    '--workspace',
    file('w'),
  ];
  const statuses = await Promise.all(
    [1, 2, 3, 4].map(() => new Promise((exited) => spawn(process.execPath, args).on('exit', exited))),
  );
  expect(statuses).toEqual([0, 0, 0, 0]);
  expect(JSON.parse(readFileSync(file('w/workspace.json'), 'utf8')).runs.map(({ number }) => number)).toEqual([
    1, 2, 3, 4,
  ]);
});

test('a workspace from a newer release is refused and left untouched', () => {
  const file = scratchFolder();
  mkdirSync(file('w/files'), { recursive: true });
  const [manifest, kept] = [file('w/workspace.json', '{"format":3}'), file(`w/files/${'a'.repeat(24)}`, 'data')];
  expect(cli(['delete-multiple-keys', file('s.csv', SALES), '--workspace', file('w')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('newer release'),
  });
  expect([readFileSync(manifest, 'utf8'), existsSync(kept)]).toEqual(['{"format":3}', true]);
});
