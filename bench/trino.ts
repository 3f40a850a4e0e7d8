import { writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { BIN } from '../e2e/cockpit';
import { command, WATCH_HEAP } from './contenders';

/** Line items against their orders, of which every millionth is left out. Only the smallest size is also fetched. */
export async function trinoContests() {
  const { dtpOver, lake, missingFrom } = await import('../test/trino/lake');
  writeFileSync('bench/data/lake.cat.yaml', lake());
  return ['tiny', 'sf1', 'sf10'].map((schema) => {
    const queries = {
      T: `SELECT * FROM tpch.${schema}.lineitem`,
      S: `SELECT * FROM tpch.${schema}.orders WHERE orderkey % 1000000 <> 1`,
    };
    const ours = (name, sourceConnection) => {
      const dtp = dtpOver(queries, missingFrom('orderkey', 'orderkey'));
      dtp.datasets.S.connection = sourceConnection;
      const file = `bench/data/${schema}-${name}.yaml`;
      writeFileSync(file, stringify({ format: 1, ...dtp }));
      return command(
        ['--import', WATCH_HEAP, BIN, 'run', file, '--project', 'bench/data/lake.cat.yaml', '--json', '--no-causes'],
        (stdout) => JSON.parse(stdout).operations[0].missingRows,
      );
    };
    const byHand = `SELECT t.* FROM (${queries.T}) AS t LEFT JOIN (${queries.S}) AS s ON t.orderkey = s.orderkey WHERE s.orderkey IS NULL`;
    return {
      title: `Trino, lineitem against orders: tpch.${schema}`,
      alike: true,
      entrants: {
        'The query by hand': command(['--import', WATCH_HEAP, 'bench/trino-only.js', byHand], Number),
        'Tieout on Trino': ours('there', 'Lake'),
        ...(schema === 'tiny' && { 'Tieout, fetching both tables': ours('here', 'Writer') }),
      },
    };
  });
}
