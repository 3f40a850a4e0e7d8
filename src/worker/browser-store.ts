import { wrap } from 'comlink';
import { type IDBPDatabase, openDB } from 'idb';
import { Refusal } from '../core/base/problem';
import { type Bytes, type FileId, type FileWriter, newId, type Storage, type Store } from '../core/base/store';
import { helperCount, type PassServer, passClient } from '../core/tables/scan/threads';
import type { FileWork } from './file-worker';
import { openBlob, unreadable } from './open-blob';
import { storedFiles } from './stored-files';

const BLOB_PART_BYTES = 8 << 20;

interface Disk {
  database: IDBPDatabase;
  folder: FileSystemDirectoryHandle;
}

const startFileWorker = () =>
  wrap<FileWork>(new Worker(new URL('./file-worker.ts', import.meta.url), { type: 'module' }));

const takenOver = () =>
  new Refusal('storage', 'Another tab has taken over this workspace, so nothing was changed here.');

const lostManifest = () =>
  new Refusal(
    'storage',
    'This browser holds files of a workspace, but has lost the list of them. Nothing was deleted. To go on, bring the browser’s profile back from a backup, or clear this site’s data and import an exported workspace.',
  );

/** The manifest in IndexedDB and files in the origin's private file system. Scratch files are Blobs, which browsers page to disk. */
export class BrowserStore implements Store {
  private readonly scratch = new Map<FileId, Blob>();
  private readonly opened = new Map<FileId, Blob>();
  private readonly storedEarly = new Map<FileId, { done: boolean; stored: Promise<boolean> }>();
  private readonly fileWork = startFileWorker();
  /** Passes get workers of their own, so that a commit never waits for one. */
  readonly helpers = Array.from({ length: helperCount(navigator.hardwareConcurrency || 2) }, () =>
    passClient(
      () => startFileWorker() as PassServer<Blob>,
      (file) => this.blob(file),
    ),
  );
  private kept: ReadonlySet<FileId> = new Set();

  private constructor(
    private readonly owner: string,
    private readonly disk: Disk | undefined,
    private manifest: string | undefined,
  ) {}

  /** Makes this tab the only one whose commits count. Where the browser allows no storage, everything stays in memory. */
  static async claim(): Promise<BrowserStore> {
    const owner = newId();
    let disk: Disk;
    try {
      disk = {
        folder: await storedFiles(),
        database: await openDB('tieout', 1, { upgrade: (database) => database.createObjectStore('workspace') }),
      };
    } catch (error) {
      // A full disk must not pass for an empty workspace.
      if (error instanceof Error && /Quota|Version/.test(error.name)) throw error;
      return new BrowserStore(owner, undefined, undefined);
    }
    // On a full disk the claim fails and this tab can only read, which is enough to export.
    await disk.database.put('workspace', owner, 'owner').catch(() => {});
    const manifest = await disk.database.get('workspace', 'manifest');
    if (manifest !== undefined) return new BrowserStore(owner, disk, manifest || undefined);
    if (!(await disk.folder.keys().next()).done) throw lostManifest();
    // From now on there is always a manifest, if an empty one, so files without it mean that it was lost.
    await disk.database.put('workspace', '', 'manifest').catch(() => {});
    return new BrowserStore(owner, disk, undefined);
  }

  get isLasting(): boolean {
    return !!this.disk;
  }

  adopt(content: Blob, id = newId()): FileId {
    this.scratch.set(id, content);
    return id;
  }

  async blob(file: FileId): Promise<Blob> {
    const known = this.scratch.get(file) ?? this.opened.get(file);
    if (known) return known;
    const stored = await this.disk?.folder.getFileHandle(file).then(
      (handle) => handle.getFile(),
      () => undefined,
    );
    if (!stored)
      throw new Refusal('storage', 'One of the workspace’s files is gone. It may have been deleted in the meantime.', {
        detail: file,
      });
    this.opened.set(file, stored);
    return stored;
  }

  open(file: FileId): Promise<Bytes> {
    return openBlob(() => this.blob(file));
  }

