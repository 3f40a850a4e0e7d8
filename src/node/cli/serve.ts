import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../../core/base/problem';
import { startServer } from '../server';
import { Session } from '../session';
import { HELPER_SCRIPT, onStop } from './act';
import { print } from './terminal';

/** Browsers keep a workspace per address, so the port stays the same from one launch to the next. */
const PORT = 4380;

/** Queries run in this process, so a project's workspace is a folder too: by default one beside the file. */
function workspaceBeside(project: string): string {
  const folder = `${project.replace(/(?:\.cat)?\.ya?ml$/i, '')}.tieout`;
  mkdirSync(folder, { recursive: true });
  // Project files live in repositories, and data must not follow them there.
  writeFileSync(join(folder, '.gitignore'), '*\n');
  return folder;
}

export async function serve({
  port = PORT,
  project,
  ...options
}: {
  port?: number;
  workspace?: string;
  project?: string;
}): Promise<void> {
  if (project && !(/\.ya?ml$/i.test(project) && existsSync(project)))
    throw new Refusal('settings', `“${project}” is neither a command nor a project file. See “tieout --help”.`);
  const workspace = options.workspace ?? (project && workspaceBeside(project));
  const session = workspace ? await Session.open({ workspace, project, helperScript: HELPER_SCRIPT }) : undefined;
  onStop(session, async () => {
    await session?.project?.close();
    process.exit(0);
  });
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
  print(`Tieout is at ${url}${workspace ? `\nIts workspace is ${workspace}` : ''}`);
}
