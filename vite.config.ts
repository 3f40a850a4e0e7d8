import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { SECURITY_POLICY } from './src/core/security-policy.ts';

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

export default defineConfig({
  base: './',
  plugins: [react(), securityPolicy],
  worker: { format: 'es' },
  build: { outDir: 'dist/app', assetsInlineLimit: 0, chunkSizeWarningLimit: 1500 },
});
