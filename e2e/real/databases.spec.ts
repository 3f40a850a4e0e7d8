import { createCustomers, PASSWORD, project, SCENARIO } from '../../test/real/servers';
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
