import { defineConfig } from 'vite';

/** The `tieout` bin, with everything but native DuckDB bundled in. */
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true, external: ['@duckdb/node-api'] },
  build: {
    ssr: 'src/node/cli/tieout.ts',
    outDir: 'dist/cli',
    target: 'node20',
    rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js' } },
  },
});
