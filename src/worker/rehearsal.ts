// A browser compiles code, the engine's too, only when it first runs. A check of some made-up files has that done while
// the user is still choosing theirs. Nothing is saved, and a real file ends it.

import type { Connection } from '../core/api/connection';

/** The lines `times` over. */
function file(head: string, rows: number, line: (n: number) => string, times = 1): Blob {
  const lines = Array.from({ length: rows }, (_, n) => `${line(n)}\n`).join('');
  return new Blob([`${head}\n`, lines.repeat(times)]);
}

const ENTRIES = 'Account,Posted,Text,Amount';
const entry = (n: number) => `K${n % 701},2026-01-${10 + (n % 19)},"Rent, ${n % 5}",${n}.25`;

/** Returns how to stop it. */
export function rehearse(connection: Connection): () => void {
  const files = {
    // Three files are joined and totalled. Together they are large enough for a second thread to help.
    ...Object.fromEntries([1, 2, 3].map((n) => [`entries ${n}.csv`, file(ENTRIES, 2000, entry, 22)])),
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
