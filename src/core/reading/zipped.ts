// Workbooks, Word files and zips of exports are all zips. Their entries tell them apart.
import type { FileEntry } from '@zip.js/zip.js';
import { checkpoint, type Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { errorText, Refusal, toProblem } from '../base/problem';
import type { Files } from '../base/store';
import { readZip, sink } from '../base/zip';
import { unpackedLimit } from './gzip';
import type { Upload } from './read-file';

/** What a zip is, if it is a document of its own. */
export function documentIn(entries: Map<string, FileEntry>): string | undefined {
  const has = (folder: string) => [...entries.keys()].some((path) => path.startsWith(folder));
  if (entries.has('workspace.json')) return 'a Tieout workspace';
  if (entries.has('[Content_Types].xml'))
    return has('word/') ? 'a Word document' : has('ppt/') ? 'a PowerPoint presentation' : 'a workbook';
  return entries.has('mimetype') || has('Index/') ? 'a workbook' : undefined;
}

const isHidden = (path: string) => /(?:^|\/)(?:\.|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/.test(path);

/** Whether a file is one that is often sent along with exports, such as a PDF, an image or a readme. */
const isCover = (path: string) => /\.(?:pdf|docx?|png|jpe?g)$|(?:^|\/)read ?me\b[^/]*$/i.test(path);

/** The files in a zip of exports. Any other file comes back as it is. */
export async function filesIn(files: Files, upload: Upload, job: Job): Promise<Upload[]> {
  const bytes = await files.open(upload.file);
  const entries = await readZip(bytes).catch(() => undefined);
  if (!entries || documentIn(entries)) return [upload];
  const refuse = (cause: string, detail?: string) =>
    new Refusal('file', `${upload.name} ${cause}.`, { place: { file: upload.name }, detail });
  const wanted = [...entries].filter(([path]) => !isHidden(path) && !isCover(path));
  if (wanted.length === 0) throw refuse('is a zip with no tables in it');
  if (wanted.length > LIMITS.zipFiles) throw refuse(`holds more than ${LIMITS.zipFiles} files, which is the limit`);
  if (wanted.some(([, { encrypted }]) => encrypted)) throw refuse('is protected by a password. Unpack it first');
  const size = wanted.reduce((sum, [, { uncompressedSize }]) => sum + uncompressedSize, 0);
  checkSize(upload.name, size, unpackedLimit(bytes.size), 'unpacks to');

  const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);
  const areDistinct = new Set(wanted.map(([path]) => baseName(path))).size === wanted.length;
  const found: Upload[] = [];
  for (const [path, entry] of wanted) {
    await checkpoint(job, `Unpacking ${upload.name}`, found.length / wanted.length);
    const writer = files.create();
    await entry.getData(sink(writer), { signal: job.signal }).catch((error) => {
      throw toProblem(error).code === 'internal'
        ? refuse('is damaged, and cannot be unpacked', errorText(error))
        : error;
    });
    found.push({ name: areDistinct ? baseName(path) : path, file: await writer.close() });
  }
  return found;
}
