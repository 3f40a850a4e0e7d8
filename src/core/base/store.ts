import { z } from 'zod';
import { joinArrays } from './arrays';
import type { Job } from './job';

export const fileId = z.string().regex(/^[0-9a-f]{24}$/);
export type FileId = string;

export const newId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, '0')).join('');

export interface Bytes {
  readonly size: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

export interface FileWriter {
  write(bytes: Uint8Array): Promise<void>;
  close(): Promise<FileId>;
}

/** Immutable files. A new file is temporary ("scratch"): it outlives the process only if a commit names it. */
export interface Files {
  open(file: FileId): Promise<Bytes>;
  /** An `id` is given only to restore a file from an archive. */
  create(id?: FileId): FileWriter;
  sha256(file: FileId): Promise<string>;
}

export interface Storage {
  kind: 'browser' | 'folder' | 'memory';
  usedBytes: number;
  /** Whether the browser has promised not to clear it when space runs low. */
  persistent?: boolean;
}

export interface Store extends Files {
  /** Whether what is committed outlives the process. */
  readonly isLasting: boolean;
  /** The manifest's text, if there is one yet. Refuses if there are stored files and no manifest. */
  load(): Promise<string | undefined>;
  /** Runs `work` while no other process writes, waiting its turn if one does. */
  exclusive<T>(work: () => Promise<T>, job: Job): Promise<T>;
  /**
   * Keeps `files` and replaces the manifest in one step. Then it deletes other kept files: at least those that are
   * `isSpare`, and none that could belong to another manifest. Call inside `exclusive`.
   */
  commit(manifest: string, files: ReadonlySet<FileId>, isSpare: (file: FileId) => boolean): Promise<void>;
  /** Deletes the scratch files that are not in `live`. */
  release(live: ReadonlySet<FileId>): Promise<void>;
  storage(): Promise<Storage>;
}

const CHUNK_BYTES = 4 << 20;

/** Reads a file from start to end. The next chunk is being read while the caller works on this one. */
export async function* chunks(bytes: Bytes, size = CHUNK_BYTES): AsyncGenerator<Uint8Array> {
  const read = (at: number) => {
    const pending = bytes.read(at, Math.min(bytes.size, at + size));
    // A caller that stops early never awaits the read-ahead.
    pending.catch(() => {});
    return pending;
  };
  let next = read(0);
  for (let at = 0; at < bytes.size; at += size) {
    const chunk = await next;
    if (at + size < bytes.size) next = read(at + size);
    yield chunk;
  }
}

export async function readWhole(files: Pick<Files, 'open'>, file: FileId): Promise<Uint8Array> {
  const bytes = await files.open(file);
  return bytes.read(0, bytes.size);
}

export async function writeWhole(files: Files, content: ArrayBufferView | string): Promise<FileId> {
  const writer = files.create();
  await writer.write(
    typeof content === 'string'
      ? new TextEncoder().encode(content)
      : new Uint8Array(content.buffer, content.byteOffset, content.byteLength),
  );
  return writer.close();
}

/** A copy that starts at offset 0, as typed arrays wider than a byte need. */
export const aligned = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;

export const joinBytes = (parts: Uint8Array[]): Uint8Array => joinArrays(Uint8Array, parts);
