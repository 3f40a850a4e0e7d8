import { constants, existsSync } from 'node:fs';
import { access, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Job } from '../core/base/job';
import { errorText, Refusal } from '../core/base/problem';
import { shareLike } from './workspace-folder';

async function share(folder: string, lock: string): Promise<void> {
  for (const path of [lock, join(lock, 'lock.db')]) await shareLike(folder, path);
}

/** Made aside and renamed into place, so that a killed process never leaves half a lock. */
async function createLock(folder: string, home: string): Promise<void> {
  const draft = await mkdtemp(join(folder, 'lock-'));
  (await DuckDBInstance.create(join(draft, 'lock.db'))).closeSync();
  await share(folder, draft);
  await rename(draft, home).catch(async (error) => {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(home)) throw error;
  });
}

/**
 * Holds a folder against other processes, and returns how to let go. Node has no file lock of its own, so this opens an
 * empty DuckDB file, which takes one on every platform. Unlike a lock file, it ends the moment its process dies.
 */
export async function lockFolder(folder: string, job: Job): Promise<() => void> {
  const home = join(folder, 'lock');
  await mkdir(folder, { recursive: true });
  await access(folder, constants.W_OK);
  if (!existsSync(home)) await createLock(folder, home);
  await share(folder, home);
  for (;;) {
    try {
      const instance = await DuckDBInstance.create(join(home, 'lock.db'), { threads: '1' });
      return () => instance.closeSync();
    } catch (error) {
      if (!/set lock|already open|another process/i.test(errorText(error))) {
        const message = `The workspace’s lock is damaged, or may not be written. It holds no data: while no other Tieout uses the workspace, delete the folder ${home}.`;
        throw new Refusal('storage', message, { detail: errorText(error) });
      }
    }
    job.report({ label: 'Waiting for another process that is using this workspace' });
    await sleep(100, undefined, { signal: job.signal });
  }
}
