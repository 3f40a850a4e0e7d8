const layer = (name, from, to) => ({ name, severity: 'error', from: { path: from, pathNot: '\\.test\\.ts$' }, to });

module.exports = {
  forbidden: [
    layer('core-stands-alone', '^src/core', { path: '^src/(ui|worker|node)|node_modules/(react|@mantine|@duckdb)' }),
    layer('only-node-uses-node', '^src/(core|ui|worker)', { dependencyTypes: ['core'] }),
    layer('ui-talks-to-the-worker-by-messages', '^src/ui', { path: '^src/(worker|node)|node_modules/@duckdb' }),
    layer('worker-uses-only-core', '^src/worker', { path: '^src/(ui|node)' }),
    layer('node-uses-only-core', '^src/node', { path: '^src/(ui|worker)' }),
    layer('no-test-code-in-source', '^src', { path: '^(test|e2e|bench)/' }),
    layer('no-cycles', '^src', { circular: true }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsConfig: { fileName: 'tsconfig.json' } },
};
