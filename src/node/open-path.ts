import { open, stat } from 'node:fs/promises';
import { Refusal } from '../core/problem';
import type { Bytes } from '../core/store';

export async function openPath(path: string): Promise<Bytes> {
  const read = async (start: number, end: number) => {
    const handle = await open(path);
    try {
      const buffer = new Uint8Array(end - start);
      const { bytesRead } = await handle.read(buffer, 0, buffer.length, start);
      return buffer.subarray(0, bytesRead);
    } finally {
      await handle.close();
    }
  };
  const { size } = await stat(path).catch(() => {
    throw new Refusal('storage', 'One of the workspace’s files is gone. It may have been deleted in the meantime.', {
      detail: path,
    });
  });
  return { size, read };
}
