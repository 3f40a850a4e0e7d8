import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { appendFile, copyFile, link, readdir, rm, stat, symlink } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import { wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import type { Job } from '../core/base/job';
import { Refusal } from '../core/base/problem';
import { type Bytes, type FileId, type FileWriter, fileId, newId, type Storage, type Store } from '../core/base/store';
import type { Helper } from '../core/tables/scan/threads';
import { helperCount, passClient } from '../core/tables/scan/threads';
import { lockFolder } from './folder-lock';
import type { HelperWork } from './helper';
import { openPath, sha256Of } from './open-path';
import { readManifest, sweep, writeWorkspace } from './workspace-folder';

const WRITE_BYTES = 1 << 20;
/** A larger file is hashed on a thread of its own, so that it holds up no part of a pass. */
const HASHED_HERE_BYTES = 100e6;

interface Commit {
  manifest: string;
  files: ReadonlySet<FileId>;
  isSpare(file: FileId): boolean;
}

/** A workspace in a folder: `workspace.json` and `files/`. Without a folder, nothing outlives the process. */
export class FolderStore implements Store {
  readonly scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'tieout-')));
  /** Users' own files, read where they are until a commit copies them. */
  private readonly adopted = new Map<FileId, { path: string; seen: Stats }>();
  private readonly created = new Set<FileId>();
  private readonly seen = new Set<FileId>();
  private readonly writing = new Set<FileId>();
  private unsaved?: Commit;
  private isHolding = false;
  /** The permissions for new files, before the process's own mask. */
  mode = 0o666;

  private readonly threads: Worker[] = [];
  private hasher?: HelperWork;
  readonly helpers: Helper[];

  /** `helperScript` is the built `helper.ts`. */
  constructor(
    private readonly folder?: string,
    private readonly helperScript?: URL,
  ) {
    const length = helperScript ? helperCount(availableParallelism()) : 0;
    this.helpers = Array.from({ length }, () =>
      passClient(
        () => this.startThread(),
        async (file) => this.path(file),
      ),
    );
  }

  get isLasting(): boolean {
    return !!this.folder;
  }

  async adopt(path: string): Promise<FileId> {
    const seen = await stat(path);
    if (!seen.isFile()) return this.receive(createReadStream(path));
    this.narrowMode(seen);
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
    const bytes = await openPath(this.path(file));
    if (this.folder && !this.created.has(file) && !this.seen.has(file)) this.narrowMode(await stat(this.path(file)));
    this.seen.add(file);
    return bytes;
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
    const path = this.path(file);
    if (this.helpers.length === 0 || (await stat(path)).size < HASHED_HERE_BYTES) return sha256Of(path);
    this.hasher ??= this.startThread();
    return this.hasher.sha256(path);
  }

  async load(): Promise<string | undefined> {
    return this.unsaved?.manifest ?? (this.folder && (await readManifest(this.folder)));
  }

  async exclusive<T>(work: () => Promise<T>, job: Job): Promise<T> {
    if (!this.folder || this.isHolding) return work();
    // A folder that has lost its manifest is refused before anything in it is touched.
    await readManifest(this.folder);
    const unlock = await lockFolder(this.folder, job);
    return work().finally(unlock);
  }

  /** Makes one commit of all those of `work`, once it has succeeded. Until then only this process sees them. */
  asOneCommit<T>(work: () => Promise<T>, job: Job): Promise<T> {
    const { folder } = this;
    if (!folder) return work();
    return this.exclusive(async () => {
      this.isHolding = true;
      try {
        const result = await work();
        if (this.unsaved) await this.write(folder, this.unsaved);
        return result;
      } finally {
        [this.isHolding, this.unsaved] = [false, undefined];
      }
    }, job);
  }

  async commit(manifest: string, files: ReadonlySet<FileId>, isSpare: (file: FileId) => boolean): Promise<void> {
    for (const file of files) await this.checkUnchanged(file);
    const earlier = this.unsaved?.isSpare;
    const commit = { manifest, files, isSpare: (file: FileId) => isSpare(file) || !!earlier?.(file) };
    if (!this.folder || this.isHolding) this.unsaved = this.folder ? commit : { manifest, files, isSpare };
    else await this.write(this.folder, commit);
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
    for (const thread of this.threads) thread.terminate();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  private startThread(): HelperWork {
    const worker = new Worker(this.helperScript as URL);
    this.threads.push(worker);
    return wrap<HelperWork>(nodeEndpoint(worker)) as HelperWork;
  }

  private async write(folder: string, { manifest, files, isSpare }: Commit): Promise<void> {
    const fresh = [...files].filter((file) => this.adopted.has(file) || this.created.has(file));
    for (const file of fresh) await this.checkUnchanged(file);
    await writeWorkspace(folder, manifest, new Map(fresh.map((file) => [file, this.path(file)])), this.mode);
    for (const file of fresh) await this.forget(file);
    await sweep(folder, (file) => !files.has(file) && isSpare(file));
  }

  /** What is made from a file is no more open to others than that file is. */
  private narrowMode({ mode }: Stats): void {
    // Whoever may not read it may not write either.
    this.mode &= 0o600 | (mode & 0o040 ? 0o060 : 0) | (mode & 0o004 ? 0o006 : 0);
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
