// Playwright needs a Firefox of its own making, so Puppeteer drives the system's.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { launch } from 'puppeteer-core';

test('the main paths pass in Firefox', async ({ baseURL }, testInfo) => {
  test.setTimeout(400_000);
  const downloads = testInfo.outputPath('downloads');
  mkdirSync(downloads, { recursive: true });
  const browser = await launch({
    browser: 'firefox',
    executablePath: process.env.FIREFOX_PATH ?? '/usr/bin/firefox-esr',
    defaultViewport: { width: 1360, height: 860 },
    extraPrefsFirefox: {
      'browser.download.folderList': 2,
      'browser.download.dir': downloads,
      'browser.download.alwaysOpenPanel': false,
    },
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    const find = (selector, text) =>
      page.waitForFunction(
        (within, wanted) =>
          document.querySelector('main[aria-busy=false]') &&
          [...document.querySelectorAll(within)].findLast(
            (element) => !element.disabled && new RegExp(wanted).test(element.ariaLabel ?? element.textContent),
          ),
        { polling: 100 },
        selector,
        text,
      );
    const click = async (text, selector = 'button') => (await find(selector, text)).click();
    const verdict = (text) => find('[data-testid=verdict]', text);
    const drop = (files) =>
      page.evaluate((contents) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(contents)) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      }, files);
    const downloaded = (name) =>
      expect.poll(() => existsSync(join(downloads, name)) && readFileSync(join(downloads, name), 'utf8'), {
        timeout: 60_000,
      });

    await page.goto(baseURL);
    await find('button', 'Choose files');
    await drop({
      'orders.csv': 'Order,Customer\n1,A\n2,B\n2,c\n3,A\n',
      'customers.csv': 'Customer,Town\nA,x\nB,y\nC,z\n',
    });
    await find('.suggestion', '75% of 4 rows match');
    await click('^Check Missing Keys$');
    await click('^Run$');
    await verdict('1 of 4 rows in orders');
    await click('^Download report$');
    await downloaded('orders against customers, run 1.csv').toContain('case,C,2,c');
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/firefox.png` });

    await page.reload();
    await click('^orders4$', 'nav a');
    await click('^Delete Multiple Keys$');
    await click('^Order$', 'label');
    await find('[data-testid=preview-verdict]', 'Would delete 1 of 4 rows');
    await click('^Run$');
    await click('^Download result$');
    await downloaded('orders.csv').toBe('Order,Customer\n1,A\n2,B\n3,A\n');
    await click('^Undo$');
    await find('.notice', 'This run was undone');

    await click('^orders against customers$', 'nav a');
    await find('[data-testid=preview-verdict]', '1 of 4 rows');
    await drop({ 'orders 2.csv': 'Customer,Order\nA,4\nB,5\n' });
    await click('^Run$', '[role=dialog] button');
    await verdict('Nothing is missing: 2 rows');

    await click('^Cockpit$', 'nav a');
    await click('^A group’s month end');
    await click('^Run$');
    await verdict('16 of 480 rows');
    await click('Formats for report');
    await click('^Evidence', '[role=menuitem]');
    await downloaded('Evidence for A group’s month end, run 4.zip').toContain('report.xlsx');
  } finally {
    await browser.close();
  }
});
