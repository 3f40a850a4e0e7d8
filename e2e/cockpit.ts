import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { unzipSync } from 'fflate';
import { findBrowser } from '../scripts/browser.js';

export { expect };

export const BIN = resolve('dist/cli/tieout.js');
export const launchOptions = { executablePath: findBrowser() };

export const cli = (...args) => spawnSync(process.execPath, [BIN, ...args], { encoding: 'utf8' });

/** Starts `tieout serve` and waits for its address. */
export async function serve(...args) {
  const server = spawn(process.execPath, [BIN, 'serve', '--port', '0', ...args]);
  const url = await new Promise((found) =>
    server.stdout.once('data', (text) => found(/http\S+/.exec(String(text))[0])),
  );
  return { url, stop: () => server.kill() };
}

/** The page as a user works it. */
export function drive(page, testInfo) {
  const button = (name) => page.getByRole('button', { name, exact: true });

  /** Writes files given as `{ name: content }`, and returns their paths. */
  const write = (files) =>
    Object.entries(files).map(([name, content]) => {
      const path = testInfo.outputPath('files', name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    });

  return {
    page,
    button,
    write,
    verdict: page.getByTestId('verdict'),
    preview: page.getByTestId('preview-verdict'),
    click: (name) => button(name).click(),
    async link(name) {
      await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).first().click();
      await expect(page.getByRole('main')).toHaveAttribute('aria-busy', 'false');
    },
    menu: async (opener, item) => {
      await button(opener).click();
      await page.getByRole('menuitem', { name: item }).click();
    },
    /** Picks among the checks that the editor is not sure of. */
    pick: (name) => page.getByRole('region', { name: 'Possible checks' }).getByRole('button', { name }).first().click(),
    tab: (name) => page.getByRole('tab', { name }).click(),
    type: (label, text) => page.getByRole('textbox', { name: label, exact: true }).fill(text),

    /** A real drag from the desktop, by paths or as `{ name: content }`. */
    async drop(files, onto = page.getByRole('heading', { level: 1 })) {
      const { x, y } = await onto.boundingBox();
      const data = { items: [], files: Array.isArray(files) ? files : write(files), dragOperationsMask: 1 };
      const session = await page.context().newCDPSession(page);
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
    },

    async choose(label, option) {
      await page.getByRole('combobox', { name: label, exact: true }).click();
      await page.getByRole('option', { name: option, exact: true }).click();
    },

    /** Answers the file chooser that `action` opens. */
    async upload(action, files) {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), action()]);
      await chooser.setFiles(Array.isArray(files) ? files : write(files));
    },

    async download(action) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        typeof action === 'string' ? button(action).click() : action(),
      ]);
      const path = testInfo.outputPath('downloads', download.suggestedFilename());
      await download.saveAs(path);
      return { name: download.suggestedFilename(), path, bytes: readFileSync(path), text: readFileSync(path, 'utf8') };
    },

    /** Downloads a signed run's evidence, and gives what the CLI makes of it. */
    async replayEvidence() {
      const entries = Object.entries(unzipSync((await this.download('Evidence')).bytes));
      const paths = write(Object.fromEntries(entries.map(([name, bytes]) => [`evidence/${name}`, bytes])));
      return JSON.parse(
        cli(
          'run',
          paths.find((path) => path.endsWith('dtp.yaml')),
          '--json',
        ).stdout,
      );
    },

    /** Expects a table or grid to show these rows, each as its cells joined by `|`. */
    rows: (name, expected) =>
      expect
        .poll(() =>
          page
            .getByRole('table', { name })
            .or(page.getByRole('grid', { name }))
            .locator('tbody tr, .grid-row:has([role=gridcell])')
            .evaluateAll((rows) =>
              rows.map((row) =>
                [...row.children]
                  .filter((cell) => !cell.ariaHidden)
                  .map((cell) => cell.textContent)
                  .join('|'),
              ),
            ),
        )
        .toEqual(expected),

    /** Checks the screen with axe in light and dark. With SCREENSHOTS set to a folder, also saves both there. */
    async look(name) {
      await page.mouse.move(0, 0);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
        await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
        await page.waitForTimeout(250);
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
        const { violations } = await new AxeBuilder({ page })
          .withTags(['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'])
          .setLegacyMode()
          .analyze();
        expect
          .soft(
            violations.map(
              ({ id, nodes }) =>
                `${name}, ${colorScheme}: ${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].any[0]?.message}`,
            ),
          )
          .toEqual([]);
      }
    },
  };
}

/** Every test runs with other origins blocked, and fails if the page tried one or threw. */
export const test = base.extend({
  launchOptions: [launchOptions, { scope: 'worker' }],
  cockpit: async ({ page, context }, use, testInfo) => {
    const faults = [];
    await context.route(
      (url) => url.hostname !== 'localhost',
      (route) => {
        faults.push(`Request to ${route.request().url()}`);
        return route.abort();
      },
    );
    page.on('pageerror', (error) => faults.push(error.message));
    await page.goto('/');
    await expect(page.getByRole('button', { name: 'Choose files' })).toBeVisible();
    await use(drive(page, testInfo));
    expect(faults).toEqual([]);
  },
});
