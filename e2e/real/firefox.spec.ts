// Playwright drives the system's own Firefox over WebDriver BiDi, which cannot catch downloads, so the page hands them over.
import { expect, firefox, test } from '@playwright/test';
import { drive } from '../cockpit';

const KEEP_DOWNLOADS = `const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => { window.downloaded = blob; return create(blob); };
  const click = HTMLAnchorElement.prototype.click;
  HTMLAnchorElement.prototype.click = function () { if (!this.download) click.call(this); };`;

test('the main paths pass in Firefox', async ({ baseURL }, testInfo) => {
  test.setTimeout(300_000);
  const browser = await firefox.launch({
    channel: 'moz-firefox',
    executablePath: process.env.FIREFOX_PATH ?? '/usr/bin/firefox-esr',
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    const { click, link, verdict, preview } = drive(page, testInfo);
    const drop = (files) =>
      page.evaluate((contents) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(contents)) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      }, files);
    const download = async (action) => {
      await page.evaluate(`(() => { window.downloaded = undefined; ${KEEP_DOWNLOADS} })()`);
      await action();
      await expect.poll(() => page.evaluate('!!window.downloaded'), { timeout: 60_000 }).toBe(true);
      return page.evaluate('downloaded.text()');
    };
    await page.goto(baseURL);
    await expect(page.getByText('Drop your exports here')).toBeVisible();
    await drop({
      'orders.csv': 'Order,Customer\n1,A\n2,B\n2,c\n3,A\n',
      'customers.csv': 'Customer,Town\nA,x\nB,y\nC,z\n',
    });
    await expect(page.getByRole('table', { name: 'First rows of customers' })).toBeVisible();
    await click('Check Missing Keys');
    await click('Run');
    await expect(verdict).toContainText('1 of 4 rows in orders', { timeout: 90_000 });
    expect(await download(() => click('Download report'))).toContain('case,C,2,c');
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });

    await page.reload();
    await link(/^orders \d/);
    await click('Delete Multiple Keys');
    await page.getByRole('checkbox', { name: 'Order' }).check();
    await expect(preview).toContainText('Would delete 1 of 4 rows', { timeout: 90_000 });
    await click('Run');
    await expect(verdict).toContainText('Deleted 1');
    expect(await download(() => click('Download result'))).toBe('Order,Customer\n1,A\n2,B\n3,A\n');
    await click('Undo');
    await expect(page.getByText('This run was undone')).toBeVisible();

    await link('orders against customers');
    await expect(preview).toBeVisible();
    await drop({ 'orders 2.csv': 'Customer,Order\nA,4\nB,5\n' });
    await page.getByRole('dialog').getByRole('button', { name: 'Run', exact: true }).click();
    await expect(verdict).toContainText('Nothing is missing: 2 rows');

    await link('Cockpit');
    await page.getByRole('button', { name: 'A group’s month end' }).click();
    await click('Run');
    await expect(verdict).toContainText('16 of 480 rows');
    await click('Formats for report');
    expect(await download(() => page.getByRole('menuitem', { name: 'Evidence' }).click())).toMatch(
      /^PK.*report\.xlsx/s,
    );
  } finally {
    await browser.close();
  }
});
