import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { notices } from './scripts/notices.ts';
import { SECURITY_POLICY } from './src/core/base/security-policy.ts';

/** In the page itself, so that it holds on any static host. The development server needs inline scripts. */
const securityPolicy: Plugin = {
  name: 'security-policy',
  apply: 'build',
  transformIndexHtml: () => [
    {
      tag: 'meta',
      attrs: { 'http-equiv': 'Content-Security-Policy', content: SECURITY_POLICY },
      injectTo: 'head-prepend',
    },
  ],
};

/** A `.gz` beside each asset, which `tieout serve` and most static hosts send in its place. */
const compressed: Plugin = {
  name: 'compressed',
  async writeBundle({ dir = '' }) {
    const paths = (await readdir(join(dir, 'assets')))
      .filter((name) => /\.(?:js|css|wasm)$/.test(name))
      .map((name) => join(dir, 'assets', name));
    await Promise.all(paths.map(async (path) => writeFile(`${path}.gz`, await promisify(gzip)(await readFile(path)))));
  },
};

const offline = VitePWA({
  // An update waits until the user asks for it, or closes the last tab.
  registerType: 'prompt',
  injectRegister: false,
  manifest: {
    name: 'Tieout',
    short_name: 'Tieout',
    description: 'Check missing keys and delete duplicates in CSV and Excel exports.',
    theme_color: '#3b4fd8',
    icons: [
      { src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' },
      { src: 'icon-512.png', sizes: '512x512', type: 'image/png' },
    ],
  },
  workbox: {
    globPatterns: ['**/*.{html,js,css,wasm,woff2,txt}'],
    maximumFileSizeToCacheInBytes: 50e6,
    // The page has one address. One with a token belongs to a running `tieout serve`, and must match its release.
    navigateFallback: null,
    clientsClaim: true,
    inlineWorkboxRuntime: true,
  },
});

const { collect, write } = notices();

export default defineConfig({
  base: './',
  plugins: [react(), securityPolicy, collect(), write, compressed, offline],
  worker: {
    format: 'es',
    plugins: () => [collect()],
    // WebKit runs a worker's entry again when a chunk imports it, which would start a second, empty backend.
    // So all else that it starts with goes into a file of its own.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [{ name: 'shared', tags: ['$initial'], test: (id) => !/\/(?:file-)?worker\.ts$/.test(id) }],
        },
      },
    },
  },
  build: { outDir: 'dist/app', assetsInlineLimit: 0, chunkSizeWarningLimit: 1500, reportCompressedSize: false },
});
