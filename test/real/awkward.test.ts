import { expect, test } from 'vitest';
import { csv, scratchFolder, workbook } from '../support';
import { columnsIn, disagreements, valuesSql } from './awkward';
import { mockSqlServer } from './mock-sql-server';
import { onMariaDb, onPostgres } from './servers';
import { rowsFrom } from './sources';

const { TIEOUT_POSTGRES, TIEOUT_MYSQL, TIEOUT_MYSQL_BERLIN } = process.env;
const queryOf = ({ name }) => `SELECT * FROM awkward_${name}`;

async function postgresIn(name, zone, locale) {
  await onPostgres(`DROP DATABASE IF EXISTS ${name}`);
  await onPostgres(`CREATE DATABASE ${name}`);
  const settings = {
    TimeZone: zone,
    lc_monetary: locale,
    DateStyle: 'German',
    extra_float_digits: '-3',
    bytea_output: 'escape',
  };
  for (const [setting, value] of Object.entries(settings))
    await onPostgres(`ALTER DATABASE ${name} SET ${setting} = '${value}'`);
  return `${TIEOUT_POSTGRES.replace(/postgres$/, name)}?sslmode=disable`;
}

test.each([
  ['london', 'UTC', 'C'],
  ['berlin', 'Europe/Berlin', 'de_DE.UTF-8'],
])('awkward values arrive exactly from PostgreSQL in %s', async (...place) => {
  const [url, columns] = [await postgresIn(...place), columnsIn('postgres')];
  for (const column of columns) {
    const values = valuesSql(column, (text) => `decode(${text}, 'hex')`);
    const table = `awkward_${column.name}`;
    await onPostgres(
      `SET TimeZone = 'UTC'; SET lc_monetary = 'C'; CREATE TABLE ${table} (id int, v ${column.type}); INSERT INTO ${table} VALUES ${values}`,
      url,
    );
  }
  expect(await disagreements(['Postgres@1', url], columns, queryOf)).toEqual([]);
});

test('money has no decimal places where the server’s currency has none', async () => {
  const url = await postgresIn('tokyo', 'Asia/Tokyo', 'ja_JP.UTF-8');
  expect(await rowsFrom('Postgres@1', url, 'SELECT (-1200)::money')).toEqual(['-1200']);
});

test.each([
  ['UTC', TIEOUT_MYSQL],
  ['Berlin', TIEOUT_MYSQL_BERLIN],
])('awkward values arrive exactly from MariaDB in %s', async (_, url) => {
  const columns = columnsIn('mariadb');
  for (const column of columns) {
    const values = valuesSql(column, (text) => `unhex(${text})`);
    const table = `awkward_${column.name}`;
    await onMariaDb(
      `SET time_zone = '+00:00'; CREATE OR REPLACE TABLE ${table} (id int, v ${column.type}); INSERT INTO ${table} VALUES ${values}`,
      url,
    );
  }
  expect(await disagreements(['MySql@1', `${url}?sslmode=disable`], columns, queryOf)).toEqual([]);
});

test('awkward values arrive exactly by SQL Server’s protocol', async () => {
  const columns = columnsIn('sqlServer');
  const answer = (sql) => {
    const { type, rows } = columns.find((column) => queryOf(column) === sql);
    return {
      columns: [
        ['id', 'bigint'],
        ['v', type],
      ],
      rows,
    };
  };
  const { port } = await mockSqlServer({ answer });
  expect(await disagreements(['SqlServer@2', `Server=localhost,${port};Encrypt=False`], columns, queryOf)).toEqual([]);
});

test.each([
  ['Csv@2', 'csv', (_, rows) => csv(rows)],
  ['Excel@2', 'xlsx', (name, rows) => workbook({ [name]: rows })],
])('awkward values arrive exactly from %s', async (provider, extension, write) => {
  const file = scratchFolder();
  // A file has no empty text apart from NULL.
  const columns = columnsIn('parquet').filter(({ name }) => name !== 'blank');
  for (const { name, rows } of columns) file(`${name}.${extension}`, write(name, [['id', 'v'], ...rows]));
  expect(await disagreements([provider, `*.${extension}`], columns, ({ name }) => `FROM S."${name}"`, file)).toEqual(
    [],
  );
});
