import { checkpoint, type Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { errorText, Refusal, toProblem } from '../base/problem';
import { type FileId, writeWhole } from '../base/store';
import { readZip, sink, writeZip } from '../base/zip';
import type { Upload } from '../reading/read-file';
import { type Manifest, manifestFiles } from './manifest';
import { parseManifest } from './opening';
import type { Workspace } from './workspace';

const MANIFEST = 'workspace.json';
const MANIFEST_BYTES = 200e6;

/**
 * Writes a zip that is laid out like a workspace folder, without the undo history or the files that only it needs. A
 * damaged file goes in as it is, so that it cannot prevent a backup of the rest.
 */
export async function writeArchive({ store }: Workspace, whole: Manifest, job: Job): Promise<FileId> {
  const manifest = { ...whole, history: [] };
  const entries = [...manifestFiles(manifest)].map((file) => ({ name: `files/${file}`, file }));
  return writeZip(
    store,
    [{ name: MANIFEST, file: await writeWhole(store, JSON.stringify(manifest)) }, ...entries],
    job,
  );
}

export const isArchive = async ({ files }: Workspace, { file }: Upload): Promise<boolean> =>
  readZip(await files.open(file)).then(
    (entries) => entries.has(MANIFEST),
    () => false,
  );

/** The archive's manifest. Each file that it names is unpacked as scratch, unless the workspace has it, undamaged. */
export async function readArchive(workspace: Workspace, { name, file }: Upload, job: Job): Promise<Manifest> {
  const { files } = workspace;
  const present = manifestFiles(await workspace.manifest());
  try {
    const entries = await readZip(await files.open(file));
    const entry = (path: string, limit: number) => {
      const found = entries.get(path);
      if (!found) throw new Error(`It lacks ${path}.`);
      checkSize(name, found.uncompressedSize, limit, 'unpacks to');
      return found;
    };
    const whole = async (path: string) => new Uint8Array(await entry(path, MANIFEST_BYTES).arrayBuffer());
    const text = new TextDecoder().decode(await whole(MANIFEST));
    const manifest = await parseManifest(name, text, (id) => whole(`files/${id}`));
    const needed = [...manifestFiles(manifest)];
    for (const [at, id] of needed.entries()) {
      await checkpoint(job, `Unpacking ${name}`, at / needed.length);
      if (
        present.has(id) &&
        (await files.recheck([id]).then(
          () => true,
          () => false,
        ))
      )
        continue;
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
