import { readFileSync } from 'node:fs';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { stringify } from 'yaml';

const { TIEOUT_POSTGRES, TIEOUT_MYSQL } = process.env;
if (!TIEOUT_POSTGRES || !TIEOUT_MYSQL)
  throw new Error('Run this through scripts/databases.sh, which starts the servers.');

export const PASSWORD = new URL(TIEOUT_MYSQL).password;

/** Valid for `localhost`. Mock servers use it too. */
export const CERTIFICATE = {
  path: process.env.TIEOUT_POSTGRES_CERTIFICATE,
  cert: readFileSync(process.env.TIEOUT_POSTGRES_CERTIFICATE),
  key: readFileSync(process.env.TIEOUT_POSTGRES_KEY),
};

export async function onPostgres(sql, url = TIEOUT_POSTGRES) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

export async function onMariaDb(sql, uri = TIEOUT_MYSQL) {
  const connection = await mysql.createConnection({ uri, multipleStatements: true });
  return (await connection.query(sql).finally(() => connection.end()))[0];
}

/** A project file with PostgreSQL as DWH, by URL, and MariaDB as CRM, by an ADO.NET-style string. */
export const project = (Tests, { sources = [], ...rest } = {}) =>
  stringify({
    'Data Sources': [
      {
        Name: 'DWH',
        Provider: 'Postgres@1',
        'Connection string': '%TIEOUT_POSTGRES%?sslrootcert=%TIEOUT_POSTGRES_CERTIFICATE%',
      },
      {
        Name: 'CRM',
        Provider: 'MySql@1',
        'Connection string': `Server=localhost;Port=${new URL(TIEOUT_MYSQL).port};Database=tieout;Uid=tieout;Pwd='${PASSWORD}';`,
      },
      ...sources,
    ],
    ...rest,
    Tests,
  });

/** The warehouse has customers 1 to 40 and 900. The CRM has 1 to 100, one of them renamed. */
export const createCustomers = () =>
  Promise.all([
    onPostgres(
      `DROP TABLE IF EXISTS customer; CREATE TABLE customer AS SELECT n AS id, 'Customer ' || n AS name, DATE '2020-01-01' AS created_on FROM generate_series(1, 900) AS n WHERE n <= 40 OR n = 900`,
    ),
    onMariaDb(
      `CREATE OR REPLACE TABLE customer AS SELECT seq AS id, concat(if(seq = 40, 'Renamed ', 'Customer '), seq) AS name, DATE '2020-01-01' AS created_on FROM seq_1_to_100`,
    ),
  ]);

const [staged, crm] = [
  'SELECT id, name FROM customer WHERE created_on < current_date ORDER BY id',
  'SELECT id, name FROM customer WHERE created_on < curdate()',
];
const contains = (Name, where, more = {}) => ({
  Suite: 'Incremental load',
  Name,
  'First Data Source': 'DWH',
  'First Query': staged,
  'Second Data Source': 'CRM',
  'Second Query': `${crm} AND ${where} ORDER BY id`,
  Expectation: 'contains',
  Key: 'id',
  ...more,
});

/** Tests, each with its result, words of its message, and how many rows it logs. */
export const SCENARIO = [
  [contains('All there', 'id < 40'), 'Passed', 'contains all 39 rows', 0],
  [contains('Broken query', 'nope'), 'Error', "Unknown column 'nope'", 0],
  [contains('Empty subset', 'false'), 'Passed', 'was empty', 0],
  [contains('Other way round', 'id < 40', { Expectation: 'second contains first' }), 'Failed', 'missing from CRM', 1],
  [contains('Limit 0', 'true', { 'Maximum Errors Logged': 0 }), 'Failed', 'not complete', 0],
  [contains('Limit 1', 'true'), 'Failed', 'not complete', 1],
  [
    contains('Limit 20', 'true', { 'Maximum Errors Logged': 20 }),
    'Failed',
    '60 rows are missing from DWH (first query) and 1 row has changed cells',
    20,
  ],
  [contains('Limit 51', 'true', { maximum_errors_logged: 51 }), 'Failed', 'lowered from 51', 50],
];
