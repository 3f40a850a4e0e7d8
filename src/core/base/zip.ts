import { configure, type FileEntry, Reader, ZipReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';
import { checkpoint, type Job } from './job';
import type { Bytes, FileId, Files, FileWriter } from './store';

// The library's own workers would come from blob: addresses, which the page's policy forbids.
configure({ useWebWorkers: false });

class BytesReader extends Reader<Bytes> {
  constructor(private readonly bytes: Bytes) {
    super(bytes);
    this.size = bytes.size;
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return new Uint8Array(await this.bytes.read(start, Math.min(this.size, start + length)));
  }
}

export const sink = (writer: FileWriter): WritableStream<Uint8Array> =>
  new WritableStream({ write: (chunk) => writer.write(chunk) });

export async function writeZip(files: Files, entries: { name: string; file: FileId }[], job: Job): Promise<FileId> {
  const writer = files.create();
  const zip = new ZipWriter(sink(writer));
  for (const [at, { name, file }] of entries.entries()) {
    await checkpoint(job, 'Packing', at / entries.length);
    await zip.add(name, new BytesReader(await files.open(file)), {
      signal: job.signal,
      level: /\.(?:xlsx|gz|parquet)$/.test(name) ? 0 : undefined,
    });
  }
  await zip.close();
  return writer.close();
}

export async function readZip(bytes: Bytes): Promise<Map<string, FileEntry>> {
  const entries = await new ZipReader(new BytesReader(bytes), { checkSignature: true }).getEntries();
  return new Map(entries.flatMap((entry) => (entry.directory ? [] : [[entry.filename, entry]])));
}
