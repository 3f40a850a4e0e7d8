import { BasicAuth, type QueryResult, Trino } from 'trino-client';
import type { TrinoBatch } from '../../core/databases';
import { type Job, unlessCancelled } from '../../core/job';
import { Refusal } from '../../core/problem';
import { count } from '../../core/words';
import { parseConnectionString } from './connection-string';
import { connectSecurely } from './provider';

const PROGRESS_MS = 250;

/** Runs one statement. Ending early, or cancelling the job, stops it on the server. */
export async function* trinoStatement(url: string, folder: string, sql: string, job: Job): AsyncGenerator<TrinoBatch> {
  const scheme = /^https?(?=:\/\/)/i.exec(url)?.[0].toLowerCase();
  if (!scheme)
    throw new Refusal(
      'settings',
      'Its connection string must be the server’s URL, such as https://user@trino.example:8443/catalog/schema.',
    );
  const address = parseConnectionString(url, folder);
  const { host, port, user = 'tieout', password, database = '', tls } = address;
  if (password && scheme === 'http') throw new Refusal('settings', 'A password is only sent over https.');
  const [catalog, schema] = database.split('/');
  const client = Trino.create({
    server: `${scheme}://${host.includes(':') ? `[${host}]` : host}${port ? `:${port}` : ''}`,
    source: 'Tieout',
    catalog,
    schema,
    ssl: tls,
    auth: password ? new BasicAuth(user, password) : undefined,
    extraHeaders: {
      'X-Trino-User': user,
      'X-Trino-Time-Zone': 'UTC',
      'X-Trino-Client-Capabilities': 'PARAMETRIC_DATETIME',
    },
  });
  // Until its results are asked for, a statement is not started, so one that is abandoned here costs nothing.
  const answered = { ...job, signal: AbortSignal.any([job.signal, AbortSignal.timeout(address.connectMs)]) };
  const pages = await unlessCancelled(
    connectSecurely(address, () => client.query(sql), /$^/),
    answered,
  );
  // The client yields no page until there are rows, so the id to cancel by and the progress are only in its own state.
  const latest = () => (pages as unknown as { iter: { queryResult: QueryResult } }).iter.queryResult;
  const timer = setInterval(() => {
    const { state = '', processedRows = 0, progressPercentage } = latest().stats ?? {};
    const label =
      state === 'RUNNING' || processedRows
        ? `Trino has read ${count(processedRows)} rows`
        : `Trino: ${state.toLowerCase()}`;
    job.report({ label, fraction: progressPercentage ? progressPercentage / 100 : undefined });
  }, PROGRESS_MS);
  try {
    for (;;) {
      const { value, done } = await unlessCancelled(pages.next(), job);
      const { error, columns = [], data = [], stats } = value as QueryResult;
      if (error) throw new Error(error.message);
      if (done && stats?.state !== 'FINISHED') throw new Error(`The query ended as ${stats?.state}, not FINISHED.`);
      if (done) return;
      yield { columns, rows: data };
    }
  } finally {
    clearInterval(timer);
    if (latest().nextUri)
      await unlessCancelled(client.cancel(latest().id), { ...job, signal: AbortSignal.timeout(5000) }).catch(() => {});
  }
}
