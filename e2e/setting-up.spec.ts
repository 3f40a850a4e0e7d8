import { readFileSync } from 'node:fs';
import { expect, test } from './cockpit';

const lines = (header, count, row) =>
  `${header}\n${Array.from({ length: count }, (_, n) => `${row(n + 1)}\n`).join('')}`;
const fixture = (name) => readFileSync(`test/fixtures/trial-balance/${name}`, 'utf8');

/** Drops files and opens the check that the cockpit makes of them. */
async function setUp(cockpit, files) {
  await cockpit.drop(files);
  for (const name of Object.keys(files))
    await expect(cockpit.page.getByRole('table', { name: `First rows of ${name.replace('.csv', '')}` })).toBeVisible();
  await cockpit.click('Check Missing Keys');
}
const field = ({ page }, name) => page.getByRole('combobox', { name, exact: true });

const CLEAR = [
  {
    about: 'each file has an id of its own',
    files: {
      'invoices.csv': lines('id,client_id,amount', 15, (n) => `${n},${n % 5 ? (n * 7) % 20 || 20 : 20 + n},${n}0.50`),
      'customers.csv': lines('id,name,city', 20, (n) => `${n},Name ${n},Town ${n % 3}`),
    },
    pair: ['client_id', 'id'],
    verdict: '3 of 15 rows in invoices are missing from customers',
  },
  {
    about: 'the source is dropped first, and no customer has two invoices',
    files: {
      'customers.csv': lines('Customer Code,Name', 6, (n) => `C00${n},Name ${n}`),
      'invoices.csv': lines('Invoice,Client,Amount', 9, (n) => `INV-${n},C00${n},${n}.00`),
    },
    pair: ['Client', 'Customer Code'],
    verdict: '3 of 9 rows in invoices are missing from customers',
  },
  {
    about: 'the source is far larger',
    files: {
      'invoices.csv': lines(
        'Invoice,Customer No,Amount',
        300,
        (n) => `INV-${n},${n % 50 ? 10_000 + n * 26 : 90_000 + n},${n}.00`,
      ),
      'customers.csv': lines('CustomerID,Name', 8000, (n) => `${10_000 + n},Name ${n}`),
    },
    pair: ['Customer No', 'CustomerID'],
    verdict: '6 of 300 rows in invoices are missing from customers',
  },
  {
    about: 'the names match where the numbers do not',
    files: {
      'invoices.csv': lines(
        'Cust No,Customer Name,Amount',
        20,
        (n) => `${n % 10 ? 500 + (n % 10) : 599},Name ${n % 10 || 1},${n}.00`,
      ),
      'customers.csv': lines('Account,Customer Name', 9, (n) => `${500 + n},Name ${n}`),
    },
    pair: ['Cust No', 'Account'],
    verdict: '2 of 20 rows in invoices are missing from customers',
  },
  {
    about: 'three customers have three currencies',
    files: {
      'invoices.csv': lines(
        'Debtor,Currency,Amount',
        12,
        (n) => `D${(n % 4) + 1},${['EUR', 'USD', 'GBP'][n % 3]},${n}.00`,
      ),
      'customers.csv': 'Code,Currency\nD1,EUR\nD2,USD\nD3,GBP\n',
    },
    pair: ['Debtor', 'Code'],
    verdict: '3 of 12 rows in invoices are missing from customers',
  },
];

for (const { about, files, pair, verdict } of CLEAR) {
  test(`three clicks set the right check up where ${about}`, async ({ cockpit }) => {
    await setUp(cockpit, files);
    await expect(field(cockpit, 'Target field 1')).toHaveValue(pair[0]);
    await expect(field(cockpit, 'Source field 1')).toHaveValue(pair[1]);
    await cockpit.click('Run');
    await expect(cockpit.verdict).toContainText(verdict);
  });
}

test('a trial balance is checked against a mapping that repeats a key, and the repeat is pointed out', async ({
  cockpit,
}) => {
  await setUp(cockpit, { 'mapping.csv': fixture('mapping.csv'), 'local_tb.csv': fixture('local_tb.csv') });
  await cockpit.click('Run');
  await expect(cockpit.verdict).toHaveText(/in local_tb are missing from mapping \(4 distinct keys\)/);
  await expect(cockpit.page.getByText('mapping repeats 1 key')).toBeVisible();
});

