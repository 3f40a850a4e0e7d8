import { join } from 'node:path';

const folder = process.env.TIEOUT_REAL_DATA;
if (!folder) throw new Error('Set TIEOUT_REAL_DATA to the folder of public data. See docs/development.md.');

export const real = (path) => join(folder, path);
const flights = (name) => real(`nycflights13/${name}.csv.gz`);
const dbt = (name) => real(`dbt-utils/data_${name}.csv`);

/** Published answers, for the CLI and the cockpit alike. `keys` are the commonest missing keys with their rows. */
export const MISSING = [
  {
    target: flights('flights'),
    source: flights('airports'),
    pair: ['dest', 'faa'],
    rows: 7602,
    distinct: 4,
    keys: [
      ['SJU', 5819],
      ['BQN', 896],
      ['STT', 522],
      ['PSE', 365],
    ],
  },
  {
    target: flights('flights'),
    source: flights('planes'),
    pair: ['tailnum', 'tailnum'],
    rows: 52_606,
    distinct: 722,
    keys: [
      [null, 2512],
      ['N725MQ', 575],
    ],
    first: 'N3ALAA',
  },
  {
    target: dbt('test_relationships_where_table_2'),
    source: dbt('test_relationships_where_table_1'),
    pair: ['id', 'id'],
    rows: 1,
    distinct: 1,
    keys: [['4', 1]],
  },
  {
    target: real('northwind/customers.csv'),
    source: real('northwind/orders.csv'),
    pair: ['customerID', 'customerID'],
    rows: 2,
    distinct: 2,
    keys: [
      ['FISSA', 1],
      ['PARIS', 1],
    ],
  },
];

const day = ['year', 'month', 'day'];
export const REPEATS = [
  { target: flights('weather'), keys: [...day, 'hour', 'origin'], repeated: 3, stay: 26_112 },
  { target: flights('flights'), keys: [...day, 'flight'], repeated: 29_768, stay: 304_166 },
  { target: flights('flights'), keys: [...day, 'tailnum'], repeated: 64_928, stay: 251_727 },
  { target: flights('flights'), keys: ['origin', 'dest'], stay: 224 },
  {
    target: dbt('deduplicate'),
    keys: ['user_id'],
    sort: 'version desc',
    repeated: 1,
    stay: 2,
    result: 'user_id,event,version\n1,play,2\n2,pause,1\n',
  },
];
