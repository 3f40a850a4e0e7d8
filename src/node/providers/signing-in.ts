// Reaching a server and signing in, and what may be said when that fails.
import { errorText, Refusal } from '../../core/base/problem';
import type { Address } from './connection-string';

/** Other letters are a word of their own, since a server may garble them. */
const WORD = /[a-z\d]+|[^\0-\x7f…]+/gi;
/** Servers cut long names short, so the start of a word is hidden too if it has this many characters. */
const TELLING_START = 4;

/** A server's message, with no word of the connection string in it: a slip may have put the password in any name. */
export function withoutNames(message: string, { host, user, database, password }: Address): string {
  const own = [user, database, password].join(' ').toLowerCase().match(WORD) ?? [];
  const isOwn = (word: string) =>
    own.some(
      (other) =>
        other === word || (word > '~' && other > '~') || (word.length >= TELLING_START && other.includes(word)),
    );
  const names = [...host.split('\\').map((name) => name.replace(/[.$]/g, '\\$&')), 'xn--\\S+'];
  return message
    .replace(new RegExp(names.join('|'), 'gi'), '…')
    .replace(WORD, (word) => (isOwn(word.toLowerCase()) ? '…' : word));
}

const NETWORK_FAULTS: [RegExp, string][] = [
  [/ENOTFOUND|EAI_AGAIN/, 'No server of that name was found.'],
  [/client password must be a string/, 'The server wants a password, and the connection string has none.'],
  [/EPROTO/, 'The server does not speak TLS on this port.'],
  [/ECONNREFUSED/, 'The server refused the connection. Check its port, and that it is running.'],
];

/** The drivers wrap one error in another, or in a list of those for each address. */
function messagesOf(error: unknown): string {
  const { cause, errors = [] } = error as Partial<AggregateError>;
  const inner = [cause ?? [], errors].flat().map(messagesOf);
  return [errorText(error), ...inner.filter((text) => !errorText(error).includes(text))].join(' ').trim();
}

export function signInFailure(error: unknown, address: Address): Refusal {
  if (error instanceof Refusal) return error;
  const message = messagesOf(error);
  const shown = NETWORK_FAULTS.find(([code]) => code.test(message))?.[1] ?? withoutNames(message, address);
  if (!/certificate|altnames/i.test(message)) return new Refusal('database', shown);
  const how =
    'Add “Root Certificate=FILE” to the connection string, or “Trust Server Certificate=true” to trust a self-signed one.';
  return new Refusal('database', `The server’s TLS certificate could not be verified (${shown}). ${how}`);
}

/** Connects with TLS, or without it where the server has none and the address allows that. */
export async function signIn<T>(
  address: Address,
  open: (address: Address) => Promise<T>,
  hasNoTls: RegExp,
): Promise<T> {
  if (address.integrated && !address.password) {
    throw new Refusal(
      'database',
      'Integrated Security cannot use your Windows sign-in here. Give “User Id” and “Password”; for SQL Server, “User Id=DOMAIN\\name” signs in with NTLM.',
    );
  }
  try {
    return await open(address);
  } catch (error) {
    if (!address.tls || !hasNoTls.test(errorText(error))) throw signInFailure(error, address);
    if (address.mayBePlain) return signIn({ ...address, tls: undefined }, open, hasNoTls);
    throw new Refusal(
      'database',
      'The server does not offer TLS. To connect without encryption, add “SSL Mode=Disable” to the connection string.',
    );
  }
}
