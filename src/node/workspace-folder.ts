// A workspace on disk: `workspace.json`, which is the manifest, and `files/`.
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { chmod, mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../core/base/problem';
import { type FileId, fileId } from '../core/base/store';
import { emptyManifest } from '../core/workspace/manifest';

export const manifestPath = (folder: string): string => join(folder, 'workspace.json');

/** Only names of our own making: the folder may have been chosen by mistake. */
const storedFiles = async (folder: string) =>
  (await readdir(join(folder, 'files')).catch(() => [])).filter((name) => fileId.safeParse(name).success);

/** Nothing if the folder holds no workspace yet. */
export async function readManifest(folder: string): Promise<string | undefined> {
  const read = () =>
    readFile(manifestPath(folder), 'utf8').catch((error) =>
      error.code === 'ENOENT' ? undefined : Promise.reject(error),
    );
  const text = await read();
  if (text !== undefined || (await storedFiles(folder)).length === 0) return text;
  // Another process may have made the workspace just now.
  const fresh = await read();
  if (fresh !== undefined) return fresh;
  throw new Refusal(
    'storage',
    `${folder} holds the files of a workspace, but its workspace.json is missing. Nothing was touched. Put that file back, from where it was moved to or from a backup. To start afresh, use another folder.`,
  );
}

/** Gives something in the folder the folder's own permissions, so that all who share the one can use the other. */
export async function shareLike(folder: string, path: string): Promise<void> {
  const [{ mode }, own] = [await stat(folder), await stat(path)];
  // Only its owner may, and then has done so already.
  await chmod(path, mode & (own.isDirectory() ? 0o2777 : 0o666)).catch(() => {});
}

async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r+');
  await handle.sync().finally(() => handle.close());
}

/** Writes a file aside and renames it into place. It keeps the permissions of the one that it replaces. */
async function replace(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const [draft, before] = [`${path}.new`, await stat(path).catch(() => undefined)];
  await rm(draft, { force: true });
  try {
    await write(draft);
    await flush(draft);
    if (before) await chmod(draft, before.mode & 0o777);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Copies in the `fresh` files from their paths, then replaces the manifest. If that fails, they are taken out again. */
export async function writeWorkspace(folder: string, manifest: string, fresh: Map<FileId, string>, mode: number) {
  const home = join(folder, 'files');
  const writeManifest = (text: string) => replace(manifestPath(folder), (draft) => writeFile(draft, text, { mode }));
  // Files never stand there without a manifest, even if this process is killed, so that a missing one means a lost one.
  if (fresh.size > 0 && !existsSync(manifestPath(folder))) await writeManifest(JSON.stringify(emptyManifest()));
  await mkdir(home, { recursive: true });
  await shareLike(folder, home);
  const added = [...fresh.keys()].filter((file) => !existsSync(join(home, file)));
  try {
    for (const [file, path] of fresh) {
      const copy = (draft: string) =>
        pipeline(createReadStream(path, { highWaterMark: 4 << 20 }), createWriteStream(draft, { mode }));
      await replace(join(home, file), copy);
    }
    await writeManifest(manifest);
  } catch (error) {
    for (const file of added) await rm(join(home, file), { force: true });
    throw error;
  }
}

/** Deletes the stored files that are spare, and any half of one that a killed process left. */
export async function sweep(folder: string, isSpare: (file: FileId) => boolean): Promise<void> {
  const home = join(folder, 'files');
  for (const name of await readdir(home)) {
    const file = name.replace(/\.new$/, '');
    // The commit stands, whether or not there is leave to delete.
    if (fileId.safeParse(file).success && (file !== name || isSpare(file))) await rm(join(home, name)).catch(() => {});
  }
}
