import { expect, test } from './cockpit';

test('the run leads with causes, and one click sets the option and previews again', async ({ cockpit }) => {
  const { page, click, verdict, preview, rows } = cockpit;
  await page.getByRole('button', { name: 'Why is it missing?' }).click();
  await expect(preview).toContainText('7 of 9 rows');
  await click('Run');
  await expect(verdict).toContainText('7 of 9 rows');
  const causes = page.getByRole('region', { name: 'Why they are missing' });
  await expect(causes).toContainText('3 of 7 would match if leading zeros were ignored.');
  await expect(causes.locator('.cause')).toHaveText([
    'Leading zeros3',
    'Spaces or invisible characters1',
    'Damaged by a wrong encoding1',
    'Likely typo1',
    'Not in the source1',
  ]);
  await rows('Keys: Leading zeros', ['2|71|0071', '1|815|0815']);
  await cockpit.look('causes');
  await causes.getByRole('button', { name: 'Likely typo' }).click();
  await expect(causes.locator('mark')).toHaveText(['th', 'ht']);
  expect((await cockpit.download('Download report')).text).toContain('typo,Brightside Ltd,506');

  await click('Ignore leading zeros');
  await expect(preview).toContainText('4 of 9 rows');
  await expect(page.getByText('Ignoring leading zeros', { exact: true })).toBeVisible();
  await expect(causes).toContainText('1 of 4 would match');
  await cockpit.look('causes-preview');
});

test('checks are suggested with their match rates, and an option that merges keys says so', async ({ cockpit }) => {
  const { page, click, preview } = cockpit;
  await cockpit.drop({
    'sites.csv': 'code,town\nAMS,Amsterdam\nBER,Berlin\nBer,Bern\nCDG,Paris\nLIS,Lisbon\n',
    'trips.csv': 'trip,dest\n1,AMS\n2,AMS\n3,cdg\n4,LIS\n5,OSL\n',
  });
  const suggestion = page.getByRole('region', { name: 'Suggested checks' }).getByRole('button');
  await expect(suggestion).toHaveText(['trips against sites on dest → code60% of 5 rows match, 2 missing']);
  await cockpit.look('suggestions');
  await suggestion.click();
  await click('Ignore letter case');
  await expect(preview).toContainText('1 of 5 rows');
  await expect(
    page.getByText('Ignoring letter case merges 2 distinct keys of sites, such as “BER” and “Ber”.'),
  ).toBeVisible();
});

test('Key Fields are suggested, and near duplicates told of', async ({ cockpit }) => {
  const { page, click, preview } = cockpit;
  const others = Array.from({ length: 20 }, (_, n) => `Supplier ${n},DE\n`).join('');
  await cockpit.drop({ 'suppliers.csv': `Name,Country\nCasa Verde,ES\nCASA VERDE,ES\nCasa Verde,PT\n${others}` });
  await click('Delete Multiple Keys');
  await click('Name · 1 repeat');
  await expect(preview).toContainText('Would delete 1 of 23 rows');
  await expect(page.getByRole('region', { name: 'Near duplicates' })).toContainText('1 more key would be a duplicate');
  await cockpit.look('near-duplicates');
  await click('Ignore letter case');
  await expect(preview).toContainText('Would delete 2 of 23 rows');
});
