import { expect, test } from './cockpit';

const CHART = 'Account,Name\n4000,Sales\n4100,Services\n5000,Goods\n6000,Wages\n';
const ledger = (month, accounts, header = 'Account') =>
  `Document,${header},Posted,Amount\n${[4000, 4100, 5000, 4000, ...accounts].map((account, n) => `D${month}-${accounts[0]}-${n},${account},2026-0${month}-1${n},100.50\n`).join('')}`;
const files = (month, companies) =>
  Object.fromEntries(
    Object.entries(companies).map(([company, accounts]) => [
      `Ledger ${company} 2026-0${month}.csv`,
      ledger(month, accounts),
    ]),
  );

test('three months, with a late file, a wrong file, a rename, exceptions and a sign-off', async ({ cockpit }) => {
  const { page, click, menu, type, verdict, drop, link } = cockpit;
  const dialog = page.getByRole('dialog');
  const runDialog = () => dialog.getByRole('button', { name: 'Run', exact: true }).click();
  const changes = async (counts) => {
    for (const [tab, keys] of Object.entries(counts))
      await expect(page.getByRole('tab', { name: `${tab} ${keys}`, exact: true })).toBeVisible();
  };
  const signOff = async () => {
    await click('Sign off');
    await type('Your name', 'Controller');
    await dialog.getByRole('button', { name: 'Sign off' }).click();
    await expect(page.getByText('Signed off by Controller')).toBeVisible();
  };

  // January. One ledger was saved twice, and the page is reloaded before they are joined.
  const january = files(1, { DE: [9001], FR: [9002], UK: [9003] });
  await drop({ ...january, 'Ledger DE 2026-01 (1).csv': january['Ledger DE 2026-01.csv'], 'Chart.csv': CHART });
  await expect(cockpit.button('Join 4 as one dataset')).toBeVisible();
  await page.reload();
  await click('Join 4 as one dataset');
  await expect(dialog).toContainText('Byte for byte the same as Ledger DE 2026-01');
  await cockpit.look('join');
  await click('Join 3');
  await page.getByRole('button', { name: /^Ledger against Chart/ }).click();
  await type('Amount to total', 'Amount');
  await click('Run');
  await expect(verdict).toContainText('3 of 15 rows in Ledger are missing from Chart');
  await click('Accept exceptions…');
  await dialog.getByRole('checkbox', { name: '9001', exact: true }).check();
  await type('Reason', 'Clearing account');
  await type('Your name', 'Controller');
  await click('Accept and run again');
  await expect(verdict).toContainText('2 of 15 rows');
  await signOff();

  // February, first with a wrong chart.
  await drop({ 'Chart.csv': 'Account,Name\n1,Other company\n' });
  await runDialog();
  await expect(verdict).toContainText('14 of 15 rows');
  await click('Undo');
  await expect(page.getByText('This run was undone')).toBeVisible();
  await link(/^Chart/);
  await expect(page.getByText('4 rows', { exact: true })).toBeVisible();

  await link('Ledger against Chart');
  await drop(files(2, { DE: [9001], FR: [9004] }));
  await expect(dialog).toContainText('No new file for Ledger UK 2026-01.csv');
  await runDialog();
  await changes({ New: 1, 'Still open': 0, Fixed: 1, 'Not checked': 1 });
  await cockpit.look('not-checked');

  await drop(files(2, { UK: [9003] }));
  await expect(dialog.getByRole('radio', { name: 'Late or corrected' })).toBeChecked();
  await cockpit.look('late-file');
  await runDialog();
  await expect(verdict).toContainText('2 of 15 rows');
  await changes({ New: 1, 'Still open': 1, Fixed: 1 });
  await expect(page.getByLabel('Compared with')).toHaveValue('2');

  await link(/^Ledger 15/);
  await menu('More for this dataset', 'Rename');
  await type('Name', 'Postings');
  await click('Rename');
  await expect(page.getByRole('heading', { name: 'Postings' })).toBeVisible();
  await link('#5');
  await expect(page.getByRole('region', { name: 'Inputs' }).getByRole('link', { name: 'Postings' })).toBeVisible();
  await signOff();

  // March, in which one subsidiary calls its column otherwise.
  await page.reload();
  await expect(verdict).toBeVisible();
  await drop({ ...files(3, { DE: [9001], UK: [6000] }), 'Ledger FR 2026-03.csv': ledger(3, [9004, 9005], 'Compte') });
  await expect(dialog).toContainText('“Account” is gone from Ledger FR 2026-03.csv');
  await expect(dialog.getByRole('button', { name: 'Run', exact: true })).toBeDisabled();
  await cockpit.choose('Account is now called', 'Compte');
  await runDialog();
  await expect(verdict).toContainText('2 of 16 rows in Postings');
  await changes({ New: 1, 'Still open': 1, Fixed: 1 });
  expect((await cockpit.download('Download report')).text).toMatch(/still open,.*,9004,.*\r\n.*,new,.*,9005,/);
  await page.getByLabel('Compared with').selectOption('2');
  await changes({ New: 2, 'Still open': 0, Fixed: 2 });

  await link(/^Ledger exceptions/);
  await menu('More for this dataset', 'Delete');
  await expect(page.getByRole('alert')).toContainText('since run 2 read it and is signed off');
  await click('Dismiss');
  await link('Workspace');
  await cockpit.look('recent-changes');

  await link('#2');
  await expect(page.getByText('Since this run: Postings has other files now')).toBeVisible();
  await expect(verdict).toHaveText((await cockpit.replayEvidence()).verdict);
});
