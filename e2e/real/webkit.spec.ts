// Playwright needs a WebKit of its own making, so Debian's WebKitGTK is driven through WebDriver.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { serve } from '../cockpit';

async function startWebKit(home) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  mkdirSync(home, { recursive: true });
  const driver = spawn('xvfb-run', ['-a', '-s', '-screen 0 1400x1000x24', 'WebKitWebDriver', `--port=${port}`], {
    env: { ...process.env, HOME: home },
    detached: true,
    stdio: 'ignore',
  });
  const send = async (path, body) => {
    const reply = await fetch(
      `http://127.0.0.1:${port}/${path}`,
      body && { method: 'POST', body: JSON.stringify(body) },
    );
    const { value } = await reply.json();
    if (!reply.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  };
  await expect.poll(() => send('status').catch(() => undefined), { timeout: 60_000 }).toBeTruthy();
  const { sessionId } = await send('session', { capabilities: {} });
  return { ask: (path, body) => send(`session/${sessionId}/${path}`, body), stop: () => process.kill(-driver.pid) };
}

/** What a user does, by the words on the screen. */
function drive(ask) {
  const evaluate = (work, ...args) => ask('execute/sync', { script: `return (${work})(...arguments)`, args });
  const look = (selector, text) =>
    document.querySelector('main[aria-busy=false]') &&
    [...document.querySelectorAll(selector)].findLast(
      (element) => !element.disabled && new RegExp(text).test(element.ariaLabel ?? element.textContent),
    );
  const find = (selector, text) =>
    expect.poll(() => evaluate(look, selector, text), { timeout: 120_000, message: text }).toBeTruthy();
  return {
    find,
    verdict: (text) => find('[data-testid=verdict]', text),
    async click(text, selector = 'button') {
      await find(selector, text);
      await expect(async () =>
        ask(`element/${Object.values(await evaluate(look, selector, text))}/click`, {}),
      ).toPass();
    },
    /** Each file is a header, and rows that are repeated. */
    drop: (files) =>
      evaluate((contents) => {
        const dataTransfer = new DataTransfer();
        for (const [name, [header, rows, times = 1]] of Object.entries(contents))
          dataTransfer.items.add(new File([header, rows.repeat(times)], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      }, files),
  };
}

const ORDERS = ['Order,Customer\n', 'No 1,A\nNo 2,B\nNo 3,c\nNo 4,A\n'];

for (const isKept of [false, true]) {
  test(`drop, run, download and reload in WebKit, ${isKept ? 'on a folder' : 'which has no storage'}`, async ({
    baseURL,
  }, testInfo) => {
    test.setTimeout(400_000);
    const home = testInfo.outputPath('home');
    const server = isKept ? await serve('--workspace', testInfo.outputPath('workspace')) : undefined;
    const { ask, stop } = await startWebKit(home);
    const { find, verdict, click, drop } = drive(ask);
    const downloaded = (name) =>
      expect.poll(() => existsSync(join(home, name)) && readFileSync(join(home, name), 'utf8'), { timeout: 60_000 });
    try {
      await ask('window/rect', { width: 1360, height: 900 });
      await ask('url', { url: server?.url ?? baseURL });
      await find('body', isKept ? 'Choose files' : 'nothing will be kept');
      await drop({ 'orders.csv': ORDERS, 'customers.csv': ['Customer,Town\n', 'A,x\nB,y\nC,z\n'] });
      await find('.suggestion', '75% of 4 rows match');
      await click('^Check Missing Keys$');
      await click('^Run$');
      await verdict('1 of 4 rows in orders');
      await click('^Download report$');
      await downloaded('orders against customers, run 1.csv').toContain('case,C,No 3,c');

      // Large enough for its passes to be shared between workers.
      await drop({ 'orders 2.csv': [...ORDERS, 500_000] });
      await click('^Run$', '[role=dialog] button');
      await verdict('500,000 of 2,000,000 rows');
      await ask('refresh', {});
      await (isKept ? verdict('500,000 of 2,000,000 rows') : find('main', 'This run is not in the workspace'));
    } finally {
      stop();
      server?.stop();
    }
  });
}
