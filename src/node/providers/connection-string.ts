import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../../core/problem';
import { list } from '../../core/words';

export interface Address {
  host: string;
  port?: number;
  database?: string;
  user?: string;
  password?: string;
  integrated: boolean;
  connectMs: number;
  /** Absent where the string turns TLS off. */
  tls?: { rejectUnauthorized: boolean; ca?: string };
  /** Whether a server that has no TLS may be used without it: only on this machine, and unless the string demands TLS. */
  mayBePlain: boolean;
}

const NAMES = {
  host: 'host server datasource address addr networkaddress',
  port: 'port',
  database: 'database initialcatalog db dbname',
  user: 'user userid uid username',
  password: 'password pwd psw',
  integrated: 'integratedsecurity trustedconnection',
  sslMode: 'sslmode encrypt ssl',
  trust: 'trustservercertificate',
  ca: 'rootcertificate sslrootcert sslca cacertificatefile',
  timeout: 'timeout connecttimeout connectiontimeout',
};
/** Settings of .NET's drivers that change nothing for a single read-only query. */
const HARMLESS =
  /pool|^applicationname$|^app$|^multipleactiveresultsets$|^persistsecurityinfo$|commandtimeout$|^charset$|^characterset$|^allowpublickeyretrieval$|^includeerrordetail$|^allowuservariables$/;

/** Messages never quote the string, as it may hold a password. */
const wrong = (cause: string) => new Refusal('settings', `Its connection string ${cause}.`);

function entriesOf(text: string): [string, string][] {
  if (/^[a-z]+:\/\//i.test(text)) {
    try {
      const url = new URL(text);
      const parts = {
        host: url.hostname.replace(/^\[|\]$/g, ''),
        port: url.port,
        database: url.pathname.slice(1),
        user: url.username,
        password: url.password,
      };
      return [
        ...Object.entries(parts).map(([key, value]): [string, string] => [key, decodeURIComponent(value)]),
        ...url.searchParams,
      ];
    } catch {
      throw wrong('is not a valid URL. Percent-encode special characters in the password');
    }
  }
  const pairs = [...text.matchAll(/[\s;]*([^=;]+)=\s*(?:"((?:[^"]|"")*)"\s*|'((?:[^']|'')*)'\s*|([^;]*))(?:;|$)/gy)];
  if (!/^[\s;]*$/.test(text.slice(pairs.reduce((length, [whole]) => length + whole.length, 0))) || pairs.length === 0) {
    throw wrong(
      /^%\w+%$/.test(text)
        ? `is ${text}, but that environment variable is not set`
        : 'is neither a URL nor name=value pairs between semicolons',
    );
  }
  return pairs.map(([, key = '', double, single, bare = '']) => [
    key,
    double?.replaceAll('""', '"') ?? single?.replaceAll("''", "'") ?? bare.trim(),
  ]);
}

/** An ADO.NET-style connection string or a URL. Paths in it are relative to `folder`. */
export function parseConnectionString(text: string, folder: string): Address {
  const given: Partial<Record<keyof typeof NAMES, string>> = {};
  for (const [written, value] of entriesOf(text.trim())) {
    const key = written.toLowerCase().replace(/[\s_-]/g, '');
    const name = (Object.keys(NAMES) as (keyof typeof NAMES)[]).find((known) => NAMES[known].split(' ').includes(key));
    // After a password, an unknown name may be the rest of it.
    if (!name && !HARMLESS.test(key))
      throw wrong(
        `has a setting${given.password === undefined ? ` “${written.trim()}”` : ' after the password'} that Tieout does not support. It supports ${list(['Server', 'Port', 'Database', 'User Id', 'Password', 'SSL Mode', 'Trust Server Certificate', 'Root Certificate', 'Timeout'], 9)}`,
      );
    if (name && value) given[name] = value;
  }
  const isOn = (value = '') => /^(?:true|yes|sspi|1)$/i.test(value);
  const [, server = '', port = given.port] =
    /^(?:tcp:)?(.*?)(?:(?:,\s*|(?<!:.*):)(\d+))?$/i.exec(given.host ?? '') ?? [];
  if (!server) throw wrong('names no server');
  const host = server.replace(/^(?:\.|\(local\))(?=$|\\)/i, 'localhost');
  const mode = given.sslMode?.toLowerCase() ?? 'prefer';
  const off = /^(?:disabled?|none|false|no|optional)$/.test(mode);
  return {
    host,
    port: port ? Number(port) : undefined,
    database: given.database,
    user: given.user,
    password: given.password,
    integrated: isOn(given.integrated),
    connectMs: (Number(given.timeout) || 15) * 1000,
    tls: off
      ? undefined
      : { rejectUnauthorized: !isOn(given.trust), ca: given.ca && readFileSync(resolve(folder, given.ca), 'utf8') },
    mayBePlain: /^(?:prefer|allow)/.test(mode) && /^(?:localhost|127(?:\.\d+){3}|::1)$/i.test(host),
  };
}
