import type { Job } from '../../core/base/job';
import { Refusal } from '../../core/base/problem';
import { count } from '../../core/base/words';
import type { TrinoBatch } from '../../core/trino/statements';
import type { Address } from './connection-string';
import { TrinoHttp } from './trino-http';

/** One reply of Trino's client protocol. The query has ended when it has no `nextUri`. */
interface Page {
  nextUri?: string;
  columns?: TrinoBatch['columns'];
  data?: TrinoBatch['rows'];
  error?: { message: string };
  stats: { state: string; processedRows?: number; progressPercentage?: number };
}

const CANCEL_MS = 5000;

function pageIn(body: string): Page {
  try {
    const page = JSON.parse(body);
    if (page.stats.state) return page;
  } catch {
    // Whatever it is, it is refused below.
  }
  throw new Refusal('database', 'The server’s answer is not Trino’s. Check the address and the port.');
}

function clientFor(url: string, address: Address): TrinoHttp {
  const scheme = /^https?(?=:\/\/)/i.exec(url)?.[0].toLowerCase();
  if (!scheme)
    throw new Refusal(
      'settings',
      'Its connection string must be the server’s URL, such as https://user@trino.example:8443/catalog/schema.',
    );
  const { host, port, user = 'tieout', password, database = '' } = address;
  if (password && scheme === 'http') throw new Refusal('settings', 'A password is only sent over https.');
  const [catalog, schema] = database.split('/');
  return new TrinoHttp(
    new URL(`${scheme}://${host.includes(':') ? `[${host}]` : host}${port ? `:${port}` : ''}`),
    address,
    {
      'Content-Type': 'text/plain; charset=utf-8',
      'X-Trino-User': user,
      'X-Trino-Source': 'Tieout',
      'X-Trino-Time-Zone': 'UTC',
      'X-Trino-Client-Capabilities': 'PARAMETRIC_DATETIME',
      ...(catalog && { 'X-Trino-Catalog': catalog }),
      ...(schema && { 'X-Trino-Schema': schema }),
    },
  );
}

/** Runs one statement. Ending early, or cancelling the job, stops it on the server. */
export async function* trinoStatement(
  url: string,
  address: Address,
  sql: string,
  job: Job,
): AsyncGenerator<TrinoBatch> {
  const client = clientFor(url, address);
  // A statement starts only when its first page is asked for, so one that is sent twice or abandoned here does nothing.
  let page = pageIn(await client.ask('POST', '/v1/statement', job.signal, sql));
  try {
    for (;;) {
      const { nextUri, columns, data = [], error, stats } = page;
      if (error) throw new Error(error.message);
      const { state, processedRows = 0, progressPercentage } = stats;
      if (!nextUri && state !== 'FINISHED') throw new Error(`The query ended as ${state}, not FINISHED.`);
      job.report({
        label:
          state === 'RUNNING' || processedRows
            ? `Trino has read ${count(processedRows)} rows`
            : `Trino: ${state.toLowerCase()}`,
        fraction: progressPercentage ? progressPercentage / 100 : undefined,
      });
      if (columns && (data.length > 0 || !nextUri)) yield { columns, rows: data };
      if (!nextUri) return;
      page = pageIn(await client.ask('GET', nextUri, job.signal));
    }
  } finally {
    if (page.nextUri) await client.ask('DELETE', page.nextUri, AbortSignal.timeout(CANCEL_MS)).catch(() => {});
  }
}
