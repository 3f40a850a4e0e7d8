import * as XLSX from '@e965/xlsx';
import { unzipSync } from 'fflate';
import { companies, postings } from '../src/ui/home/group-ledgers';
import { expect, test } from './cockpit';

const total = (month, passes = (_) => true) =>
  companies(month)
    .flatMap((company) => postings(company, month))
    .filter(passes)
    .reduce((sum, { cents }) => sum + cents, 0);
const money = (cents) => (cents / 100).toLocaleString('en-US', { minimumFractionDigits: 2 });
const among =
  (...accounts) =>
  ({ account }) =>
    accounts.includes(account);
const rowsOf = (bytes, sheet) => XLSX.utils.sheet_to_json(XLSX.read(bytes).Sheets[sheet], { header: 1 }).slice(1);

test('twelve ledgers go through two months', async ({ cockpit }) => {
  const { page, click, menu, verdict, download } = cockpit;
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'A group’s month end' }).click();
  await expect(cockpit.preview).toBeVisible();
  await click('Run');
  const strays = total(1, among('9990', '7777', '420'));
  await expect(verdict).toContainText(
    `16 of 480 rows in Ledgers are missing from Chart of accounts (3 distinct keys), worth ${money(strays)} of ${money(total(1))}.`,
  );
  await cockpit.tab('By amount');
  await cockpit.look('group-warning');

  await menu('Formats for report', 'One report each');
  await cockpit.look('split');
  const books = unzipSync((await download('Download zip')).bytes);
  expect(Object.keys(books)).toEqual([
    'Summary.xlsx',
    ...companies(1).map((company) => `Ledger ${company} 2026-01.xlsx`),
  ]);
  expect(rowsOf(books['Summary.xlsx'], 'Summary').reduce((sum, row) => sum + Math.round(row[3] * 100), 0)).toBe(strays);
  expect(rowsOf(books['Ledger BE 2026-01.xlsx'], '1 Anomalies').map((row) => row[1])).toEqual(
    Array(4).fill('Ledger BE 2026-01.csv'),
  );

  const accept = async (keys, reason, expires) => {
    await click('Accept exceptions…');
    for (const key of keys) await dialog.getByRole('checkbox', { name: key, exact: true }).check();
    await cockpit.type('Reason', reason);
    await cockpit.type('Your name', 'Group controller');
    await dialog.getByLabel('Last day').fill(expires);
    await cockpit.look('accept');
    await click('Accept and run again');
  };
  await accept(['7777', '420'], 'Rebooked in February', '2026-02-15');
  await expect(verdict).toContainText(
    `8 of 480 rows in Ledgers are missing from Chart of accounts (1 distinct key), worth ${money(total(1, among('9990')))}`,
  );
  await accept(['9990'], 'Clearing account, outside the chart', '');
  await expect(verdict).toHaveText('All 2 operations ran, and found no anomaly but what was accepted.');
  await expect(page.getByText(`16 rows with 3 keys, worth ${money(strays)}, are accepted`)).toBeVisible();

  await click('Sign off');
  await cockpit.type('Comment', 'Agreed to the trial balance');
  await dialog.getByRole('button', { name: 'Sign off' }).click();
  await expect(page.getByText('not a cryptographic signature')).toBeVisible();
  await cockpit.look('signed');

  await cockpit.link('Cockpit');
  await page.getByRole('button', { name: 'The group’s second month' }).click();
  await expect(dialog.getByRole('region', { name: 'Ledgers', exact: true })).toContainText(
    'No new file for Ledger PT 2026-01.csv.',
  );
  await cockpit.look('second-month');
  await dialog.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(verdict).toContainText(
    `4 of 440 rows in Ledgers are missing from Chart of accounts (1 distinct key), worth ${money(total(2, among('7777')))} of ${money(total(2))}.`,
  );
  await expect(
    page.getByText('1 exception has expired: “7777”. 1 exception in Ledgers exceptions was not needed: “420”.'),
  ).toBeVisible();
  await cockpit.look('expired');

  await cockpit.link('Workspace');
  await cockpit.type('Runs to keep for each DTP', '0');
  await page.getByRole('button', { name: /^Delete / }).click();
  await click('Delete');
  await expect(page.getByRole('region', { name: 'Runs' }).getByRole('link')).toHaveText([/#3$/]);
  await cockpit.link('#3');
  const again = await cockpit.replayEvidence();
  expect([again.status, again.operations[0].amounts]).toEqual([
    'success',
    { checked: (total(1) / 100).toFixed(2), missing: '0.00', accepted: (strays / 100).toFixed(2) },
  ]);
});
