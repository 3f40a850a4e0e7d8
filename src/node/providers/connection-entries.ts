// The three ways to write a connection string: a URL, libpq's pairs between spaces, and ADO.NET's between semicolons.
import { Refusal } from '../../core/base/problem';

/** A slip can put the password anywhere in a string, so no message quotes any part of one. */
export const wrongString = (cause: string): Refusal => new Refusal('settings', `Its connection string ${cause}.`);

type Entry = [name: string, value: string];

function urlEntries(text: string): Entry[] {
  try {
    const url = new URL(text);
    if (url.hash || url.pathname.includes('@')) throw new Error('A / or # in the password has ended the address.');
    const parts = {
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: url.port,
      database: url.pathname.slice(1),
      user: url.username,
      password: url.password,
    };
    return [
      ...Object.entries(parts).map(([name, value]): Entry => [name, decodeURIComponent(value)]),
      ...url.searchParams,
    ];
  } catch {
    throw wrongString('is not a valid URL. Percent-encode special characters in the password');
  }
}

const LIBPQ_PAIR = /(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|([^\s']\S*))(?:\s+|$)/gy;
const ADO_PAIR = /([^=;]+)=\s*(?:"((?:[^"]|"")*)"\s*|'((?:[^']|'')*)'\s*|([^;]*))(?:;[\s;]*|$)/gy;

/** Nothing unless the pairs make up the whole text. */
function pairsIn(text: string, pair: RegExp): RegExpMatchArray[] {
  const pairs = [...text.matchAll(pair)];
  return pairs.map(([whole]) => whole).join('') === text ? pairs : [];
}

export function entriesOf(written: string): Entry[] {
  const text = written.replace(/^[\s;]+/, '').trimEnd();
  if (/^[a-z]+:\/\//i.test(text)) return urlEntries(text);
  if (/^(?:["']|[\w+:]+:\/\/)/.test(text))
    throw wrongString('has quotes around it, or a prefix such as jdbc: or +psycopg2. Remove that');
  const spaced = pairsIn(text, LIBPQ_PAIR);
  if (spaced.length > 1 && !spaced[0]?.[3]?.includes(';'))
    return spaced.map(([, name = '', quoted, bare = '']) => [name, (quoted ?? bare).replace(/\\(.)/g, '$1')]);
  const pairs = pairsIn(text, ADO_PAIR);
  if (pairs.length === 0) throw wrongString('is neither a URL nor name=value pairs between semicolons or spaces');
  return pairs.map(([, name = '', double, single, bare = '']) => [
    name,
    double?.replaceAll('""', '"') ?? single?.replaceAll("''", "'") ?? bare.trim(),
  ]);
}
