import { checkpoint, type Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import { chunks, type Files, joinBytes } from '../base/store';
import type { Input } from './delimited';

/**
 * The most that a packed file may unpack to. Real tables shrink 5 to 50 times. Without a limit on that ratio, a small
 * file could fill the disk before it reached the size limit.
 */
export const unpackedLimit = (packed: number): number => Math.min(LIMITS.fileBytes, Math.max(200e6, packed * 300));

/**
 * Unpacks a gzip file. It uses pako because browsers' own `DecompressionStream` refuses a file of several members, such
 * as `cat` and parallel packers make.
 */
export async function unpack(files: Files, { name, bytes }: Input, job: Job): Promise<Pick<Input, 'file' | 'bytes'>> {
  const { Inflate } = await import('pako');
  const writer = files.create();
  const parts: Uint8Array[] = [];
  let inflate: InstanceType<typeof Inflate> | undefined;
  let [done, size] = [0, 0];
  for await (const chunk of chunks(bytes, 128 << 10)) {
    await checkpoint(job, `Unpacking ${name}`, done / bytes.size);
    done += chunk.length;
    // The library goes on to the next member by itself, unless one ends with a chunk.
    if (!inflate || (inflate.ended && chunk[0] !== 0))
      inflate = Object.assign(new Inflate(), { onData: (part: Uint8Array) => parts.push(part) });
    if (!inflate.push(chunk)) break;
    const unpacked = joinBytes(parts.splice(0));
    size += unpacked.length;
    checkSize(name, size, unpackedLimit(bytes.size), 'unpacks to');
    await writer.write(unpacked);
  }
  const file = await writer.close();
  if (inflate?.ended && !inflate.err) return { file, bytes: await files.open(file) };
  throw new Refusal('file', `${name} is damaged or cut short, and cannot be unpacked.`, {
    place: { file: name },
    detail: inflate?.msg,
  });
}
