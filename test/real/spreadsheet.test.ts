import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { cli, scratchFolder } from '../support';

const CELLS = ['=2+2', '@SUM(1)', '-1+2', '+3*3', '-4.50', '0071', '70000000000000000001'];

/** The last column of a file as LibreOffice shows it, with formulas in CSV switched on. */
function shown(file, name, sheet) {
  const filter = name.endsWith('.csv') ? ['--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,,true'] : [];
  const output = `csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,${sheet}`;
  const log = execFileSync(
    'soffice',
    [
      `-env:UserInstallation=${pathToFileURL(file('profile'))}`,
      '--headless',
      ...filter,
      '--convert-to',
      output,
      '--outdir',
      file('out'),
      file(name),
    ],
    { encoding: 'utf8' },
  );
  const written = [...log.matchAll(/-> (.*?\.csv)/g)].at(-1)[1];
  return Papa.parse(readFileSync(written, 'utf8').trimEnd(), { delimiter: ',' }).data.map((row) => row.at(-1));
}

test('LibreOffice runs no formula from a report, and the workbook keeps every digit', () => {
  const file = scratchFolder();
  const input = file('t.csv', ['=1+1', ...CELLS].join('\n'));
  expect(shown(file, 't.csv', 1).slice(0, 2), 'the unprotected input does run').toEqual(['2', '4']);
  for (const name of ['report.csv', 'report.xlsx'])
    cli(['check-missing-keys', input, file('s.csv', 'k\nx\n'), '--match', '=1+1=k', '--report', file(name)]);
  expect(shown(file, 'report.xlsx', 2)).toEqual(['=1+1', ...CELLS]);
  expect(shown(file, 'report.csv', 1).slice(0, 6)).toEqual(["'=1+1", "'=2+2", "'@SUM(1)", "'-1+2", "'+3*3", '-4.5']);
});

test('1.1 million anomalies are all written to XLSX', { timeout: 600_000 }, () => {
  const file = scratchFolder();
  const input = file('t.csv', `k\n${'missing\n'.repeat(1_100_000)}`);
  expect(
    cli(['check-missing-keys', input, file('s.csv', 'k\nx\n'), '--match', 'k', '--report', file('r.xlsx')]).status,
  ).toBe(1);
  const parts = unzipSync(readFileSync(file('r.xlsx')));
  const sheets = [2, 3].map((n) => Buffer.from(parts[`xl/worksheets/sheet${n}.xml`]).toString('latin1'));
  expect(sheets.map((xml) => xml.match(/<row /g).length)).toEqual([1_048_576, 1_100_000 - 1_048_575 + 1]);
  expect(sheets[1]).toContain('<v>1100001</v>');
});
