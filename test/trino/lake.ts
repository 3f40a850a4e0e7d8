import { stringify } from 'yaml';

if (!process.env.TIEOUT_TRINO) throw new Error('Run this through scripts/trino.sh, which starts Trino.');

const source = (Name, more = {}) => ({ Name, Provider: 'Trino@1', 'Connection string': '%TIEOUT_TRINO%', ...more });

/** A project file with one Trino server under three names. */
export const lake = (Tests = []) =>
  stringify({
    'Data Sources': [
      source('Lake'),
      source('Writer', { 'Allow writing': true }),
      source('Hasty', { 'Query timeout': 3 }),
    ],
    Tests,
  });

/** A DTP whose datasets are the given queries. */
export const dtpOver = (queries, operations, connection = 'Lake') => ({
  name: 'On Trino',
  datasets: Object.fromEntries(Object.entries(queries).map(([name, query]) => [name, { connection, query }])),
  operations: [operations].flat(),
});

export const missingFrom = (target, source) => ({
  operation: 'check-missing-keys',
  target: 'T',
  source: 'S',
  match: [{ target, source }],
});
