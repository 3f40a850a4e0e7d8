import { checkpoint, type Job } from '../job';
import { checkSize, LIMITS } from '../limits';
import { errorText, Refusal } from '../problem';
import { chunks, type Files } from '../store';
import type { Input } from './delimited';

/** Real tables shrink 5 to 50 times. Far beyond that, a small file could fill the disk before it met the size limit. */
const MOST_GROWTH = 300;
const ALWAYS_ALLOWED_BYTES = 200e6;

export async function unpack(files: Files, { name, bytes }: Input, job: Job): Promise<Input> {
  const limit = Math.min(LIMITS.fileBytes, Math.max(ALWAYS_ALLOWED_BYTES, bytes.size * MOST_GROWTH));
  const source = chunks(bytes, 256 << 10);
  let done = 0;
  const packed = new ReadableStream<BufferSource>({
    async pull(controller) {
      const { value } = await source.next();
      done += value?.length ?? 0;
      if (value) controller.enqueue(value);
      else controller.close();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  const next = () =>
    reader.read().catch((error) => {
      throw new Refusal('file', `${name} is damaged or cut short, and cannot be unpacked.`, {
        place: { file: name },
        detail: errorText(error),
      });
    });
  const writer = files.create();
  for (let part = await next(), size = 0, parts = 0; !part.done; part = await next()) {
    size += part.value.length;
    checkSize(name, size, limit, 'unpacks to');
    if (parts++ % 256 === 0) await checkpoint(job, `Unpacking ${name}`, done / bytes.size);
    await writer.write(part.value);
  }
  const file = await writer.close();
  return { name, file, bytes: await files.open(file) };
}
