// Requests to a Trino server. They go straight to it, never through a proxy, and the password goes only to the
// address in the connection string.
import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { Refusal } from '../../core/base/problem';
import type { Address } from './connection-string';
import { signInFailure, withoutNames } from './signing-in';

interface Reply {
  status: number;
  body: string;
  retryAfter?: string;
  location?: string;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
const MOST_REDIRECTS = 5;
const EXPLANATION_CHARACTERS = 400;

/** `Retry-After` is seconds or a date. */
const pauseFor = (retryAfter: string) =>
  /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();

export class TrinoHttp {
  constructor(
    private readonly server: URL,
    private readonly address: Address,
    private readonly headers: Record<string, string>,
  ) {}

  /** The body of the reply. While the server or a gateway is busy, it asks again, as Trino's protocol demands. */
  async ask(method: string, path: string, signal: AbortSignal, body?: string): Promise<string> {
    const deadline = Date.now() + this.address.connectMs;
    let url = new URL(path, this.server);
    for (let [pause, redirects] = [FIRST_PAUSE_MS, 0]; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const mayRetry = () => Date.now() < deadline;
      const reply = await this.send(method, url, signal, body).catch((error) => {
        signal.throwIfAborted();
        // The server may close a connection that is kept open, just as it is used again.
        if (error.code === 'ECONNRESET' && mayRetry()) return undefined;
        throw signInFailure(error, this.address);
      });
      const { status = 503, location, retryAfter } = reply ?? {};
      if (reply && status < 300) return reply.body;
      if ((status === 307 || status === 308) && location && redirects++ < MOST_REDIRECTS) url = new URL(location, url);
      else if (status === 429 && retryAfter) await sleep(Math.max(pauseFor(retryAfter) || 0, pause), 0, { signal });
      else if ([429, 502, 503, 504].includes(status) && (!reply || mayRetry())) await sleep(pause, 0, { signal });
      else throw this.refusal(reply as Reply);
    }
  }

  private refusal({ status, body }: Reply): Refusal {
    const words = body
      .replace(/<[^>]*>/g, ' ')
      .replace(/\s+/g, ' ')
      .trim();
    const explanation = withoutNames(words, this.address).slice(0, EXPLANATION_CHARACTERS);
    return new Refusal('database', `The server answered with HTTP ${status}${explanation ? `: ${explanation}` : '.'}`);
  }

  private send(method: string, url: URL, signal: AbortSignal, body?: string): Promise<Reply> {
    const { server, address } = this;
    const { user = 'tieout', password, tls, connectMs } = address;
    return new Promise((resolve, reject) => {
      if (server.protocol === 'https:' && url.protocol !== 'https:')
        throw new Refusal(
          'database',
          'The server points to an address without TLS. Behind a gateway, Trino needs http-server.process-forwarded=true.',
        );
      const auth = password && url.origin === server.origin ? `${user}:${password}` : undefined;
      const headers = { ...this.headers, 'Accept-Encoding': 'gzip' };
      // Trino answers each request within a second or two, also while a query runs.
      const options = { method, headers, auth, signal, timeout: Math.max(connectMs, 60_000), ...tls };
      const request = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, options, (response) => {
        const { 'content-encoding': encoding, 'retry-after': retryAfter, location } = response.headers;
        const content = encoding === 'gzip' ? pipeline(response, createGunzip(), () => {}) : response;
        text(content).then(
          (all) => resolve({ status: response.statusCode ?? 0, body: all, retryAfter, location }),
          reject,
        );
      });
      request.on('timeout', () => request.destroy(new Error('The server does not answer.')));
      request.on('error', reject).end(body);
    });
  }
}
