// A browser compiles code, the engine's too, only when it first runs. Checks of some made-up files have that done while
// the user is still choosing theirs. Nothing is saved, and a real file ends it.

import type { Connection } from '../core/api/connection';

/** The lines `times` over. */
function file(head: string, rows: number, line: (n: number) => string, times = 1): Blob {
  const lines = Array.from({ length: rows }, (_, n) => `${line(n)}\n`).join('');
  return new Blob([`${head}\n`, lines.repeat(times)]);
}

const entries = (times: number) =>
  file(
    'Account,Posted,Text,Currency,Amount',
    2000,
    (n) => `K${n % 701},2026-01-${10 + (n % 19)},Rent,EUR,"${1 + (n % 9)},${100 + (n % 900)}.25"`,
    times,
  );

const DROPS: (() => Record<string, Blob>)[] = [
  // Three files are joined and totalled. Together they are large enough for a second thread to help.
  () => ({
    ...Object.fromEntries([1, 2, 3].map((n) => [`entries ${n}.csv`, entries(19 + n)])),
    'accounts.csv': file('Account,Name', 690, (n) => `K${n},Name ${n}`),
  }),
  () => ({ 'invoices.csv': file('Invoice,Text', 6000, (n) => `R${n % 5600},Rent`) }),
];

/** Returns how to stop it. */
export function rehearse(connection: Connection): () => void {
  let isStopped = false;
  const play = async () => {
    for (const drop of DROPS) {
      const uploads = [];
      for (const [name, content] of Object.entries(drop()))
        uploads.push({ name, file: await connection.upload(content) });
      if (isStopped) return;
      await connection.call('firstLook', { uploads, datasets: [] }, 'rehearsal');
    }
  };
  play().catch(() => {});
  return () => {
    isStopped = true;
    connection.cancel('rehearsal');
  };
}
