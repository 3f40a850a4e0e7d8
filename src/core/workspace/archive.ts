import { checkpoint, type Job } from '../job';
import { checkSize, LIMITS } from '../limits';
import { errorText, Refusal, toProblem } from '../problem';
import type { Upload } from '../reading/read-file';
import { type FileId, type Files, writeWhole } from '../store';
import { readZip, sink, writeZip } from '../zip';
import { type Manifest, manifestFiles, parseManifest } from './manifest';

const MANIFEST = 'workspace.json';
const MANIFEST_BYTES = 200e6;

/** A zip laid out like a workspace folder. */
export async function writeArchive(files: Files, manifest: Manifest, job: Job): Promise<FileId> {
  const entries = [...manifestFiles(manifest)].map((file) => ({ name: `files/${file}`, file }));
  return writeZip(
    files,
    [{ name: MANIFEST, file: await writeWhole(files, JSON.stringify(manifest)) }, ...entries],
    job,
  );
}

/** The archive's manifest, with each file that it names and `present` lacks unpacked as scratch. */
export async function readArchive(
  files: Files,
  { name, file }: Upload,
  present: ReadonlySet<FileId>,
  job: Job,
): Promise<Manifest> {
  try {
    const entries = await readZip(await files.open(file));
    const entry = (path: string, limit: number) => {
      const found = entries.get(path);
      if (!found) throw new Error(`It lacks ${path}.`);
      checkSize(name, found.uncompressedSize, limit, 'unpacks to');
      return found;
    };
    const manifest = parseManifest(name, new TextDecoder().decode(await entry(MANIFEST, MANIFEST_BYTES).arrayBuffer()));
    const needed = [...manifestFiles(manifest)].filter((id) => !present.has(id));
    for (const [at, id] of needed.entries()) {
      await checkpoint(job, `Unpacking ${name}`, at / needed.length);
      const writer = files.create(id);
      await entry(`files/${id}`, LIMITS.fileBytes).getData(sink(writer), { signal: job.signal });
      await writer.close();
    }
    return manifest;
  } catch (error) {
    if (toProblem(error).code !== 'internal') throw error;
    throw new Refusal('file', `${name} is not a Tieout workspace archive, or is damaged. Nothing was changed.`, {
      detail: errorText(error),
    });
  }
}
