import { Refusal } from '../base/problem';
import type { FileId, Files, Store } from '../base/store';
import { type Manifest, manifestFiles } from './manifest';

function describe({ datasets, runs }: Manifest, file: FileId): string {
  const own = (part: Partial<Manifest>) => manifestFiles({ datasets: [], runs: [], history: [], ...part }).has(file);
  for (const dataset of datasets) {
    const original = dataset.versions.flatMap(({ files }) => files).find((info) => info.file === file);
    if (original) return `The stored copy of ${original.name}, in ${dataset.name},`;
    if (own({ datasets: [dataset] })) return `A stored file of ${dataset.name}`;
  }
  const run = runs.find((each) => own({ runs: [each] }));
  return run ? `A stored file of run ${run.number}` : 'A stored file';
}

function unusable(within: Manifest, file: FileId, cause: string): Refusal {
  const message = `${describe(within, file)} ${cause}. Bring the workspace back from a backup, or load the file again and make a new run.`;
  return new Refusal('storage', message, { detail: `files/${file}` });
}

/** A store's files. Each is checked against the SHA-256 in the manifest when this process first opens it. */
export class CheckedFiles implements Files {
  readonly helpers: Files['helpers'];
  private readonly digests = new Map<FileId, Promise<string>>();

  /** `manifest` gives the one that was last read or committed. */
  constructor(
    private readonly store: Store,
    private readonly manifest: () => Manifest | undefined,
  ) {
    this.helpers = store.helpers;
  }

  async open(file: FileId): ReturnType<Files['open']> {
    const bytes = await this.store.open(file).catch((error) => {
      const manifest = this.manifest();
      const isGone = error instanceof Refusal && manifest && manifestFiles(manifest).has(file);
      throw isGone ? unusable(manifest, file, 'is gone') : error;
    });
    await this.check(file);
    return bytes;
  }

  create(id?: FileId): ReturnType<Files['create']> {
    if (id) this.digests.delete(id);
    return this.store.create(id);
  }

  sha256(file: FileId): Promise<string> {
    const digest = this.digests.get(file) ?? this.store.sha256(file);
    this.digests.set(file, digest);
    digest.catch(() => this.digests.delete(file));
    return digest;
  }

  /** Checks files again, ignoring cached digests. A sign-off and evidence need this, since they vouch for the files. */
  async recheck(files: Iterable<FileId>): Promise<void> {
    for (const file of new Set(files)) {
      this.digests.delete(file);
      await this.open(file);
    }
  }

  private async check(file: FileId): Promise<void> {
    const manifest = this.manifest();
    const expected = manifest?.digests[file];
    if (!manifest || !expected || (await this.sha256(file)) === expected) return;
    this.digests.delete(file);
    throw unusable(manifest, file, 'has been changed or damaged since it was saved');
  }
}
