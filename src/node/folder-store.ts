import { createHash } from 'node:crypto';
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  type Stats,
} from 'node:fs';
import {
  appendFile,
  copyFile,
  link,
  mkdir,
  open,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import { wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import type { Job } from '../core/job';
import { Refusal } from '../core/problem';
import { type Bytes, type FileId, type FileWriter, fileId, newId, type Storage, type Store } from '../core/store';
import { type Helping, helperOn } from '../core/tables/helping';
import type { Helper } from '../core/tables/passes';
import { lockFolder } from './folder-lock';
import { openPath } from './open-path';

const WRITE_BYTES = 1 << 20;

async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r+');
  await handle.sync().finally(() => handle.close());
}

/** A workspace in a folder: `workspace.json` and `files/`. Without a folder, nothing outlives the process. */
export class FolderStore implements Store {
  readonly scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'tieout-')));
  /** Users' own files, read where they are until a commit copies them. */
  private readonly adopted = new Map<FileId, { path: string; seen: Stats }>();
  private readonly created = new Set<FileId>();
  private readonly writing = new Set<FileId>();
  private unsaved?: { manifest: string; files: ReadonlySet<FileId> };

  private thread?: { worker: Worker; calls: Helping<string> };
  readonly helper?: Helper;

  /** `helperScript` is the built `helper.ts`. */
  constructor(
    private readonly folder?: string,
    helperScript?: URL,
  ) {
    const start = (script: URL) => {
      const worker = new Worker(script);
      return { worker, calls: wrap<Helping<string>>(nodeEndpoint(worker)) as Helping<string> };
    };
    const thread = () => {
      this.thread ??= start(helperScript as URL);
      return this.thread.calls;
    };
    this.helper =
      helperScript && availableParallelism() > 1 ? helperOn(thread, async (file) => this.path(file)) : undefined;
  }

  async adopt(path: string): Promise<FileId> {
    const seen = await stat(path);
    if (!seen.isFile()) return this.receive(createReadStream(path));
    const id = newId();
    this.adopted.set(id, { path: resolve(path), seen });
    return id;
  }

  async receive(content: NodeJS.ReadableStream): Promise<FileId> {
    const id = newId();
    await pipeline(content, createWriteStream(join(this.scratch, id)));
    this.created.add(id);
    return id;
  }

  path(file: FileId): string {
    const own = !this.folder || this.created.has(file);
    return (
      this.adopted.get(file)?.path ??
      join(own ? this.scratch : join(this.folder as string, 'files'), fileId.parse(file))
    );
  }

  /** A path inside the scratch folder, the only place that the engine may read. It also keeps `*` in a user's path from being a glob. */
  async expose(file: FileId): Promise<string> {
    await this.checkUnchanged(file);
    const [path, inside] = [resolve(this.path(file)), join(this.scratch, file)];
    // Windows allows symbolic links only to administrators, and hard links only within a drive.
    if (!existsSync(inside))
      await symlink(path, inside)
        .catch(() => link(path, inside))
        .catch(() => copyFile(path, inside));
    return inside;
  }

  async open(file: FileId): Promise<Bytes> {
    await this.checkUnchanged(file);
    return openPath(this.path(file));
  }

  create(id = newId()): FileWriter {
    const path = join(this.scratch, id);
    let [pending, size] = [[] as Uint8Array[], 0];
    // A link that `expose` left under this id must not be written through.
    rmSync(path, { force: true });
    this.writing.add(id);
    const drain = () => {
      const bytes = pending.length === 1 ? (pending[0] as Uint8Array) : Buffer.concat(pending);
      [pending, size] = [[], 0];
      return appendFile(path, bytes);
    };
    return {
      async write(bytes) {
        pending.push(bytes);
        size += bytes.length;
        if (size >= WRITE_BYTES) await drain();
      },
      close: async () => {
        await drain();
        this.writing.delete(id);
        this.created.add(id);
        return id;
      },
    };
  }

  async sha256(file: FileId): Promise<string> {
    const hash = createHash('sha256');
    await pipeline(createReadStream(this.path(file), { highWaterMark: 4 << 20 }), hash);
    return hash.digest('hex');
  }

  async load(): Promise<string | undefined> {
    if (!this.folder) return this.unsaved?.manifest;
    return readFile(join(this.folder, 'workspace.json'), 'utf8').catch((error) => {
      if (error.code !== 'ENOENT') throw error;
      return undefined;
    });
  }

  async exclusive<T>(work: () => Promise<T>, job: Job): Promise<T> {
    if (!this.folder) return work();
    await mkdir(join(this.folder, 'files'), { recursive: true });
    const unlock = await lockFolder(this.folder, job);
    return work().finally(unlock);
  }

  async commit(manifest: string, files: ReadonlySet<FileId>): Promise<void> {
    for (const file of files) await this.checkUnchanged(file);
    if (!this.folder) {
      this.unsaved = { manifest, files };
      return;
    }
    const home = join(this.folder, 'files');
    const fresh = [...files].filter((file) => this.adopted.has(file) || this.created.has(file));
    const draft = join(this.folder, 'workspace.json.new');
    try {
      for (const file of fresh) {
        await rm(join(home, file), { force: true });
        await pipeline(
          createReadStream(this.path(file), { highWaterMark: 4 << 20 }),
          createWriteStream(join(home, file)),
        );
        await flush(join(home, file));
      }
      await writeFile(draft, manifest);
      await flush(draft);
      await rename(draft, join(this.folder, 'workspace.json'));
    } catch (error) {
      for (const file of fresh) await rm(join(home, file), { force: true });
      throw error;
    }
    for (const file of fresh) await this.forget(file);
    // Only names of our own making: the folder may have been chosen by mistake.
    for (const name of await readdir(home))
      if (fileId.safeParse(name).success && !files.has(name)) await rm(join(home, name), { force: true });
  }

  async release(live: ReadonlySet<FileId>): Promise<void> {
    for (const file of [...this.created, ...this.writing])
      if (!live.has(file) && !this.unsaved?.files.has(file)) await this.forget(file);
  }

  async storage(): Promise<Storage> {
    const home = join(this.folder ?? this.scratch, 'files');
    const names = await readdir(home).catch(() => []);
    const sizes = await Promise.all(
      names.map((name) =>
        stat(join(home, name)).then(
          ({ size }) => size,
          () => 0,
        ),
      ),
    );
    return { kind: this.folder ? 'folder' : 'memory', usedBytes: sizes.reduce((sum, size) => sum + size, 0) };
  }

  close(): void {
    this.thread?.worker.terminate();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private async forget(file: FileId): Promise<void> {
    for (const known of [this.adopted, this.created, this.writing]) known.delete(file);
    await rm(join(this.scratch, file), { force: true });
  }

  /** A file that another program rewrites in mid-run would no longer be the one that was counted and hashed. */
  private async checkUnchanged(file: FileId): Promise<void> {
    const { path, seen } = this.adopted.get(file) ?? {};
    const now = path ? await stat(path).catch(() => undefined) : undefined;
    if (seen && (now?.size !== seen.size || now.mtimeMs !== seen.mtimeMs)) {
      throw new Refusal('file', `${path} changed while it was being read. Run again once it is complete.`);
    }
  }
}
