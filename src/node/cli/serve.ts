import { fileURLToPath } from 'node:url';
import { Refusal } from '../../core/problem';
import { startServer } from '../server';
import { Session } from '../session';
import { print } from './terminal';

/** Browsers keep a workspace per address, so the port stays the same from one launch to the next. */
const PORT = 4380;

export async function serve({ port = PORT, workspace }: { port?: number; workspace?: string }): Promise<void> {
  const session = workspace ? new Session({ workspace }) : undefined;
  process.once('exit', () => session?.store.close());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
  await session?.call('overview', {});
  const app = fileURLToPath(new URL('../app', import.meta.url));
  const { url } = await startServer({ app, port, session }).catch((error) => {
    throw error.code === 'EADDRINUSE'
      ? new Refusal(
          'settings',
          `Port ${port} is in use. If that is Tieout, open it there; otherwise choose another with --port.`,
        )
      : error;
  });
  print(`Tieout is at ${url}`);
}
