// Files that have been opened or read and not saved yet, so that one which was just previewed is not read again.

import type { Job } from '../base/job';
import { unlessCancelled } from '../base/job';
import type { FileId } from '../base/store';
import type { Reader } from '../query/read-dataset';
import type { Services } from '../query/services';
import { type OpenFile, openFile, type Upload } from '../reading/read-file';
import type { ReadOptions } from '../reading/settings';
import { tableFiles } from '../tables/table';

/** How many are kept beside those of the latest job. */
const KEPT = 24;

interface Entry {
  opened: OpenFile;
  content?: Awaited<ReturnType<OpenFile['read']>>;
  lastJob: Job;
}

export class OpenFiles {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly services: Services) {}

  /** Unless it `hashes`, the digests are left empty, which is only for what is never saved. */
  reader(job: Job, hashes = true): Reader {
    const { files } = this.services;
    const entryOf = async (upload: Upload, layout: ReadOptions) => {
      const entry = await this.open(upload, layout, job);
      // The file is hashed while it is read.
      if (hashes) files.sha256(upload.file).catch(() => {});
      return entry;
    };
    return {
      open: async (upload, layout) => (await entryOf(upload, layout)).opened,
      async read(upload, layout) {
        const entry = await entryOf(upload, layout);
        entry.content ??= await entry.opened.read(job);
        const { table, info } = structuredClone(entry.content);
        if (hashes) job.report({ label: `Storing ${upload.name}` });
        const sha256 = hashes ? await unlessCancelled(files.sha256(upload.file), job) : '';
        return { table, info: { ...info, sha256 } };
      },
    };
  }

  /** The scratch files that these need. */
  files(): FileId[] {
    return [...this.entries.values()].flatMap(({ opened, content }) => [
      opened.file,
      ...(content ? tableFiles(content.table) : []),
    ]);
  }

  clear(): void {
    this.entries.clear();
  }

  private async open(upload: Upload, layout: ReadOptions, job: Job): Promise<Entry> {
    const key = JSON.stringify([
      upload.name,
      upload.file,
      Object.entries(layout)
        .filter(([, value]) => value !== undefined)
        .sort(),
    ]);
    const { files, loader } = this.services;
    const entry = this.entries.get(key) ?? {
      opened: await openFile({ files, passes: loader.passes }, upload, layout, job),
      lastJob: job,
    };
    this.entries.set(key, Object.assign(entry, { lastJob: job }));
    const [oldest] = this.entries;
    if (this.entries.size > KEPT && oldest && oldest[1].lastJob !== job) this.entries.delete(oldest[0]);
    return entry;
  }
}
