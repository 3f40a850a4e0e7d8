import { access } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import { Backend, type Method, type Request, type Result, unwrap } from '../core/api/backend';
import { Refusal } from '../core/base/problem';
import { newId } from '../core/base/store';
import type { Upload } from '../core/reading/read-file';
import { FolderStore } from './folder-store';
import { NativeEngine } from './native-engine';
import type { Project } from './project/project';

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  EACCES: 'may not be read',
  EISDIR: 'is a folder, not a file',
};

function explain(path: string, error: NodeJS.ErrnoException): never {
  const cause = CAUSES[error.code ?? ''];
  throw cause ? new Refusal('file', `${path} ${cause}.`, { place: { file: path } }) : error;
}

/** The backend on native DuckDB, for one process. */
export class Session {
  readonly store: FolderStore;
  readonly backend: Backend;
  /** Every file that was read, so that none is written over. */
  readonly inputs: string[] = [];
  /** The call under way. */
  jobId = '';
  private readonly cancelled = new AbortController();
  private readonly engine: NativeEngine;

  constructor(
    options: { workspace?: string; memoryLimit?: string; helperScript?: URL } = {},
    readonly project?: Project,
  ) {
    this.store = new FolderStore(options.workspace, options.helperScript);
    this.engine = new NativeEngine(this.store, options.memoryLimit);
    this.backend = new Backend(this.store, this.engine, project);
  }

  /** A session with the connections and tests of the project file that the options name, if any. */
  static async open(options: ConstructorParameters<typeof Session>[0] & { project?: string }): Promise<Session> {
    const path = options.project;
    if (!path) return new Session(options);
    await access(path).catch((error) => explain(path, error));
    const session = new Session(options, new (await import('./project/project')).Project(path));
    session.inputs.push(path);
    return session;
  }

  async call<M extends Method>(method: M, request: Request<M>): Promise<Result<M>> {
    this.cancelled.signal.throwIfAborted();
    this.jobId = newId();
    const reply = await this.backend.call(method, request, this.jobId);
    // A call that was all but done may not have looked for a cancel.
    if ('result' in reply) this.cancelled.signal.throwIfAborted();
    return unwrap(reply);
  }

  /** Stops the call under way, and all later ones. */
  cancel(): void {
    this.cancelled.abort();
    this.backend.cancel(this.jobId);
  }

  /** The calls of `work` change the workspace only if all of it succeeds. */
  asOneCommit<T>(work: () => Promise<T>): Promise<T> {
    const whole = async () => {
      const result = await work();
      await this.backend.idle();
      return result;
    };
    return this.store.asOneCommit(whole, { signal: this.cancelled.signal, report() {} });
  }

  /** Files that share a name, as those in a folder per subsidiary do, are told apart by their paths. */
  async uploads(paths: string[]): Promise<Upload[]> {
    const distinct = new Set(paths.map((path) => basename(path))).size === paths.length;
    const uploads: Upload[] = [];
    for (const path of paths) {
      const file = await this.store.adopt(path).catch((error) => explain(path, error));
      this.backend.workspace.accept(file);
      this.inputs.push(path);
      uploads.push({ name: distinct ? basename(path) : relative('.', path).replaceAll('\\', '/'), file });
    }
    return uploads;
  }

  /** The same, with the files in each zip in its place. */
  async dataFiles(paths: string[]): Promise<Upload[]> {
    return this.call('unzip', { uploads: await this.uploads(paths) });
  }

  async close(): Promise<void> {
    await this.backend.idle();
    await this.engine.restart();
    await this.project?.close();
    this.store.close();
  }
}
