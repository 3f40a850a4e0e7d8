import { expect, test } from './cockpit';

async function runExample({ page, click, preview }, title) {
  await page.getByRole('button', { name: title }).click();
  await expect(preview).toBeVisible();
  await click('Run');
}

test('a check with differences warns and lists them', async ({ cockpit }) => {
  await cockpit.look('first-visit');
  await runExample(cockpit, 'Products missing from a catalogue');
  await expect(cockpit.verdict).toHaveText('3 of 5 rows in Sales are missing from Catalogue (3 distinct keys).');
  // The rows gain their causes a moment after the verdict, so this waits for their final form.
  await cockpit.rows('Top 10', [
    expect.stringMatching(/\|3\|[a-z-]*absent[^|]*\|Electronics\|Smartphone\|800$/),
    expect.stringMatching(/\|5\|[a-z-]*absent[^|]*\|Home\|Air Purifier\|199$/),
    expect.stringMatching(/\|6\|[a-z-]*absent[^|]*\|Books\|Fantasy\|20$/),
  ]);
});

test('a check without differences succeeds', async ({ cockpit }) => {
  await runExample(cockpit, 'A clean check');
  await expect(cockpit.verdict).toHaveText(
    /^Nothing is missing: 3 rows of Stock checked against Range\. Matched on \w/,
  );
});

test('with no Key Fields, exact repeats go', async ({ cockpit }) => {
  await runExample(cockpit, 'Rows entered twice');
  expect((await cockpit.download('Download result')).text).toBe('PRODUCT,PRICE,VALUE\nProd 01,3,15\nProd 02,5,20\n');
});

test('with a key and a criterion, the highest price stays', async ({ cockpit }) => {
  await runExample(cockpit, 'Keep the highest price');
  expect((await cockpit.download('Download result')).text).toBe('PRODUCT,PRICE,VALUE\nProd 01,4,21\nProd 02,5,20\n');
});

test('a “contains” test shows both sides of its differences', async ({ cockpit }) => {
  await runExample(cockpit, 'Is every customer in the warehouse?');
  await expect(cockpit.verdict).toHaveText('Failed: 1 row is missing from Warehouse and 1 row has changed cells.');
  await cockpit.rows('Differences', [
    'changed|Warehouse|2|Brightside Ltd',
    '|CRM|2|Brightside plc',
    'missing|CRM|4|Dunmore & Co',
  ]);
  await expect(cockpit.page.locator('mark')).toHaveText(['Brightside Ltd', 'Brightside plc']);
  await cockpit.look('contains');

  await cockpit.link('Tests');
  await expect(cockpit.page.getByText('tieout serve PROJECT.cat.yaml')).toBeVisible();
  await cockpit.click('New test');
  await cockpit.choose('Expectation', 'set is not empty');
  await cockpit.click('Run test');
  await expect(cockpit.verdict).toHaveText('Passed: Warehouse has 4 rows.');
});
