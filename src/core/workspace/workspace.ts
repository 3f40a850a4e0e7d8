import type { Engine } from '../base/engine';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { type FileId, newId, readWhole, type Store } from '../base/store';
import type { Anomalies } from '../findings/anomalies';
import type { Explanation } from '../findings/hints';
import type { Databases } from '../query/databases';
import type { Reader } from '../query/read-dataset';
import { createServices, type Services } from '../query/services';
import type { Audit } from '../runs/audit';
import { parametersOf } from '../runs/runner';
import type { ProjectTests } from '../runs/test';
import { CheckedFiles } from './checked-files';
import { type GestureAbout, record } from './history';
import { emptyManifest, type Manifest, manifestFiles, requireRun } from './manifest';
import { OpenFiles } from './open-files';
import { parseAudit, parseManifest } from './opening';

/** A run's number, or the id of a preview. */
export type AuditId = number | string;

/** Connections and tests from a project file. Only a process with sockets can have one. */
export interface OpenProject extends Databases {
  /** How often the file has been seen to change. */
  readonly edits: number;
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
  private readonly reads: OpenFiles;

  constructor(
    readonly store: Store,
    engine: Engine,
    readonly project?: OpenProject,
  ) {
    this.files = new CheckedFiles(store, () => this.parsed?.manifest);
    this.services = createServices(engine, this.files, project);
    this.reads = new OpenFiles(this.services);
  }

  /** The manifest as last committed, by this process or another. It is shared, so callers must not change it. */
  async manifest(): Promise<Manifest> {
    const text = await this.store.load();
    if (this.parsed && this.parsed.text === text) return this.parsed.manifest;
    const read = (file: FileId) => readWhole(this.store, file);
    const manifest = text === undefined ? emptyManifest() : await parseManifest('This workspace', text, read);
    this.parsed = { text, manifest };
    return manifest;
  }

  /**
   * Makes one change that can be undone (a gesture). `work` edits a copy of the manifest, which is committed with a
   * history entry. If `work` throws, nothing is committed.
   */
  change<T>(
    job: Job,
    about: GestureAbout | ((result: T) => GestureAbout),
    work: (draft: Manifest) => Promise<T> | T,
  ): Promise<T> {
    return this.changeWithoutUndo(job, async (draft, before) => {
      const result = await work(draft);
      record(before, draft, typeof about === 'function' ? about(result) : about);
      return result;
    });
  }

  /**
   * Like `change`, but adds no history entry, as suits an undo or a clean-up. With `sweeps`, it also deletes stored
   * files that no manifest ever named.
   */
  changeWithoutUndo<T>(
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
      // A file that was already missing gets no digest. Failing on it would block every commit.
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

  reader(job: Job, hashes = true): Reader {
    return this.reads.reader(job, hashes);
  }

  /** Keeps a scratch file that a user handed over. */
  accept(upload: FileId): void {
    this.uploads.add(upload);
  }

  /**
   * Keeps a value and its scratch files under the id returned. One with an `owner` is kept until that owner holds
   * another. Of those without, only the latest `HELD` are kept.
   */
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

  /**
   * Caches the result of `work` for the latest few keys. Use it only for hints that depend on immutable files alone.
   */
  async remembered<T>(key: unknown, work: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    if (!this.hints.has(text)) this.hints.set(text, await work());
    if (this.hints.size > HELD * 2) this.hints.delete(this.hints.keys().next().value as string);
    return this.hints.get(text) as T;
  }

  explain(of: Audit, found: Anomalies, job: Job): Promise<Explanation | undefined> {
    return this.remembered(found.list, async () =>
      (await import('../operations/causes/explanation')).explain(
        this.services,
        parametersOf(of.definition, of.parameters).sql,
        found,
        job,
      ),
    );
  }

  /** Deletes the scratch files that no upload, held value or cached read needs. Call between jobs. */
  release(): Promise<void> {
    const files = [...[...this.held.values()].flatMap((item) => item.files), ...this.reads.files()];
    return this.store.release(new Set([...this.uploads, ...files]));
  }
}
