// One table of awkward values. Each is next to one that is nearly the same, and must be told from it.
import { DuckDBInstance } from '@duckdb/node-api';
import { onTestFinished } from 'vitest';
import { Session } from '../../src/node/session';
import { scratchFolder } from '../support';
import { projectOf } from './sources';

const SYSTEMS = ['parquet', 'postgres', 'mariadb', 'sqlServer', 'trino'];
const [WIDE, ZONED] = ['decimal(38, 20)', 'timestamp(6) with time zone'];

/** Each column's values, and its type in each system that can hold them. Times are in UTC. */
const COLUMNS = {
  single: [['1234567', '1234571', '0.1', '-0.000015'], 'float', 'real', 'float', 'real', 'real'],
  wider: [
    ['0.3', '0.30000000000000004', '0.00000015', '123456789012345680'],
    'double',
    'float8',
    'double',
    'float',
    'double',
  ],
  whole: [['9007199254740993', '9007199254740992', '-9223372036854775807'], ...Array(5).fill('bigint')],
  exact: [
    ['12.5', '123456789012345678.00000000000000000001', '123456789012345678.00000000000000000002', '-0.1'],
    ...Array(5).fill(WIDE),
  ],
  cash: [
    ['1234.56', '-1234.56', '922337203685477.58', '922337203685477.57'],
    'decimal(19, 4)',
    'money',
    'decimal(19, 2)',
    'money',
    'decimal(19, 2)',
  ],
  instant: [
    ['2026-10-25 00:30:00', '2026-10-25 01:30:00', '2026-10-25 01:30:00.000001', '2026-03-29 02:30:00'],
    ...['timestamptz', ZONED, 'timestamp(6) NULL', 'datetimeoffset', ZONED],
  ],
  edge: [
    ['9999-12-31 23:59:59', '9999-12-31 22:59:59', '0001-01-01 00:00:00', '0001-01-01 00:00:01'],
    ...['timestamptz', ZONED, 'datetime', 'datetimeoffset', ZONED],
  ],
  day: [['0001-01-01', '0001-01-02', '9999-12-31', '1582-10-04'], ...Array(5).fill('date')],
  ticks: [
    ['2026-03-29 02:30:00.1234567', '2026-03-29 02:30:00.1234568'],
    'timestamp_ns',
    null,
    null,
    'datetime2',
    'timestamp(7)',
  ],
  nanos: [
    ['2026-03-29 02:30:00.123456789', '2026-03-29 02:30:00.123456788'],
    'timestamp_ns',
    null,
    null,
    null,
    'timestamp(9)',
  ],
  bytes: [['00ff', '00fe', 'c328', 'ff'], 'blob', 'bytea', 'varbinary(9)', 'varbinary', 'varbinary'],
  flag: [['1', '0'], 'boolean', 'boolean', 'boolean', 'bit', 'boolean'],
  words: [['a\t"b",\n😀 é', 'a', 'A', '0071', '71'], 'text', 'text', 'text', 'nvarchar', 'varchar'],
  blank: [['', null, 'NULL', ' '], 'text', 'text', 'text', 'nvarchar', 'varchar'],
};

/** The columns that a system can hold, each as rows of an id and a value. The last value is NULL. */
export const columnsIn = (system) =>
  Object.entries(COLUMNS).flatMap(([name, [values, ...types]]) => {
    const type = types[SYSTEMS.indexOf(system)];
    return type ? { name, type, rows: [...values, null].map((value, id) => [String(id), value]) } : [];
  });

/** `unhex` writes bytes in the system's SQL, and `cast` any other value. */
export const valuesSql = ({ name, rows }, unhex, cast = (text) => text) =>
  rows
    .map(([id, value]) => `(${id}, ${value === null ? 'NULL' : (name === 'bytes' ? unhex : cast)(`'${value}'`)})`)
    .join(', ');

async function writeParquet(path, column) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const values = valuesSql(column, (text) => `unhex(${text})`);
  await connection.run(
    `SET TimeZone = 'UTC'; CREATE TABLE t (id int, v ${column.type}); INSERT INTO t VALUES ${values}; COPY t TO '${path}'`,
  );
  instance.closeSync();
  return path;
}

/**
 * What goes wrong when a source's columns are compared with Parquet's: each must match itself, and with its values moved
 * on by one row, none may match. `queryOf` gives a column's query.
 */
export async function disagreements(source, columns, queryOf, file = scratchFolder()) {
  const session = await Session.open({ project: file('p.cat.yaml', projectOf({ S: source })) });
  onTestFinished(() => session.close());
  const found = [];
  for (const column of columns) {
    const same = columnsIn('parquet').find(({ name }) => name === column.name);
    const moved = { ...same, rows: same.rows.map(([id], at) => [id, same.rows.at(at - 1)[1]]) };
    for (const [dataset, table, wanted] of [
      [`${column.name} same`, same, /^Passed/],
      [`${column.name} moved`, moved, new RegExp(`^Failed: ${same.rows.length} rows have changed`)],
    ]) {
      const uploads = await session.uploads([await writeParquet(file(`${dataset}.parquet`), table)]);
      const [first, second] = [{ connection: 'S', query: queryOf(column) }, { dataset }];
      const operations = [
        { operation: 'expectation', expect: 'sets match', first, second, key: ['1'], ignoreCase: false },
      ];
      const audit = await session.call('run', { dtp: { name: dataset, operations }, loads: [{ dataset, uploads }] });
      const [{ messages, anomalies }] = audit.operations;
      if (!wanted.test(messages[0]))
        found.push(`${dataset}: ${messages[0]} ${JSON.stringify(anomalies[0]?.groups.first[0])}`);
    }
  }
  return found;
}
