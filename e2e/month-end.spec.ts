import { readFileSync } from 'node:fs';
import { cli, expect, test } from './cockpit';

const NOVEMBER = {
  'orders.csv':
    'Order,Customer,Quantity,Price,Modified\n1,A,2,10.50,2026-11-02\n1,A,3,10.50,2026-11-20\n2,B,1,4.00,2026-11-03\n3,X,5,1.25,2026-11-04\n4,Y,1,9.00,2026-11-05\n5,Z,1,2.00,2027-01-09\n',
  'customers.csv': 'Customer,Name\nA,Alpha\nB,Beta\n',
};
const DECEMBER = {
  'orders-2026-12.csv':
    'Orders, December\n\nModified;Customer No;Order;Price;Quantity\n13.12.2026;A;6;1.000,00;2\n14.12.2026;Y;7;3,00;1\n15.12.2026;W;8;7,50;2\n20.12.2026;W;8;7,50;4\n21.12.2026;X;9;1,00;1\n',
  'export_0412.csv': 'Name,Customer\nAlpha,A\nBeta,B\nXi,X\n',
};

test('a DTP is built by clicking, rerun on next month’s files, undone, exported, and run by the CLI', async ({
  cockpit,
}, testInfo) => {
  const { page, click, choose, menu, type, preview, verdict } = cockpit;
  await cockpit.drop(NOVEMBER);
  await expect(page.getByRole('table', { name: 'First rows of customers' })).toBeVisible();
  await click('New DTP');
  await menu('More for this DTP', 'Rename');
  await type('Name', 'Month-end close');
  await click('Rename');
  await cockpit.look('new-dtp');

  await cockpit.tab('Parameters');
  await type('Name of a new parameter', 'CUTOFF');
  await click('Add parameter');
  await choose('Type of CUTOFF', 'date');
  await page.getByLabel('Default of CUTOFF').fill('2026-12-31');
  await cockpit.tab('Operations');

  await page.getByRole('button', { name: 'Filter Rows' }).click();
  await type('Keep rows where', 'Modified <= ${CUTOFF} ');
  await expect(preview).toContainText('Kept 5 of 6 rows');
  await menu('Add operation', 'Calculate Field');
  await type('Field', 'Total');
  await type('Formula', 'Quantity * Price ');
  await expect(preview).toContainText('Added “Total” in 5 rows');
  await menu('Add operation', 'Delete Multiple Keys');
  await page.getByRole('checkbox', { name: 'Order' }).check();
  await type('Sort criterion as SQL', 'Modified desc ');
  await click('Move earlier');
  await menu('Add operation', 'Check Missing Keys');
  await expect(preview).toContainText('2 of 4 rows in orders are missing from customers');
  await cockpit.look('four-steps');
  await click('Run');
  await expect(verdict).toContainText('2 of 4 rows');

  await page.reload();
  await expect(verdict).toContainText('2 of 4 rows');
  await cockpit.link('Cockpit');
  await cockpit.drop(DECEMBER, page.getByRole('rowheader', { name: 'Month-end close' }));
  await expect(page.getByRole('combobox', { name: 'Dataset for export_0412.csv' })).toHaveValue('customers');
  await expect(page.getByText('“Customer” is gone, and the DTP needs it')).toBeVisible();
  await expect(page.getByRole('combobox', { name: 'Customer is now called' })).toHaveValue('Customer No');
  await cockpit.look('next-month');
  await click('Run');
  await expect(verdict).toContainText('2 of 4 rows');
  for (const [tab, key] of [
    ['New', 'W'],
    ['Still open', 'Y'],
    ['Fixed', 'X'],
  ]) {
    await cockpit.tab(tab);
    await cockpit.rows(tab, [expect.stringMatching(new RegExp(`\\|${key}$`))]);
  }
  await cockpit.look('second-run');
  const report = await cockpit.download('Download report');
  const result = await cockpit.download('Download result');
  expect(result.text).toContain('20.12.2026;W;8;7,50;4;30,00\n');

  await cockpit.link('Month-end close');
  const dtp = await cockpit.download(() => menu('More for this DTP', 'Export as YAML'));
  await cockpit.link('#2');
  await click('Undo');
  await expect(page.getByText('This run was undone')).toBeVisible();
  await cockpit.link(/^orders/);
  await expect(page.getByText('4 rows', { exact: true })).toBeVisible();
  await expect(page.getByText('made by run 1')).toBeVisible();
  await cockpit.link('Cockpit');
  await cockpit.look('cockpit');
  await cockpit.link('Month-end close');
  await cockpit.tab('History');
  await expect(page.getByRole('table', { name: 'Runs' })).toContainText('Undone.');
  await cockpit.look('history');

  const [orders, customers] = cockpit.write(DECEMBER);
  const [workspace, cliReport, cliResult] = ['workspace', 'report.csv', 'result.csv'].map((name) =>
    testInfo.outputPath(name),
  );
  const run = cli(
    'run',
    dtp.path,
    '--dataset',
    `orders=${orders}`,
    '--dataset',
    `customers=${customers}`,
    '--workspace',
    workspace,
    '--report',
    cliReport,
  );
  expect(run.status, run.stderr).toBe(1);
  expect(cli('export', 'orders', '--workspace', workspace, '--out', cliResult).status).toBe(0);
  // This workspace has no month before, so its report has no column for what is new.
  expect(readFileSync(cliReport, 'utf8')).toBe(report.text.replace(/^((?:[^;\n]*;){7})[^;]*;/gm, '$1'));
  expect(readFileSync(cliResult, 'utf8')).toBe(result.text);

  await cockpit.drop([dtp.path]);
  await expect(page.getByRole('heading', { name: 'Month-end close 2' })).toBeVisible();
});
