// Trino's client protocol over TLS, on loopback.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { CERTIFICATE } from './servers';

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return server.address().port;
}

/** Any query gives the rows `a` and `b`, on a page each. `interfere` may answer a request itself, and then returns true. */
export async function mockTrino({ interfere = () => false, origin = undefined } = {}) {
  const requests = [];
  const port = await listening(
    createServer(CERTIFICATE, (request, response) => {
      requests.push(request.resume());
      if (interfere(request, response, requests.length)) return;
      const page = Number(/\d+$/.exec(request.url) ?? 0);
      const reply = {
        nextUri: page < 3 ? `${origin ?? `https://localhost:${port}`}/v1/statement/q/${page + 1}` : undefined,
        columns: page > 0 ? [{ name: 'c', type: 'varchar' }] : undefined,
        data: [undefined, [['a']], [['b']]][page],
        stats: { state: page < 3 ? 'RUNNING' : 'FINISHED' },
      };
      response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(gzipSync(JSON.stringify(reply)));
    }),
  );
  const url = `https://reader:Hunter2@localhost:${port}/hive/sales?sslrootcert=${CERTIFICATE.path}`;
  return { port, url, requests };
}
