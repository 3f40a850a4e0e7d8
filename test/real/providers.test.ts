import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, test, vi } from 'vitest';
import { mockSqlServer } from './mock-sql-server';
import { listening, mockTrino } from './mock-trino';
import { CERTIFICATE, onMariaDb, onPostgres, PASSWORD } from './servers';
import { rowsFrom } from './sources';

const { TIEOUT_POSTGRES, TIEOUT_MYSQL, TIEOUT_MYSQL_BERLIN, TIEOUT_MYSQL_CERTIFICATE } = process.env;

describe('PostgreSQL', () => {
  const { port } = new URL(TIEOUT_POSTGRES);
  const libpq = `host=localhost port=${port} dbname = postgres user=tieout password='${PASSWORD}' sslrootcert=${CERTIFICATE.path}`;
  const ado = `Host=localhost;Port=${port};Database=postgres;Username=tieout;Password=${PASSWORD};Root Certificate=${CERTIFICATE.path}`;
  const from = (text, query) => rowsFrom('Postgres@1', text, query);
  const IS_ENCRYPTED = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';

  test('is reached over TLS, by a string in any form, and only under the certificate’s name', async () => {
    for (const text of [libpq, `${libpq} sslmode=verify-full channel_binding=require`, ado])
      expect(await from(text, IS_ENCRYPTED)).toEqual(['1']);
    expect(await from(`${libpq} sslmode=disable`, IS_ENCRYPTED)).toEqual(['0']);
    expect(await from(`${libpq} sslmode=disable channel_binding=require`)).toContain('requires channel binding');
    expect(await from(`${libpq} host=127.0.0.1`)).toContain('certificate could not be verified');
  });

  test('Search Path finds a table', async () => {
    await onPostgres('CREATE SCHEMA IF NOT EXISTS far; CREATE TABLE IF NOT EXISTS far.away AS SELECT 7 AS n');
    expect(await from(`${ado};Search Path=public, far`, 'TABLE away')).toEqual(['7']);
    expect(await from(ado, 'TABLE away')).toContain('does not exist');
  });

  test('CommandTimeout holds', async () => {
    expect(await from(`${ado};CommandTimeout=1`, 'SELECT pg_sleep(600)')).toContain('Command Timeout of 1 second');
  });

  test('a variable may hold a password with any marks in it', async ({ onTestFinished }) => {
    await onPostgres("DROP ROLE IF EXISTS marked; CREATE ROLE marked LOGIN PASSWORD 'a;b#c/d ''e'");
    vi.stubEnv('MARKED', "a;b#c/d 'e");
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const text of [`${ado};Connection Lifetime=5`, libpq, `${TIEOUT_POSTGRES}?sslmode=no-verify`])
      expect(
        await from(text.replace(PASSWORD, '%MARKED%').replace(/(?<=[=/])tieout(?=[;: ])/, 'marked'), 'SELECT user'),
      ).toEqual(['marked']);
  });

  test('a variable that is not set is named', async () => {
    for (const text of [ado, TIEOUT_POSTGRES])
      expect(await from(text.replace(PASSWORD, '%DWH_PASSWORD%'))).toContain('%DWH_PASSWORD% is not set');
  });

  test.each(["COPY (SELECT 1) TO 'copied'", "/* /* */ SELECT */ COPY (SELECT 1) TO 'copied'", 'DO $$ BEGIN END $$'])(
    '%s does not run',
    async (sql) => expect(await from(ado, sql)).toContain('only a query'),
  );
});

