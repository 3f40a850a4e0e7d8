import { writeFileSync } from 'node:fs';
import { BIN } from '../e2e/cockpit';
import { command, WATCH_HEAP } from './contenders';

/** `contains` across PostgreSQL and MariaDB, at a tenth of the rows and at all of them. */
export async function databaseContests(rows) {
  const { onMariaDb, onPostgres, project } = await import('../test/real/servers');
  await onPostgres(
    `DROP TABLE IF EXISTS bench; CREATE TABLE bench AS SELECT n AS id, 'Customer ' || n AS name, (n % 99991 / 100.0)::numeric(12, 2) AS amount, DATE '2020-01-01' + n % 999 AS created FROM generate_series(1, ${rows}) AS n`,
  );
  await onMariaDb(
    `CREATE OR REPLACE TABLE bench AS SELECT seq AS id, concat('Customer ', seq) AS name, CAST(seq % 99991 / 100 AS decimal(12, 2)) AS amount, DATE '2020-01-01' + INTERVAL (seq % 999) DAY AS created FROM seq_1_to_${rows}`,
  );
  return [rows / 10, rows].map((size) => {
    const [sql, file] = [`SELECT * FROM bench WHERE id <= ${size}`, `bench/data/contains-${size}.cat.yaml`];
    const sources = [
      { Name: 'Plain', Provider: 'Postgres@1', 'Connection string': '%TIEOUT_POSTGRES%?sslmode=disable' },
    ];
    writeFileSync(
      file,
      project(
        [
          {
            FirstDataSource: 'Plain',
            FirstQuery: sql,
            SecondDataSource: 'CRM',
            SecondQuery: sql,
            Expectation: 'contains',
            Key: 'id',
          },
        ],
        { sources },
      ),
    );
    const entrants = {
      'Fetching with the drivers': command(['--import', WATCH_HEAP, 'bench/fetch-only.js', sql], Number),
      Tieout: command(['--import', WATCH_HEAP, BIN, 'test', file, '--json'], (stdout) =>
        Number(/contains all ([\d,]+)/.exec(stdout)[1].replaceAll(',', '')),
      ),
    };
    return {
      title: `contains, across two servers: ${size.toLocaleString('en-US')} rows a side`,
      alike: true,
      entrants,
    };
  });
}
