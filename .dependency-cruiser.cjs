const layer = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

/** The folders of the core. Each may use only those before it. */
const CORE =
  'base sql values tables reading query planner steps findings suggestions trino operations runs reports workspace api'.split(
    ' ',
  );

module.exports = {
  forbidden: [
    layer('core-stands-alone', '^src/core', { path: '^src/(ui|worker|node)|node_modules/(react|@mantine|@duckdb)' }),
    layer('only-node-uses-node', '^src/(core|ui|worker)', { dependencyTypes: ['core'] }),
    layer('ui-talks-to-the-worker-by-messages', '^src/ui', { path: '^src/(worker|node)|node_modules/@duckdb' }),
    layer('worker-uses-only-core', '^src/worker', { path: '^src/(ui|node)' }),
    layer('node-uses-only-core', '^src/node', { path: '^src/(ui|worker)' }),
    layer('no-test-code-in-source', '^src', { path: '^(test|e2e|bench)/' }),
    layer('no-cycles', '^src', { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    layer('every-core-file-is-in-a-layer', '^src', { path: '^src/core', pathNot: `^src/core/(${CORE.join('|')})/` }),
    ...CORE.slice(0, -1).map((folder, at) =>
      layer(`${folder}-uses-only-earlier-layers`, `^src/core/${folder}/`, {
        path: `^src/core/(${CORE.slice(at + 1).join('|')})/`,
      }),
    ),
    // The check for circles sees a folder and those inside it as one, so their directions are spelled out.
    layer('parts-know-nothing-of-their-whole', '^src/core/(reading|operations)/[^/]+/', {
      path: '^src/core/$1/[^/]+$',
    }),
    layer('tables-need-no-scanner', '^src/core/tables/[^/]+$', { path: '^src/core/tables/scan/' }),
    layer('operations-know-no-executor', '^src/core/(operations|runs|reports|api)/', { path: '^src/core/trino/' }),
    {
      name: 'no-circle-of-folders',
      severity: 'error',
      scope: 'folder',
      from: { path: '^src/core/' },
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.ts$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
