import type { Explanation } from '../causes/causes';
import type { Databases } from '../databases';
import type { Engine } from '../engine';
import type { ProjectTests } from '../expectations/test';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { readFile, type Upload } from '../reading/read-file';
import type { Reading } from '../reading/settings';
import type { Anomalies } from '../runs/anomalies';
import type { Audit } from '../runs/audit';
import { createServices, type Services } from '../services';
import { type FileId, newId, readWhole, type Store } from '../store';
import { tableFiles } from '../tables/table';
import { CheckedFiles } from './checked-files';
import { type About, record } from './history';
import { emptyManifest, type Manifest, manifestFiles, requireRun } from './manifest';
import { parseAudit, parseManifest } from './opening';

/** A run's number, or the id of a preview. */
export type AuditId = number | string;

/** Connections and tests from a project file. Only a process with sockets can have one. */
export interface OpenProject extends Databases {
  tests(job: Job): Promise<ProjectTests>;
}

/** Previews, drafts and downloads kept at a time. Screens only ever show the latest few. */
const HELD = 12;

/** A store and an engine, with what has been worked out but not saved. */
export class Workspace {
  readonly services: Services;
  readonly files: CheckedFiles;
  private parsed?: { text: string | undefined; manifest: Manifest };
  private readonly uploads = new Set<FileId>();
  private readonly held = new Map<string, { value: unknown; files: FileId[]; owner?: string }>();
  private readonly hints = new Map<string, unknown>();
  private readonly reads = new Map<string, Awaited<ReturnType<typeof readFile>>>();

  constructor(
    readonly store: Store,
    engine: Engine,
    readonly project?: OpenProject,
  ) {
    this.files = new CheckedFiles(store, () => this.parsed?.manifest);
    this.services = createServices(engine, this.files, project);
  }

  /** As last committed, by this process or another. Not to be changed. */
  async manifest(): Promise<Manifest> {
    const text = await this.store.load();
    if (this.parsed && this.parsed.text === text) return this.parsed.manifest;
    const read = (file: FileId) => readWhole(this.store, file);
    const manifest = text === undefined ? emptyManifest() : await parseManifest('This workspace', text, read);
    this.parsed = { text, manifest };
    return manifest;
  }

  /** One gesture: commits what `work` does to a copy of the manifest, with how to take it back, or nothing if it throws. */
  change<T>(job: Job, about: About | ((result: T) => About), work: (draft: Manifest) => Promise<T> | T): Promise<T> {
    return this.changeForGood(job, async (draft, before) => {
      const result = await work(draft);
      record(before, draft, typeof about === 'function' ? about(result) : about);
      return result;
    });
  }

  /** The same, for what is itself an undo or a clean-up. With `sweeps`, files that no manifest ever named go too. */
  changeForGood<T>(
    job: Job,
    work: (draft: Manifest, before: Manifest) => Promise<T> | T,
    { sweeps = false } = {},
  ): Promise<T> {
    return this.store.exclusive(async () => {
      const before = await this.manifest();
      const draft = structuredClone(before);
      const result = await work(draft, before);
      job.report({ label: 'Saving' });
      const [files, known] = [manifestFiles(draft), manifestFiles(before)];
      // A file that an old workspace has lost must not stand in the way of every commit.
      const digestOf = async (file: FileId) =>
        draft.digests[file] ??
        (known.has(file) ? this.files.sha256(file).catch(() => undefined) : this.files.sha256(file));
      const digests: Manifest['digests'] = {};
      for (const file of this.store.isLasting ? files : []) Object.assign(digests, { [file]: await digestOf(file) });
      await this.store.commit(JSON.stringify({ ...draft, digests }), files, (file) => sweeps || known.has(file));
      this.reads.clear();
      return result;
    }, job);
  }

  /** `readFile`, but a file that was just looked at is not read again to be loaded. */
  async read(upload: Upload, settings: Reading, job: Job): ReturnType<typeof readFile> {
    const key = JSON.stringify([
      upload.name,
      upload.file,
      Object.entries(settings)
        .filter(([, value]) => value !== undefined)
        .sort(),
    ]);
    const read = this.reads.get(key) ?? (await readFile(this.files, upload, settings, job));
    this.reads.set(key, read);
    if (this.reads.size > HELD * 2) this.reads.delete(this.reads.keys().next().value as string);
    return structuredClone(read);
  }

  /** Keeps a scratch file that a user handed over. */
  accept(upload: FileId): void {
    this.uploads.add(upload);
  }

  /** Keeps a value and its scratch files under the id returned: for a while, or until another has the same `owner`. */
  hold(value: unknown, files: FileId[], owner?: string): string {
    const id = newId();
    for (const [key, item] of this.held) if (owner !== undefined && item.owner === owner) this.held.delete(key);
    this.held.set(id, { value, files, owner });
    const passing = [...this.held].filter(([, item]) => item.owner === undefined);
    for (const [key] of passing.slice(0, -HELD)) this.held.delete(key);
    return id;
  }

  recall<T>(id: string): T {
    const found = this.held.get(id);
    if (!found) throw new Refusal('settings', 'This preview is out of date. Preview again.');
    return found.value as T;
  }

  async audit(id: AuditId): Promise<Audit> {
    if (typeof id === 'string') return this.recall<Audit>(id);
    return parseAudit(await readWhole(this.files, requireRun(await this.manifest(), id).audit));
  }

  /** What `work` gives, kept for the latest few keys. For hints that depend on immutable files alone. */
  async remembered<T>(key: unknown, work: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    if (!this.hints.has(text)) this.hints.set(text, await work());
    if (this.hints.size > HELD * 2) this.hints.delete(this.hints.keys().next().value as string);
    return this.hints.get(text) as T;
  }

  explain(of: Audit, found: Anomalies, job: Job): Promise<Explanation | undefined> {
    return this.remembered(found.list, async () =>
      (await import('../causes/explanation')).explain(this.services, of, found, job),
    );
  }

  /** Deletes the scratch files that nothing above needs. Call between jobs. */
  release(): Promise<void> {
    const files = [
      ...[...this.held.values()].flatMap((item) => item.files),
      ...[...this.reads.values()].flatMap(({ table }) => tableFiles(table)),
    ];
    return this.store.release(new Set([...this.uploads, ...files]));
  }
}
