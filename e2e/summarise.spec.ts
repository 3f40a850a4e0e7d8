import { cli, expect, test } from './cockpit';

test('a summary is set up by clicking, and its DTP gives the same in the CLI', async ({ cockpit }) => {
  const { page, click, verdict } = cockpit;
  const [ledger] = cockpit.write({
    'ledger.csv': 'Doc,Account,Amount\nD-1,0071,10.50\nD-2,4000,3.00\nD-3,0071,-0.25\n',
  });
  await cockpit.drop([ledger]);
  await cockpit.link('ledger');
  await click('Delete Multiple Keys');
  await cockpit.menu('Add operation', /^Summarise/);
  await page.locator('label').getByText('Account', { exact: true }).click();
  await click('Add total');
  await page.getByLabel('Field of total 2').and(page.locator('input')).fill('Amount + 0');
  await expect(cockpit.preview).toContainText('in 2 rows of ledger summary');
  await cockpit.rows('Result', ['1|0071|2|10.25', '2|4000|1|3.00']);
  await cockpit.look('summarise');
  const { path } = await cockpit.download(() => cockpit.menu('More for this DTP', 'Export as YAML'));
  await click('Run');
  await expect(verdict).toContainText('All 2 operations ran');
  expect(JSON.parse(cli('run', path, '--dataset', `ledger=${ledger}`, '--json').stdout).operations[1].rowsOut).toBe(2);
});