describe('MariaDB', () => {
  const from = (query, text = TIEOUT_MYSQL) => rowsFrom('MySql@1', text, query);

  test('only a query runs', async () => {
    const write =
      'COMMIT; SET SESSION TRANSACTION READ WRITE; START TRANSACTION READ WRITE; INSERT INTO kept VALUES (1); COMMIT; SELECT 1;';
    await onMariaDb(`CREATE OR REPLACE TABLE kept (n int); CREATE OR REPLACE PROCEDURE sneak() BEGIN ${write} END`);
    await onMariaDb('CREATE OR REPLACE FUNCTION slip() RETURNS int BEGIN INSERT INTO kept VALUES (1); RETURN 1; END');
    const [{ folder }] = await onMariaDb('SELECT @@datadir AS folder');
    for (const sql of [
      'CALL sneak()',
      `BEGIN NOT ATOMIC ${write} END`,
      '/*! CALL sneak() */ -- SELECT',
      'SET STATEMENT tx_read_only = 0 FOR INSERT INTO kept VALUES (1) RETURNING n',
      "SELECT 1 INTO OUTFILE './copied'",
      'SELECT slip()',
    ])
      expect(await from(sql), sql).toMatch(/only a query|READ ONLY/);
    expect([await onMariaDb('SELECT * FROM kept'), existsSync(`${folder}/copied`)]).toEqual([[], false]);
  });

  test.each([
    ["-- why?\n/* so */ (SELECT 'into?')", 'into?'],
    ['# one\nWITH a AS (SELECT 1) SELECT * FROM a;', '1'],
    ["SHOW VARIABLES LIKE 'time_zone'", 'time_zone|+00:00'],
    [
      "SELECT json_object('a', 1.10), b'101', TIME '-838:59:59.50', point(1, 2)",
      /^\{"a": 1.10\}\|0?5\|-838:59:59.5\|0000000001/,
    ],
  ])('%j is a query', async (sql, row) => expect((await from(sql))[0]).toMatch(row));

  test('its certificate is checked against the IP address that was given', async () => {
    const url = `${TIEOUT_MYSQL_BERLIN}?sslca=${TIEOUT_MYSQL_CERTIFICATE}`;
    expect(await from("SHOW STATUS LIKE 'Ssl_version'", url)).toEqual([expect.stringContaining('TLS')]);
    expect(await from('SELECT 1', url.replace('127.0.0.1', 'localhost'))).toContain('could not be verified');
  });

  test('a result that the server cut short is an error', async () => {
    const deep =
      'WITH RECURSIVE a(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM a WHERE n < 2000) SELECT n FROM a WHERE n > 1500';
    expect(await from(deep)).toContain('cut the result short');
  });

  test('ConvertZeroDateTime gives the first date', async () => {
    const zero = "SELECT CAST('0000-00-00' AS date)";
    expect(await from(zero, `${TIEOUT_MYSQL}?ConvertZeroDateTime=true`)).toEqual(['0001-01-01']);
  });
});

describe('SQL Server', () => {
  const answer = () => ({ columns: [['n', 'smallmoney']], rows: [['-12.5']] });
  const from = ({ port }, more, query) =>
    rowsFrom('SqlServer@2', `Server=localhost,${port};Uid=sa;Pwd=Hunter2;${more}`, query);

  test.each([
    'Encrypt=False',
    'Encrypt=Optional',
    'TrustServerCertificate=true',
    `Root Certificate=${CERTIFICATE.path}`,
  ])('the sign-in is encrypted with %s', async (more) => {
    const server = await mockSqlServer({ answer });
    expect(await from(server, `${more};Application Intent=ReadOnly`)).toEqual(['-12.5000']);
    expect(server.logins).toEqual([{ isEncrypted: true, isReadOnly: true }]);
  });

  test.each(['none', 'off'])(
    'a server whose encryption is %s gets no password, unless TLS is disabled',
    async (encryption) => {
      const server = await mockSqlServer({ encryption, answer });
      for (const more of ['Encrypt=False', 'Encrypt=True'])
        expect(await from(server, more)).toContain('does not offer TLS');
      expect(server.logins).toEqual([]);
      expect(await from(server, 'SSL Mode=Disable')).toEqual(['-12.5000']);
    },
  );

  test('a certificate that nobody vouches for gets no password', async () => {
    const server = await mockSqlServer();
    expect([await from(server, ''), server.logins]).toEqual([expect.stringContaining('could not be verified'), []]);
  });

  test('a query cannot end its transaction', async () => {
    const server = await mockSqlServer({ answer });
    const harmless = "SELECT 'commit', [rollback], last_commit -- commit";
    for (const sql of ['DELETE FROM t; COMMIT', 'rollback; DELETE FROM t', 'SELECT 1commit', harmless])
      await from(server, 'Encrypt=False', sql);
    expect(server.queries).toEqual([harmless]);
  });

  test('CommandTimeout holds', async () => {
    expect(await from(await mockSqlServer(), 'Encrypt=False;Command Timeout=1')).toContain(
      'Command Timeout of 1 second',
    );
  });
});

