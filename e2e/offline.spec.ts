import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from './cockpit';

test.use({ serviceWorkers: 'allow' });

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** The built app under a sub-path, with no header but the type. Files that match `held` never arrive. */
async function staticHost(held = /^$/) {
  const host = { release: '', sent: [] };
  const server = createServer(({ url }, response) => {
    const path = url.replace(/^\/finance\/tools\//, 'dist/app/').replace(/\/$/, '/index.html');
    if (held.test(path)) return;
    if (!path.startsWith('dist/app/') || !existsSync(path)) return void response.writeHead(404).end();
    host.sent.push(path);
    response.writeHead(200, { 'Content-Type': TYPES[extname(path)] ?? 'application/octet-stream' });
    response.end(path.endsWith('sw.js') ? readFileSync(path) + host.release : readFileSync(path));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const stop = () => server.close().closeAllConnections();
  return Object.assign(host, { url: `http://localhost:${server.address().port}/finance/tools/`, stop });
}

const cached = (page) => page.waitForFunction(() => navigator.serviceWorker.controller, undefined, { timeout: 60_000 });

test('from a static host it installs, updates without losing work, and then works with the network off', async ({
  cockpit,
}) => {
  const { page, click, verdict, preview } = cockpit;
  const host = await staticHost();
  try {
    await page.goto(host.url);
    await cached(page);
    const { installabilityErrors } = await (await page.context().newCDPSession(page)).send(
      'Page.getInstallabilityErrors',
    );
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
    await page.getByRole('button', { name: 'Keep the highest price' }).click();
    await expect(preview).toBeVisible();

    await page.reload();
    host.release = '\n// The next release.';
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await expect(page.getByText('A new release is ready')).toBeVisible();
    await click('Run');
    await expect(verdict).toContainText('Deleted 1 of 3 rows');
    await cockpit.look('update');
    await Promise.all([page.waitForEvent('load'), click('Reload to update')]);
  } finally {
    host.stop();
  }
  await page.reload();
  await expect(verdict).toContainText('Deleted 1 of 3 rows');
  await cockpit.link('Cockpit');
  await page.getByRole('button', { name: 'A group’s month end' }).click();
  await click('Run');
  await expect(verdict).toContainText('16 of 480 rows');
  expect((await cockpit.download(() => cockpit.menu('Formats for report', 'Excel'))).name).toMatch(/\.xlsx$/);
});

test('a first visit takes a drop after under 250 kB of compressed script', async ({ cockpit }) => {
  const host = await staticHost(/worker/);
  try {
    await cockpit.page.goto(host.url);
    await expect(cockpit.page.getByText('Drop your exports here')).toBeVisible();
    await cockpit.drop({ 'a.csv': 'id\n1\n' });
    await expect(cockpit.page.getByText('Adding files')).toBeVisible();
    const scripts = host.sent.filter((path) => path.endsWith('.js'));
    expect(scripts.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0)).toBeLessThan(250_000);
  } finally {
    host.stop();
  }
});
