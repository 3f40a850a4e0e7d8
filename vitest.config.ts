import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: 'unit', include: ['src/**/*.test.ts', 'test/*.test.ts'] } },
      { extends: true, test: { name: 'real', include: ['test/real/*.test.ts'] } },
      { extends: true, test: { name: 'trino', include: ['test/trino/*.test.ts'], testTimeout: 600_000 } },
    ],
  },
});
