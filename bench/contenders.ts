import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { build, preview } from 'vite';
import { BIN, launchOptions, serve } from '../e2e/cockpit';
import { EXPOSE_WORKER } from '../e2e/worker-calls';

const PATIENCE_MS = Number(process.env.BENCH_PATIENCE_MS ?? 300_000);

/** In the page: waits for an element, clicks it, and notes long tasks. Playwright's own polling would be timed too. */
const GESTURES = `
  window.found = (selector, text = '') => new Promise((done, failed) => {
    setTimeout(() => failed(new Error('Never saw ' + selector + ' ' + text)), ${PATIENCE_MS});
    const look = () => {
      const element = [...document.querySelectorAll(selector)].find((e) => (text.test?.(e.textContent) ?? e.textContent.includes(text)) && !e.disabled);
      if (element) { observer.disconnect(); done(element); }
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    look();
  });
  window.press = async (selector, text) => { (await found(selector, text)).click(); await new Promise((next) => setTimeout(next)); };
  window.longestTask = 0;
  new PerformanceObserver((list) => { for (const { duration } of list.getEntries()) longestTask = Math.max(longestTask, duration); }).observe({ type: 'longtask' });
`;

/** The most memory that any of a browser's renderers has held, where Linux tells. */
function peakMegabytes(profile) {
  if (process.platform !== 'linux') return 0;
  const lines = execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  const peakOf = (line) =>
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${Number.parseInt(line, 10)}/status`, 'utf8'))[1] / 1000;
  return Math.max(...lines.filter((line) => line.includes('--type=renderer') && line.includes(profile)).map(peakOf));
}

/** Each measurement gets a new browser with a real profile on disk. */
async function inBrowser(url, work) {
  const profile = mkdtempSync(join(tmpdir(), 'tieout-bench-'));
  const context = await chromium.launchPersistentContext(profile, {
    ...launchOptions,
    viewport: { width: 1360, height: 860 },
    serviceWorkers: 'block',
  });
  try {
    await context.addInitScript(EXPOSE_WORKER + GESTURES);
    const [page] = context.pages();
    await page.goto(url);
    return { ...(await work(page)), megabytes: peakMegabytes(profile) };
  } finally {
    await context.close();
    rmSync(profile, { recursive: true, force: true });
  }
}

async function chooseFiles(page, files) {
  await page.evaluate(
    "document.querySelector('input[type=file]') || document.body.append(Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true }))",
  );
  await page.setInputFiles('input[type=file]', files);
  await page.waitForTimeout(1000);
}

export async function startContenders() {
  const peersConfig = {
    configFile: false,
    root: 'bench/peers',
    logLevel: 'error',
    build: { outDir: '../data/peers', emptyOutDir: true, target: 'esnext' },
    preview: { port: 0 },
  };
  await build(peersConfig);
  const [cockpit, peers] = [await serve(), await preview(peersConfig)];

  /** Runs a script in the cockpit, with its engine started and `files` at hand. The script returns `{ answer, seconds }`. */
  const ours =
    (files, script, after = undefined) =>
    () =>
      inBrowser(cockpit.url, async (page) => {
        await page.evaluate(
          `found('button', 'Choose files').then(() => ask('storage', {})).then(() => ask('settle', {}))`,
        );
        await chooseFiles(page, files);
        const result = await page.evaluate(`(async () => {
        const files = [...document.querySelector('input[type=file]').files];
        const drop = () => {
          const dataTransfer = new DataTransfer();
          for (const file of files) dataTransfer.items.add(file);
          document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        };
        let since = performance.now();
        const restart = () => { since = performance.now(); longestTask = 0; };
        restart();
        const answer = await (async () => { ${script} })();
        await new Promise(requestAnimationFrame);
        return { answer, seconds: (performance.now() - since) / 1000, longestTask };
      })()`);
        return after ? after(page, result) : result;
      });

  const peer =
    (name, work, files, keys = []) =>
    () =>
      inBrowser(peers.resolvedUrls.local[0], async (page) => {
        await page.waitForFunction('window.runPeer');
        await chooseFiles(page, files);
        return page.evaluate(`runPeer(...${JSON.stringify([name, work, keys])})`);
      });

  return { ours, peer, stop: () => Promise.all([cockpit.stop(), peers.close()]) };
}

/** Has a Node process print its highest heap use as it exits. */
export const WATCH_HEAP = `data:text/javascript,let most = 0;
  setInterval(() => { most = Math.max(most, process.memoryUsage().heapUsed); }, 50).unref();
  process.on('exit', () => console.error('heap', String(most / 1e6)));`;

/** Times a whole Node process. */
export const command = (args, answerOf) => () => {
  const since = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  if (status > 1) throw new Error(stderr);
  return {
    answer: answerOf(stdout),
    seconds: (performance.now() - since) / 1000,
    heap: Number(/heap (\S+)/.exec(stderr)?.[1]),
  };
};

export const ourCommand = (args, count) =>
  command([BIN, ...args, '--json', '--no-causes'], (stdout) => JSON.parse(stdout).operations[0][count]);

const NATIVE = `const { DuckDBInstance } = require('@duckdb/node-api');
DuckDBInstance.create().then((i) => i.connect()).then((c) => c.runAndReadAll(process.argv[1])).then((r) => console.log(String(r.getRows()[0][0])))`;
export const nativeCommand = (sql) => command(['--input-type=commonjs', '-e', NATIVE, sql], Number);
