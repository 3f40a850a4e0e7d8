import type { Explanation } from '../causes/causes';
import type { Databases } from '../databases';
import type { Engine } from '../engine';
import type { ProjectTests } from '../expectations/test';
import type { Job } from '../job';
import { Refusal } from '../problem';
import { readFile, type Upload } from '../reading/read-file';
import type { Reading } from '../reading/settings';
import type { Anomalies } from '../runs/anomalies';
import { type Audit, audit } from '../runs/audit';
import { createServices, type Services } from '../services';
import { type FileId, newId, readWhole, type Store } from '../store';
import { tableFiles } from '../tables/table';
import { type Manifest, manifestFiles, parseManifest, requireRun } from './manifest';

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
  private parsed?: { text: string | undefined; manifest: Manifest };
  private readonly uploads = new Set<FileId>();
  private readonly held = new Map<string, { value: unknown; files: FileId[] }>();
  private readonly hints = new Map<string, unknown>();
  private readonly reads = new Map<string, Awaited<ReturnType<typeof readFile>>>();

  constructor(
    readonly store: Store,
    engine: Engine,
    readonly project?: OpenProject,
  ) {
    this.services = createServices(engine, store, project);
  }

  /** As last committed, by this process or another. Not to be changed. */
  async manifest(): Promise<Manifest> {
    const text = await this.store.load();
    if (!this.parsed || this.parsed.text !== text)
      this.parsed = { text, manifest: parseManifest('This workspace', text) };
    return this.parsed.manifest;
  }

  /** Commits what `work` does to a copy of the manifest, or nothing if it throws. */
  change<T>(job: Job, work: (draft: Manifest) => Promise<T> | T): Promise<T> {
    return this.store.exclusive(async () => {
      const draft = structuredClone(await this.manifest());
      const result = await work(draft);
      job.report({ label: 'Saving' });
      await this.store.commit(JSON.stringify(draft), manifestFiles(draft));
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
    const read = this.reads.get(key) ?? (await readFile(this.store, upload, settings, job));
    this.reads.set(key, read);
    if (this.reads.size > HELD * 2) this.reads.delete(this.reads.keys().next().value as string);
    return structuredClone(read);
  }

  /** Keeps a scratch file that a user handed over. */
  accept(upload: FileId): void {
    this.uploads.add(upload);
  }

  /** Keeps a value and its scratch files for a while, under the id returned. */
  hold(value: unknown, files: FileId[]): string {
    const id = newId();
    this.held.set(id, { value, files });
    if (this.held.size > HELD) this.held.delete(this.held.keys().next().value as string);
    return id;
  }

  recall<T>(id: string): T {
    const found = this.held.get(id);
    if (!found) throw new Refusal('settings', 'This preview is out of date. Preview again.');
    return found.value as T;
  }

  async audit(id: AuditId): Promise<Audit> {
    if (typeof id === 'string') return this.recall<Audit>(id);
    const bytes = await readWhole(this.store, requireRun(await this.manifest(), id).audit);
    return audit.parse(JSON.parse(new TextDecoder().decode(bytes)));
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
