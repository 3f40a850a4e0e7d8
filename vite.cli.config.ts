import { defineConfig } from 'vite';
import { notices } from './scripts/notices.ts';

const { collect, write } = notices();

/** The `tieout` bin, with everything but native DuckDB bundled in. */
export default defineConfig({
  publicDir: false,
  plugins: [collect(), write],
  ssr: { noExternal: true, external: ['@duckdb/node-api'] },
  build: {
    ssr: true,
    outDir: 'dist/cli',
    target: 'node20',
    rolldownOptions: {
      input: ['src/node/cli/tieout.ts', 'src/node/helper.ts'],
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
});
