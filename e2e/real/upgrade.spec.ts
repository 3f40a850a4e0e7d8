import { execSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { chromium } from '@playwright/test';
import { BIN, cli, drive, expect, launchOptions, test } from '../cockpit';

/** The commit of release 0.1.0, which stored format 1. */
const RELEASED = '81f0756';
const CLOSE = ['ledger.csv', 'accounts.csv', 'close.yaml'].map((name) => resolve('test/fixtures/close', name));

async function serve(bin, port) {
  const server = spawn(process.execPath, [bin, 'serve', '--port', port]);
  const [url] = /http\S+/.exec(String(await once(server.stdout, 'data')));
  return { url, stop: () => server.kill() && once(server, 'exit') };
}

test('a browser profile and a folder that the released build filled open in this one', async ({
  baseURL: _,
}, testInfo) => {
  test.skip(spawnSync('git', ['cat-file', '-e', RELEASED]).status !== 0, 'This clone lacks the released commit.');
  test.setTimeout(900_000);
  const source = testInfo.outputPath('released');
  mkdirSync(source, { recursive: true });
  execSync(`git archive ${RELEASED} | tar -x -C "${source}"`);
  execSync('npm ci --no-audit --no-fund', { cwd: source, stdio: 'ignore' });
  const released = resolve(source, 'dist/cli/tieout.js');

  const inFolder = ['--workspace', testInfo.outputPath('folder')];
  const files = ['--dataset', `ledger=${CLOSE[0]}`, '--dataset', `accounts=${CLOSE[1]}`];
  for (const args of [
    ['run', CLOSE[2], ...files],
    ['sign', '1', '--name', 'Controller'],
  ])
    spawnSync(process.execPath, [released, ...args, ...inFolder]);
  expect(cli('evidence', '1', '--out', testInfo.outputPath('evidence.zip'), ...inFolder).status).toBe(0);
  expect(JSON.parse(cli('run', CLOSE[2], '--json', ...inFolder).stdout)).toMatchObject({
    run: 2,
    verdict: expect.stringContaining('worth 564.30 of 2,244.30'),
  });

  const profile = await chromium.launchPersistentContext(testInfo.outputPath('profile'), {
    ...launchOptions,
    serviceWorkers: 'allow',
  });
  const [page] = profile.pages();
  const cockpit = drive(page, testInfo);
  let server = await serve(released, '0');
  try {
    await page.goto(server.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller, undefined, { timeout: 60_000 });
    await cockpit.drop(CLOSE);
    await cockpit.click('Run Close');
    await cockpit.click('Sign off');
    await cockpit.type('Your name', 'Controller');
    await page.getByRole('dialog').getByRole('button', { name: 'Sign off' }).click();
    await expect(page.getByText('Signed off by Controller')).toBeVisible();

    await server.stop();
    server = await serve(BIN, new URL(server.url).port);
    await page.reload();
    await Promise.all([
      page.waitForEvent('load', { timeout: 120_000 }),
      cockpit.button('Reload to update').click({ timeout: 120_000 }),
    ]);
    expect((await cockpit.replayEvidence()).verdict).toContain('worth 564.30 of 2,244.30');
    await cockpit.link('Cockpit');
    await cockpit.click('Run Close');
    await expect(page.getByText('Run 2 ·')).toBeVisible();
    await expect(cockpit.verdict).toContainText('worth 564.30 of 2,244.30');
    await expect(cockpit.button('Take back last change')).toBeVisible();
  } finally {
    await profile.close();
    await server.stop();
  }
});
