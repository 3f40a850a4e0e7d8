import { createCustomers, onPostgres, PASSWORD, project, SCENARIO } from '../../test/real/servers';
import { expect, serve, test } from '../cockpit';

test('a project’s tests run by clicking, and the same test can be built by hand', async ({ cockpit }) => {
  const { page, click, choose, type, verdict } = cockpit;
  await createCustomers();
  const { url, stop } = await serve(
    ...cockpit.write({ 'crm.cat.yaml': project(SCENARIO.map(([definition]) => definition)) }),
  );
  const replies = [];
  page.on('response', (response) => response.url().includes('/api/') && replies.push(response.text().catch(() => '')));
  try {
    await page.goto(url);
    await cockpit.link('Tests');
    await click('Run all');
    await expect(page.getByText('2 Passed, 5 Failed, 1 Error')).toBeVisible();
    for (const [{ Name }, result, words, logged] of SCENARIO) {
      await page.getByRole('button', { name: new RegExp(`${Name}\\s*${result}`) }).click();
      await expect(page.getByRole('region', { name: 'Test', exact: true })).toContainText(words);
      const findings = page.getByRole('table', { name: 'Differences' }).locator('tbody td:first-child:not(:empty)');
      await expect(findings).toHaveCount(logged);
    }
    await cockpit.look('tests');
    expect((await cockpit.download(() => cockpit.menu('Formats for results', 'JUnit'))).text).toContain('failures="5"');

    await click('New test');
    await choose('First', 'DWH');
    await type('First query', 'SELECT id, name FROM customer');
    await choose('Second', 'CRM');
    await type('Second query', 'SELECT id, name FROM customer');
    await page.getByRole('combobox', { name: 'Key' }).fill('id');
    await page.keyboard.press('Enter');
    await click('Run test');
    await click('Find all');
    await expect(verdict).toContainText('Failed: 60 rows are missing');
    expect((await cockpit.download('Download report')).text.trimEnd().split('\n')).toHaveLength(63);
    await cockpit.look('own-test');

    await cockpit.link('Cockpit');
    await click('From a database');
    await type('Dataset’s name', 'Staged');
    await type('Query', 'SELECT id FROM customer');
    await cockpit.button('Add dataset').dblclick();
    await expect(page.getByText('41 rows', { exact: true })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Datasets' }).getByRole('link')).toHaveCount(1);
    expect((await Promise.all(replies)).join()).not.toContain(PASSWORD);
  } finally {
    stop();
  }
});

test('a file is checked against a query, whose repeats are deleted, over TLS', async ({ cockpit }) => {
  const { page, click, type, verdict } = cockpit;
  await onPostgres(
    "DROP TABLE IF EXISTS chart; CREATE TABLE chart AS SELECT * FROM (VALUES (1000, 'Cash'), (1200, 'Bank'), (1200, 'Bank, old'), (4000, 'Sales')) AS t(account, name)",
  );
  const [path] = cockpit.write({ 'p.cat.yaml': project([]) });
  const { url, stop } = await serve(path);
  try {
    await page.goto(url);
    await click('From a database');
    await type('Dataset’s name', 'Chart');
    await type('Query', 'SELECT chart.* FROM chart, pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl ORDER BY 1, 2');
    await click('Add dataset');
    await expect(page.getByText('4 rows', { exact: true })).toBeVisible();

    await cockpit.link('Cockpit');
    await cockpit.drop({
      'ledger.csv': 'Document,Account\nD1,1000\nD2,1000\nD3,1200\nD4,4000\nD5,4000\nD6,4711\nD6,4711\n',
    });
    await cockpit.link('ledger');
    await click('Check Missing Keys');
    await click('Run');
    await expect(verdict).toContainText('2 of 7 rows in ledger are missing from Chart');
    await onPostgres("INSERT INTO chart VALUES (4711, 'Scent')");
    await cockpit.link('ledger against Chart');
    await click('Run');
    await expect(verdict).toContainText('Nothing is missing');

    await cockpit.link(/^Chart/);
    await click('Edit query');
    await type('Query', 'SELECT * FROM chart WHERE account < 4000 ORDER BY 1, 2');
    await cockpit.look('edit-query');
    await click('Save and refresh');
    await expect(page.getByText('3 rows', { exact: true })).toBeVisible();
    for (const [dataset, key, rows] of [
      [/^Chart/, 'account', 'account,name\n1000,Cash\n1200,Bank\n'],
      ['ledger', 'Document', 'Document,Account\nD1,1000\nD2,1000\nD3,1200\nD4,4000\nD5,4000\nD6,4711\n'],
    ]) {
      await cockpit.link(dataset);
      await click('Delete Multiple Keys');
      await page.locator('label').getByText(key, { exact: true }).click();
      await expect(cockpit.preview).toContainText('Would delete 1 of');
      await click('Run');
      expect((await cockpit.download('Download result')).text).toBe(rows);
    }

    await cockpit.link('Tests');
    await expect(page.getByText('No tests yet')).toBeVisible();
    cockpit.write({ 'p.cat.yaml': project([SCENARIO[0][0]]) });
    await expect(page.getByRole('navigation', { name: 'Tests' })).toContainText('All there');
  } finally {
    stop();
  }
});
