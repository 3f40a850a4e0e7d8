import { createHash } from 'node:crypto';
import { open, stat } from 'node:fs/promises';
import { Refusal } from '../core/base/problem';
import type { Bytes } from '../core/base/store';

export async function openPath(path: string): Promise<Bytes> {
  const read = async (start: number, end: number) => {
    const handle = await open(path);
    try {
      const buffer = Buffer.allocUnsafeSlow(end - start);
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

export async function sha256Of(path: string): Promise<string> {
  const [hash, buffer, handle] = [createHash('sha256'), Buffer.allocUnsafeSlow(1 << 20), await open(path)];
  try {
    for (let read = await handle.read(buffer); read.bytesRead; read = await handle.read(buffer))
      hash.update(buffer.subarray(0, read.bytesRead));
    return hash.digest('hex');
  } finally {
    await handle.close();
  }
}
