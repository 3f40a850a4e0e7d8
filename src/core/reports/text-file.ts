import type { FileId, Files } from '../base/store';

export async function writeText(files: Files, pieces: AsyncIterable<string>): Promise<FileId> {
  const writer = files.create();
  const encoder = new TextEncoder();
  for await (const piece of pieces) await writer.write(encoder.encode(piece));
  return writer.close();
}
