import { defineConfig } from '@playwright/test';

const PORT = 4391;

export default defineConfig({
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  reporter: 'list',
  use: {
    baseURL: `http://localhost:${PORT}`,
    viewport: { width: 1360, height: 860 },
    actionTimeout: 20_000,
    serviceWorkers: 'block',
  },
  webServer: { command: `node dist/cli/tieout.js serve --port ${PORT}`, port: PORT },
  projects: [
    { name: 'cockpit', testDir: 'e2e', testIgnore: ['real/**', 'trino/**'] },
    { name: 'real', testDir: 'e2e/real' },
    { name: 'trino', testDir: 'e2e/trino', timeout: 600_000 },
  ],
});