  create(id?: FileId): FileWriter {
    const blobs: Blob[] = [];
    let [pending, size] = [[] as Uint8Array[], 0];
    const drain = () => {
      blobs.push(new Blob(pending as BlobPart[]));
      [pending, size] = [[], 0];
    };
    return {
      async write(bytes) {
        pending.push(bytes);
        size += bytes.length;
        if (size >= BLOB_PART_BYTES) drain();
      },
      close: async () => {
        drain();
        return this.adopt(blobs.length === 1 ? (blobs[0] as Blob) : new Blob(blobs), id);
      },
    };
  }

  /** A file that is hashed is about to be committed, so it is stored on the way. */
  async sha256(file: FileId): Promise<string> {
    const isToStore = this.disk && this.scratch.has(file) && !this.storedEarly.has(file);
    const early = { done: false, stored: Promise.resolve(false) };
    if (isToStore) this.storedEarly.set(file, early);
    const hashing = this.blob(file).then((content) =>
      this.fileWork.sha256(content, isToStore ? file : undefined).catch(unreadable),
    );
    early.stored = hashing
      .then(
        ({ failure }) => !failure,
        () => false,
      )
      .finally(() => Object.assign(early, { done: true }));
    return (await hashing).digest;
  }

  async load(): Promise<string | undefined> {
    return this.manifest;
  }

  exclusive<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  async commit(manifest: string, files: ReadonlySet<FileId>): Promise<void> {
    if (this.disk) {
      const { database, folder } = this.disk;
      const fresh = [...files].filter((file) => this.scratch.has(file));
      try {
        const writes = await Promise.allSettled(fresh.map((file) => this.write(file)));
        for (const write of writes) if (write.status === 'rejected') throw write.reason;
        const transaction = database.transaction('workspace', 'readwrite', { durability: 'strict' });
        if ((await transaction.store.get('owner')) !== this.owner) throw takenOver();
        await Promise.all([transaction.store.put(manifest, 'manifest'), transaction.done]);
      } catch (error) {
        for (const file of fresh) await folder.removeEntry(file).catch(() => {});
        throw error;
      }
      for (const file of fresh) this.scratch.delete(file);
      // One tab owns the browser's one manifest, so whatever it does not name is spare.
      await this.sweep(this.disk, files).catch(() => {});
    }
    [this.manifest, this.kept] = [manifest, files];
  }

  async release(live: ReadonlySet<FileId>): Promise<void> {
    for (const file of this.scratch.keys()) if (!live.has(file) && !this.kept.has(file)) this.scratch.delete(file);
  }

  async storage(): Promise<Storage> {
    if (!this.disk)
      return { kind: 'memory', usedBytes: [...this.scratch.values()].reduce((sum, { size }) => sum + size, 0) };
    let usedBytes = this.manifest?.length ?? 0;
    for await (const name of this.disk.folder.keys())
      usedBytes += await this.blob(name).then(
        ({ size }) => size,
        () => 0,
      );
    return { kind: 'browser', usedBytes, persistent: await navigator.storage.persisted() };
  }

  private async write(file: FileId): Promise<void> {
    this.opened.delete(file);
    const stored = await this.storedEarly.get(file)?.stored;
    this.storedEarly.delete(file);
    const failure = stored ? undefined : await this.fileWork.write(await this.blob(file), file);
    if (failure) throw new DOMException('A file could not be stored.', failure);
  }

  /** Lists first and checks the owner second, so no file of a tab that takes over can be on the list. */
  private async sweep({ database, folder }: Disk, files: ReadonlySet<FileId>): Promise<void> {
    const spare: string[] = [];
    for await (const name of folder.keys()) if (!files.has(name)) spare.push(name);
    if (spare.length === 0 || (await database.get('workspace', 'owner')) !== this.owner) return;
    for (const name of spare) {
      if (this.storedEarly.get(name)?.done === false) continue;
      this.storedEarly.delete(name);
      this.opened.delete(name);
      await folder.removeEntry(name);
    }
  }
}
