// Finds a Chromium for tests and benchmarks. Run as a script, it installs one if there is none.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const { CHROMIUM_PATH, PATH = '', PROGRAMFILES = '', 'PROGRAMFILES(X86)': PROGRAMFILES_X86 = '' } = process.env;

export const findBrowser = () =>
  [
    CHROMIUM_PATH,
    chromium.executablePath(),
    ...NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name))),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    join(PROGRAMFILES, 'Google/Chrome/Application/chrome.exe'),
    join(PROGRAMFILES_X86, 'Microsoft/Edge/Application/msedge.exe'),
  ].find((path) => path && existsSync(path));

if (process.argv[1] === fileURLToPath(import.meta.url) && !findBrowser()) {
  const debianRoot = process.getuid?.() === 0 && existsSync('/etc/debian_version');
  const apt = 'apt-get update && apt-get install -y chromium';
  execSync(debianRoot ? `(${apt}) || npx playwright install --with-deps chromium` : 'npx playwright install chromium', {
    stdio: 'inherit',
  });
}
