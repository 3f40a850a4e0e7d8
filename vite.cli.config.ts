import { defineConfig } from 'vite';
import { notices } from './scripts/notices.ts';

const { collect, write } = notices();

/** The `tieout` bin, with everything but native DuckDB bundled in. */
export default defineConfig({
  publicDir: false,
  plugins: [collect(), write],
  ssr: { noExternal: true, external: ['@duckdb/node-api'] },
  build: {
    ssr: 'src/node/cli/tieout.ts',
    outDir: 'dist/cli',
    target: 'node20',
    rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js' } },
  },
});
