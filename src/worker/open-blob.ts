import { Refusal } from '../core/base/problem';
import type { Bytes } from '../core/base/store';

/** `current` is asked at each read, since a commit swaps a dropped file for its stored copy. */
export async function openBlob(current: () => Promise<Blob>): Promise<Bytes> {
  const read = async (start: number, end: number) => {
    const part = await (await current())
      .slice(start, end)
      .arrayBuffer()
      .catch((error) => {
        const message =
          'The file could not be read. It may be a folder, or have been changed or moved since it was dropped.';
        throw new Refusal('file', message, { detail: String(error) });
      });
    return new Uint8Array(part);
  };
  return { size: (await current()).size, read };
}
