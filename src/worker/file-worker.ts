// Work for other cores: copying and hashing files while the backend reads them, or half of each pass over one.
import { expose, transfer } from 'comlink';
import type { FileId } from '../core/base/store';
import { passServer } from '../core/tables/scan/threads';
import { openBlob } from './open-blob';
import { storedFiles } from './stored-files';

/** `crypto.subtle` is several times faster than any library, but needs the whole file in memory. */
const WHOLE_DIGEST_BYTES = 600e6;
const CHUNK_BYTES = 16 << 20;

async function* chunksOf(content: Blob, size: number): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  for (let at = 0; at === 0 || at < content.size; at += size)
    yield new Uint8Array(await content.slice(at, at + size).arrayBuffer());
}

/** Visits a file's bytes while it is stored as `to`. Resolves to the name of the error, if writing failed. */
async function copy(
  content: Blob,
  size: number,
  to: FileId | undefined,
  visit: (chunk: Uint8Array<ArrayBuffer>) => void,
) {
  let failure: string | undefined;
  const fail = (error: unknown) => {
    failure ??= (error as Error).name;
    return undefined;
  };
  const handle =
    to === undefined
      ? undefined
      : await storedFiles()
          .then((folder) => folder.getFileHandle(to, { create: true }))
          .then((file) => file.createSyncAccessHandle())
          .catch(fail);
  const attempt = (work: () => void) => {
    try {
      if (!failure) work();
    } catch (error) {
      fail(error);
    }
  };
  try {
    for await (const chunk of chunksOf(content, size)) {
      visit(chunk);
      attempt(() => {
        if (handle && handle.write(chunk) !== chunk.length) failure = 'QuotaExceededError';
      });
    }
    attempt(() => handle?.flush());
  } finally {
    handle?.close();
  }
  return failure;
}

const fileWork = {
  ...passServer((content: Blob) => openBlob(async () => content), transfer),

  write: (content: Blob, to: FileId) => copy(content, CHUNK_BYTES, to, () => {}),

  /** Writes it too, if it is to be stored, as it is being read anyway. */
  async sha256(content: Blob, to?: FileId): Promise<{ digest: string; failure?: string }> {
    if (content.size <= WHOLE_DIGEST_BYTES && crypto.subtle) {
      let digest = Promise.resolve(new ArrayBuffer(0));
      const failure = await copy(content, WHOLE_DIGEST_BYTES, to, (whole) => {
        digest = crypto.subtle.digest('SHA-256', whole);
      });
      return {
        digest: Array.from(new Uint8Array(await digest), (byte) => byte.toString(16).padStart(2, '0')).join(''),
        failure,
      };
    }
    const hash = await (await import('hash-wasm')).createSHA256();
    const failure = await copy(content, CHUNK_BYTES, to, (chunk) => hash.update(chunk));
    return { digest: hash.digest(), failure };
  },
};
export type FileWork = typeof fileWork;

expose(fileWork);
