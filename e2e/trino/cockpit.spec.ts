import { lake } from '../../test/trino/lake';
import { expect, serve, test } from '../cockpit';

test('two queries are checked on Trino by clicking', async ({ cockpit }) => {
  const { page, click, type, verdict } = cockpit;
  const { url, stop } = await serve(...cockpit.write({ 'lake.cat.yaml': lake() }));
  try {
    await page.goto(url);
    for (const name of ['orders', 'customer']) {
      await cockpit.link('Cockpit');
      await click('From a database');
      await type('Dataset’s name', name);
      await type('Query', `SELECT * FROM tpch.tiny.${name}`);
      await click('Add dataset');
      await expect(page.getByText('These 1,000 rows are a sample')).toBeVisible({ timeout: 120_000 });
    }
    await cockpit.look('trino-dataset');
    await click('Check Missing Keys');
    await cockpit.pick('customer against orders');
    await expect(cockpit.preview).toContainText('500 of 1,500 rows in customer are missing from orders', {
      timeout: 120_000,
    });
    await click('Run');
    await expect(verdict).toContainText('500 of 1,500 rows');
    await expect(page.getByRole('table', { name: 'Audit' })).toContainText('on Trino (Lake)');
    await cockpit.look('trino-run');
    expect((await cockpit.download('Download report')).text.trimEnd().split('\n')).toHaveLength(501);
  } finally {
    stop();
  }
});
