import { Refusal } from '../core/base/problem';
import type { Bytes } from '../core/base/store';

/** However few bytes it is for, a read takes a millisecond. So the starts of the latest files are remembered. */
const [START_BYTES, REMEMBERED] = [256 << 10, 64];
const starts = new Map<Blob, Uint8Array>();

export function unreadable(error: unknown): never {
  const message = 'The file could not be read. It may be a folder, or have been changed or moved since it was dropped.';
  throw new Refusal('file', message, { detail: String(error) });
}

async function readBlob(blob: Blob, start: number, end: number): Promise<Uint8Array> {
  const part = start === 0 && end >= blob.size ? blob : blob.slice(start, end);
  return new Uint8Array(await part.arrayBuffer().catch(unreadable));
}

/** `current` is asked at each read, since a commit swaps a dropped file for its stored copy. */
export async function openBlob(current: () => Promise<Blob>): Promise<Bytes> {
  const read = async (start: number, end: number) => {
    const blob = await current();
    if (end > START_BYTES) return readBlob(blob, start, end);
    const known = starts.get(blob) ?? (await readBlob(blob, 0, START_BYTES));
    if (starts.set(blob, known).size > REMEMBERED) starts.delete(starts.keys().next().value as Blob);
    return known.slice(start, end);
  };
  return { size: (await current()).size, read };
}
