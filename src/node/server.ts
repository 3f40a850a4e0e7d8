import { randomBytes, timingSafeEqual } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { type HttpBindings, serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { toProblem } from '../core/base/problem';
import { SECURITY_POLICY } from '../core/base/security-policy';
import type { Session } from './session';

type App = Hono<{ Bindings: HttpBindings }>;

/** The `Connection` of a page to a folder's workspace. */
function workspaceApi({ backend, store }: Session, token: string): App {
  const expected = Buffer.from(`Bearer ${token}`);
  const api: App = new Hono();
  api.use(async (c, next) => {
    const given = Buffer.from(c.req.header('Authorization') ?? '');
    if (given.length === expected.length && timingSafeEqual(given, expected)) return next();
    return c.json(
      {
        problem: {
          code: 'storage',
          message: 'This address is out of date. Open the one that “tieout serve” printed when it started.',
        },
      },
      401,
    );
  });
  api.onError((error, c) => c.json({ problem: toProblem(error) }, 400));
  api.post('/call', async (c) => {
    const { method, request, jobId } = await c.req.json();
    // A closed tab cancels its run.
    c.env.outgoing.once('close', () => backend.cancel(jobId));
    return c.json(await backend.call(method, request, jobId));
  });
  api.post('/cancel/:job', (c) => c.json({ result: backend.cancel(c.req.param('job')) }));
  api.post('/progress/:job', (c) => c.json({ result: backend.progress(c.req.param('job')) }));
  api.post('/upload', async (c) => {
    const file = await store.receive(c.env.incoming);
    backend.workspace.accept(file);
    return c.json({ result: file });
  });
  api.post('/download/:file', async (c) => {
    await store.open(c.req.param('file'));
    return c.body(Readable.toWeb(createReadStream(store.path(c.req.param('file')))) as ReadableStream);
  });
  return api;
}

/** Serves the built cockpit on loopback and, given a session, its workspace to whoever holds this launch's token. */
export function startServer({
  app: root,
  port,
  session,
}: {
  app: string;
  port: number;
  session?: Session;
}): Promise<{ url: string; close(): void }> {
  const token = randomBytes(24).toString('base64url');
  const app: App = new Hono();
  app.use(async (c, next) => {
    // Another site's page can reach loopback too, directly or by pointing its own name here.
    const hosts = ['localhost', '127.0.0.1'].map(
      (name) => new URL(`http://${name}:${c.env.incoming.socket.localPort}`).host,
    );
    const [host = '', origin] = [c.req.header('Host'), c.req.header('Origin')];
    if (!hosts.includes(host) || (origin !== undefined && origin !== `http://${host}`))
      return c.text('Tieout answers only its own page.', 403);
    c.header('Content-Security-Policy', `${SECURITY_POLICY}; frame-ancestors 'none'`);
    c.header('X-Content-Type-Options', 'nosniff');
    c.header('Referrer-Policy', 'same-origin');
    c.header('Cache-Control', c.req.path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-store');
    return next();
  });
  if (session) app.route('/api', workspaceApi(session, token));
  app.get('*', serveStatic({ root, precompressed: true }));

  return new Promise((resolve, reject) => {
    const server = serve(
      { fetch: app.fetch, hostname: '127.0.0.1', port, serverOptions: { requestTimeout: 0 } },
      (address: AddressInfo) =>
        resolve({
          url: `http://localhost:${address.port}/${session ? `?token=${token}` : ''}`,
          close: () => server.close(),
        }),
    );
    server.once('error', reject);
  });
}
