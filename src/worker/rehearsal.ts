// A browser compiles code, the engine's too, only when it first runs. A check of two made-up files has that done while
// the user is still choosing theirs. Nothing is saved, and a real file ends it.

import type { Connection } from '../core/api/connection';

const ROWS = 4000;

const file = (head: string, rows: number, line: (n: number) => string) =>
  new Blob([`${head}\n`, Array.from({ length: rows }, (_, n) => `${line(n)}\n`).join('')]);

/** Returns how to stop it. */
export function rehearse(connection: Connection): () => void {
  const files = {
    'entries.csv': file(
      'Account,Posted,Text,Amount',
      ROWS,
      (n) => `K${n % 701},2026-01-${10 + (n % 19)},"Rent, ${n % 5}",${n}.25`,
    ),
    'accounts.csv': file('Account,Name', 690, (n) => `K${n},Name ${n}`),
  };
  let isStopped = false;
  Promise.all(Object.entries(files).map(async ([name, content]) => ({ name, file: await connection.upload(content) })))
    .then((uploads) => (isStopped ? undefined : connection.call('firstLook', { uploads, datasets: [] }, 'rehearsal')))
    .catch(() => {});
  return () => {
    isStopped = true;
    connection.cancel('rehearsal');
  };
}
