import * as XLSX from '@e965/xlsx';
import { expect, test } from './cockpit';

async function earlyFact({ page, click, verdict }) {
  await page.getByRole('button', { name: 'An order before its product' }).click();
  await click('Run');
  await expect(verdict).toHaveText('3 of 5 facts in Orders lack a record; 1 placeholder added.');
}

test('SuperGlue gets a placeholder, which the late product fills after a reload', async ({ cockpit }) => {
  const { page, click, link, verdict } = cockpit;
  await earlyFact(cockpit);
  await cockpit.look('resolved');
  await link(/^Products/);
  await cockpit.rows('Rows of', [expect.anything(), expect.anything(), '|placeholder|SuperGlue|NULL|NULL|3']);
  await cockpit.look('placeholder');
  await link('Missing references');
  await cockpit.rows('Relations', ['1. Product|Orders|Products|1|0|3|0|run 1']);
  await cockpit.look('references');
  await click('Open the log');
  expect((await cockpit.download('Download')).text).toContain('\n1,1,3,SuperGlue,');

  await page.reload();
  await link('The late product arrives');
  await click('Run');
  await expect(verdict).toContainText('1 placeholder filled');
  expect((await cockpit.download('Download changes')).text).toBe(
    'Name,Category,Price,Products_SK,Record\nSuperGlue,Adhesives,3.50,3,updated\n',
  );
  await link('An order before its product');
  await expect(cockpit.preview).toContainText('Every reference is resolved');
  await cockpit.look('references-form');
  await link('Missing references');
  await cockpit.rows('Keys', ['filled|3|1|2|SuperGlue']);
});

test('open keys go out as a sheet and come back filled in', async ({ cockpit }) => {
  await earlyFact(cockpit);
  await cockpit.link('Missing references');
  const book = XLSX.read((await cockpit.download('Download open keys')).bytes);
  XLSX.utils.sheet_add_aoa(book.Sheets[book.SheetNames[0]], [['Adhesives', 3.5]], { origin: 'B2' });
  await cockpit.upload(() => cockpit.click('Load them back'), { 'filled.xlsx': XLSX.write(book, { type: 'buffer' }) });
  await expect(cockpit.verdict).toContainText('1 placeholder filled');
});

test('the changes that a new file makes can be downloaded from its run', async ({ cockpit }) => {
  await earlyFact(cockpit);
  const products = await cockpit.download(() =>
    cockpit.page
      .getByRole('row', { name: /^Products/ })
      .getByRole('button', { name: 'Download', exact: true })
      .click(),
  );
  const [header, ...rows] = products.text
    .trimEnd()
    .split('\n')
    .map((line) => line.split(',').slice(0, 3).join());
  await cockpit.drop({ 'Products.csv': [header, ...rows.slice(0, 2), 'SuperGlue,Adhesives,3.50'].join('\n') });
  await cockpit.page.getByRole('dialog').getByRole('button', { name: 'Run', exact: true }).click();
  await expect(cockpit.verdict).toContainText('Every reference is resolved');
  const changes = cockpit.page
    .getByRole('row', { name: /^Products/ })
    .getByRole('button', { name: 'Download changes', exact: true });
  expect((await cockpit.download(() => changes.click())).text).toContain('SuperGlue,Adhesives,3.50,3,updated');
});

test('a question about the sheet keeps the sheet', async ({ cockpit }) => {
  await cockpit.drop({
    'Orders.csv': 'Order,Product,Amount\n1,Hammer,1.50\n2,Glue,2.50\n3,Hammer,3.50\n4,Saw,4.50\n',
    'Products.csv': 'Product,Since\nHammer,2020-01-31\nSaw,2021-06-30\n',
  });
  await cockpit.rows('First rows of Products', [expect.anything(), expect.anything()]);
  await cockpit.click('New DTP');
  await cockpit.page.getByRole('button', { name: 'Resolve Missing References' }).click();
  await cockpit.click('Run');
  await expect(cockpit.verdict).toContainText('1 placeholder added');
  await cockpit.link('Missing references');
  await cockpit.upload(() => cockpit.click('Load them back'), { 'filled.csv': 'Product,Since\nGlue,03/04/2024\n' });
  await expect(cockpit.verdict).toContainText('day first or month first');
  await cockpit.page.reload();
  await cockpit.look('question-with-files');
  await cockpit.page.getByRole('button', { name: 'Date, day first' }).click();
  await expect(cockpit.verdict).toContainText('1 placeholder filled');
  expect((await cockpit.download('Download changes')).text).toContain('Glue,2024-04-03,3,updated');

  await cockpit.link(/^Products \d/);
  await cockpit.upload(() => cockpit.menu('More for this dataset', 'Load a new file'), {
    'next.csv': 'Product,Since\nSaw,05/06/2022\n',
  });
  await cockpit.page.getByRole('dialog').getByRole('button', { name: 'Date, month first' }).click();
  await expect(cockpit.page.getByRole('dialog')).toContainText(
    '2 records are not in the new file, and will be retired',
  );
  await cockpit.click('Load');
  await expect(cockpit.page.getByRole('gridcell', { name: '2022-05-06' })).toBeVisible();
});

test('a source that repeats its key offers Delete Multiple Keys', async ({ cockpit }) => {
  await cockpit.drop({ 'facts.csv': 'n,code\n1,A\n2,A\n3,B\n4,B\n', 'codes.csv': 'code,name\nA,x\nA,y\nC,z\n' });
  await cockpit.rows('First rows of codes', ['A|x', 'A|y', 'C|z']);
  await cockpit.click('New DTP');
  await cockpit.page.getByRole('button', { name: 'Resolve Missing References' }).click();
  await cockpit.pick('facts against codes');
  await expect(cockpit.preview).toContainText('codes repeats 1 business key: “A”');
  await cockpit.click('Add Delete Multiple Keys on codes');
  await cockpit.click('Run');
  await expect(cockpit.verdict).toContainText('1 placeholder added');
});
