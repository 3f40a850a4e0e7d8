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
  await cockpit.rows('Relations', ['1. Product|Orders|Products|1|3|run 1']);
  await cockpit.look('references');
  await click('Open the log');
  expect((await cockpit.download('Download')).text).toContain('\n1,1,3,SuperGlue,');

  await page.reload();
  await link('The late product arrives');
  await click('Run');
  await expect(verdict).toContainText('1 placeholder filled');
  expect((await cockpit.download('Download changes')).text).toBe(
    'Name,Category,Price,Products_SK\nSuperGlue,Adhesives,3.50,3\n',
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
  const [chooser] = await Promise.all([cockpit.page.waitForEvent('filechooser'), cockpit.click('Load them back')]);
  await chooser.setFiles(cockpit.write({ 'filled.xlsx': XLSX.write(book, { type: 'buffer' }) }));
  await expect(cockpit.verdict).toContainText('1 placeholder filled');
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