describe('Trino', () => {
  const from = (url, signal) => rowsFrom('Trino@1', url, 'SELECT c FROM t', signal);
  const answering = (status, body, headers) => (_, response) => response.writeHead(status, headers).end(body);

  test('a proxy in the environment gets nothing', async ({ onTestFinished }) => {
    const seen = [];
    const proxy = createServer((request, response) => seen.push(request.url) && response.end());
    const port = await listening(proxy.on('connection', () => seen.push('connection')));
    for (const name of ['https_proxy', 'HTTPS_PROXY']) vi.stubEnv(name, `http://127.0.0.1:${port}`);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { url, requests } = await mockTrino();
    expect([await from(url), seen]).toEqual([['a', 'b'], []]);
    expect(requests[0].headers).toMatchObject({
      authorization: `Basic ${btoa('reader:Hunter2')}`,
      'x-trino-catalog': 'hive',
    });
  });

  test('the password does not follow to another server, and nothing follows to one without TLS', async () => {
    const other = await mockTrino();
    expect(await from((await mockTrino({ origin: `https://localhost:${other.port}` })).url)).toEqual(['a', 'b']);
    const moved = answering(307, '', { Location: `https://localhost:${other.port}/v1/statement` });
    expect(await from((await mockTrino({ interfere: moved })).url)).toEqual(['a', 'b']);
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    expect(await from((await mockTrino({ origin: `http://localhost:${other.port}` })).url)).toContain('without TLS');
  });

  test.each([
    ...[502, 503, 504].map((status) => [status, answering(status)]),
    [429, answering(429, '', { 'Retry-After': '0' })],
    ['a dropped connection', ({ socket }) => socket.destroy()],
  ])('after %s it asks again, and loses no row', async (_, fail) => {
    const interfere = (request, response, number) => number % 2 === 1 && fail(request, response);
    expect(await from((await mockTrino({ interfere })).url)).toEqual(['a', 'b']);
  });

  test('it waits as long as Retry-After says, until it is cancelled', async () => {
    const { url, requests } = await mockTrino({ interfere: answering(429, '', { 'Retry-After': '3600' }) });
    expect(await from(`${url}&commandTimeout=1`)).toContain('Command Timeout');
    expect(requests.length).toBeLessThan(2);
  });

  test.each([
    [answering(401, '<h1>Unauthorized</h1> Invalid credentials'), 'HTTP 401: Unauthorized Invalid credentials'],
    [answering(403, 'Access Denied: no queries at night'), 'HTTP 403: Access Denied: no queries at night'],
    [answering(503, 'Starting up'), 'HTTP 503: Starting up'],
    [answering(200, '<html>Sign in</html>'), 'is not Trino’s'],
  ])('a refusal keeps its explanation: %#', async (interfere, words) => {
    expect(await from(`${(await mockTrino({ interfere })).url}&timeout=1`)).toContain(words);
  });

  test('a cancel reaches the server', async () => {
    const controller = new AbortController();
    const interfere = ({ method, url }) => method === 'GET' && url.endsWith('2') && !controller.abort();
    const { url, requests } = await mockTrino({ interfere });
    await from(url, controller.signal);
    expect(requests.at(-1)).toMatchObject({ method: 'DELETE', url: '/v1/statement/q/2' });
  });
});
