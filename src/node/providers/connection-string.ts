import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { list } from '../../core/base/words';
import { entriesOf, wrongString } from './connection-entries';

export interface Address {
  host: string;
  port?: number;
  database?: string;
  user?: string;
  password?: string;
  integrated: boolean;
  connectMs: number;
  /** Seconds that one query may take. 0 is no limit. */
  commandTimeout: number;
  /** Absent where the string turns TLS off. */
  tls?: { rejectUnauthorized: boolean; ca?: string };
  /** Whether a server that has no TLS may be used without it: only on this machine, and unless the string demands TLS. */
  mayBePlain: boolean;
  /** The settings that only one provider reads. */
  encrypt?: string;
  channelBinding?: string;
  searchPath?: string;
  options?: string;
  isReadOnlyIntent: boolean;
  convertsZeroDates: boolean;
}

/** Each setting by its usual name, with its other names as .NET's drivers and libpq have them. */
const SETTINGS = {
  Server: 'host datasource address addr networkaddress',
  Port: '',
  Database: 'initialcatalog db dbname',
  'User Id': 'user uid username',
  Password: 'pwd psw',
  'Integrated Security': 'trustedconnection',
  'SSL Mode': 'ssl',
  Encrypt: '',
  'Trust Server Certificate': '',
  'Root Certificate': 'sslrootcert sslca cacertificatefile',
  'Channel Binding': '',
  Timeout: 'connecttimeout connectiontimeout',
  'Command Timeout': 'defaultcommandtimeout',
  'Search Path': 'currentschema schema',
  Options: '',
  'Application Intent': '',
  'Convert Zero DateTime': '',
};
type Setting = keyof typeof SETTINGS;
const NAMES = Object.keys(SETTINGS) as Setting[];

/** Settings that change nothing for a single read-only query. */
const HARMLESS = `pooling minpoolsize maxpoolsize minimumpoolsize maximumpoolsize poolblockingperiod connectionlifetime
  connectionidlelifetime connectionidletimeout connectionreset connectionlimit noresetonclose enlist pgbouncer supa reconnect
  maxautoprepare applicationname app multipleactiveresultsets multisubnetfailover persistsecurityinfo charset characterset
  encoding clientencoding allowpublickeyretrieval includeerrordetail allowuservariables allowzerodatetime treattinyasboolean
  usecompression guidformat targetsessionattrs sslaccept keepalive keepalives timezone servertimezone`.split(/\s+/);

const TLS_OFF = /^(?:disabled?|none|false|no|0|optional)$/;
const TLS_ON = /^(?:prefer(?:red)?|allow|required?|verify(?:ca|full|identity)|noverify|true|yes|1|mandatory|strict)$/;

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

function settingsIn(text: string): Partial<Record<Setting, string>> {
  const given: Partial<Record<Setting, string>> = {};
  for (const [written, value] of entriesOf(text)) {
    const name = NAMES.find((known) => `${plain(known)} ${SETTINGS[known]}`.trim().split(' ').includes(plain(written)));
    const where = Object.keys(given).at(-1);
    if (!name && !HARMLESS.includes(plain(written)))
      throw wrongString(
        `has a setting${where ? ` after ${where}` : ''} that Tieout does not support. It supports ${list(NAMES, NAMES.length)}`,
      );
    // A missing semicolon would send the next setting to the server as part of a name.
    if (name && !['Password', 'Root Certificate', 'Options'].includes(name) && value.includes('='))
      throw wrongString(`has “=” in its ${name}. Put a semicolon between its settings`);
    if (name && value) given[name] = value;
  }
  return given;
}

const isOn = (value = '') => /^(?:true|yes|sspi|1)$/i.test(value);

function authorityIn(folder: string, path: string | undefined): string | undefined {
  try {
    // libpq's name for the system's own authorities.
    return path && path !== 'system' ? readFileSync(resolve(folder, path), 'utf8') : undefined;
  } catch {
    throw wrongString('names a Root Certificate that cannot be read');
  }
}

/** Paths in the string are relative to `folder`. */
export function parseConnectionString(text: string, folder: string): Address {
  const given = settingsIn(text);
  const [, server = '', port = given.Port] =
    /^(?:tcp:)?(.*?)(?:(?:,\s*|(?<!:.*):)(\d+))?$/i.exec(given.Server ?? '') ?? [];
  const host = server.replace(/^(?:\.|\(local\))(?=$|\\)/i, 'localhost');
  if (!/^(?:[\p{L}\d_./-]+(?:\\[\w$]+)?|[\da-f:.]+)$/iu.test(host)) throw wrongString('has no valid name of a server');
  const number = (name: Setting, value = given[name] ?? '0', most = 2e6) => {
    if (/^\d+$/.test(value) && Number(value) <= most) return Number(value);
    throw wrongString(`has a ${name} that is not a whole number up to ${most}`);
  };
  const mode = plain(given['SSL Mode'] ?? given.Encrypt ?? 'prefer');
  if (!TLS_ON.test(mode) && !TLS_OFF.test(mode))
    throw wrongString('has an unknown SSL Mode. Use Disable, Prefer or Require');
  return {
    host,
    port: number('Port', port, 65_535) || undefined,
    database: given.Database,
    user: given['User Id'],
    password: given.Password,
    integrated: isOn(given['Integrated Security']),
    connectMs: (number('Timeout') || 15) * 1000,
    commandTimeout: number('Command Timeout'),
    tls: TLS_OFF.test(mode)
      ? undefined
      : {
          rejectUnauthorized: !isOn(given['Trust Server Certificate']) && mode !== 'noverify',
          ca: authorityIn(folder, given['Root Certificate']),
        },
    mayBePlain: /^(?:prefer|allow)/.test(mode) && /^(?:localhost|127(?:\.\d+){3}|::1)$/i.test(host),
    encrypt: given['SSL Mode'] ? undefined : given.Encrypt?.toLowerCase(),
    channelBinding: given['Channel Binding']?.toLowerCase(),
    searchPath: given['Search Path'],
    options: given.Options,
    isReadOnlyIntent: /^readonly$/i.test(given['Application Intent'] ?? ''),
    convertsZeroDates: isOn(given['Convert Zero DateTime']),
  };
}