test('where the files do not show the way, Run waits for a pick, and a clean verdict offers the other way', async ({
  cockpit,
}) => {
  const { page, button } = cockpit;
  await setUp(cockpit, {
    'left.csv': 'Code,Note\nK-1,a\nK-2,b\nK-3,c\n',
    'right.csv': 'Code,Note\nK-1,x\nK-2,y\nK-3,z\nK-4,w\n',
  });
  const candidates = page.getByRole('region', { name: 'Possible checks' }).getByRole('button');
  for (const _ of ['as made', 'after a reload']) {
    await expect(candidates).toHaveText([/left against right.*0 missing/, /right against left.*1 missing/]);
    await expect(button('Run')).toBeDisabled();
    await page.reload();
  }
  await expect(candidates).toHaveText([/0 missing/, /1 missing/]);
  await cockpit.look('candidates');
  await candidates.first().click();
  await cockpit.click('Run');
  await expect(cockpit.verdict).toHaveText(
    'Nothing is missing: 3 rows of left checked against right. Matched on Code.',
  );
  await expect(page.getByText('1 key of right is used by no row of left')).toBeVisible();
  await cockpit.look('clean');
  await cockpit.click('Check the other way');
  await expect(cockpit.preview).toContainText('1 of 4 rows in right is missing from left');
});

test('pairs and options outlast a swap and another source, and a generated name follows', async ({ cockpit }) => {
  const { page, preview } = cockpit;
  await cockpit.drop({ 'regions.csv': 'Region,Head\nNorth,A\n', 'old.csv': 'Id,Name\nc1,One\n' });
  await cockpit.click('Dismiss');
  await setUp(cockpit, {
    'invoices.csv': 'Customer,Amount\nC1,1.00\nC1,2.00\nC2,3.00\nc3,4.00\nC9,5.00\n',
    'customers.csv': 'Id,Name\nC1,One\nC2,Two\nC3,Three\n',
  });
  await cockpit.click('Options for pair 1');
  await page.getByRole('checkbox', { name: 'Ignore letter case' }).check();
  await page.keyboard.press('Escape');
  await expect(preview).toContainText('1 of 5 rows in invoices is missing');

  await cockpit.click('Swap target and source');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('customers against invoices');
  await expect(preview).toContainText('Nothing is missing: 3 rows of customers');
  await cockpit.click('Swap target and source');
  await expect(preview).toContainText('1 of 5 rows in invoices is missing');

  await cockpit.choose('Source', 'old');
  await expect(preview).toContainText('3 of 5 rows in invoices are missing from old');
  await cockpit.choose('Source', 'regions');
  await expect(page.getByText('Not in regions')).toBeVisible();
  await cockpit.look('broken-pair');
  await cockpit.choose('Source', 'customers');
  await expect(preview).toContainText('1 of 5 rows in invoices is missing');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('invoices against customers');
});

test('dates that cannot be read are asked about, and a pattern answers', async ({ cockpit }) => {
  await cockpit.drop({ 'prices.csv': 'Product,Changed,Price\nA,15_10_26,1\nA,02_12_26,2\nB,28_03_26,3\n' });
  await cockpit.click('Delete Multiple Keys');
  await cockpit.page.getByRole('checkbox', { name: 'Product', exact: true }).check();
  await cockpit.type('Sort criterion as SQL', 'Changed desc ');
  await expect(cockpit.preview).toContainText('looks like dates');
  await cockpit.type('Date pattern', 'DD_MM_YY');
  await cockpit.look('date-pattern');
  await cockpit.click('Read as dates');
  await expect(cockpit.preview).toContainText('Would delete 1 of 3 rows');
  await cockpit.click('Run');
  expect((await cockpit.download('Download result')).text).toBe('Product,Changed,Price\nA,02_12_26,2\nB,28_03_26,3\n');
});

test('totals keep currencies apart, and an accepted key opens again past its limit', async ({ cockpit }) => {
  const { page, verdict } = cockpit;
  const invoices = (euros) =>
    `Customer,Amount,Currency\nC1,1.00,EUR\nC1,2.00,EUR\nC2,3.00,EUR\nC9,${euros},EUR\nC9,-5.00,EUR\nC9,900.00,JPY\n`;
  await setUp(cockpit, { 'invoices.csv': invoices('20.00'), 'customers.csv': 'Id,Name\nC1,One\nC2,Two\n' });
  await cockpit.type('Amount to total', 'Amount ');
  await expect(field(cockpit, 'Currency').locator('option:checked')).toHaveText('Currency (suggested)');
  await cockpit.click('Run');
  await expect(verdict).toContainText(
    'worth 15.00 of 21.00 EUR and 900.00 of 900.00 JPY. The 15.00 EUR is 20.00 in debits less 5.00 in credits.',
  );

  await cockpit.click('Accept exceptions…');
  await page.getByRole('dialog').getByRole('checkbox').first().check();
  await cockpit.type('Reason', 'Known');
  await cockpit.type('Your name', 'Controller');
  await cockpit.look('accept-up-to');
  await cockpit.click('Accept and run again');
  await expect(verdict).toContainText('but what was accepted');

  await cockpit.click('Edit DTP');
  await cockpit.click('Limits…');
  await page.getByRole('dialog').getByRole('checkbox').nth(1).check();
  await cockpit.type('Up to', '24.99');
  await cockpit.look('limits');
  await cockpit.click('Set the limit');
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('1 key is open again');
});
