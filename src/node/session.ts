import { stat } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import { Backend, type Method, type Request, type Result, unwrap } from '../core/api/backend';
import { Refusal } from '../core/problem';
import type { Upload } from '../core/reading/read-file';
import { newId } from '../core/store';
import { FolderStore } from './folder-store';
import { NativeEngine } from './native-engine';

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  EACCES: 'may not be read',
  EISDIR: 'is a folder, not a file',
};

/** The files that a path or glob names, in order. A file that exists is never taken for a glob. */
export async function expand(pattern: string): Promise<string[]> {
  const forward = process.platform === 'win32' ? pattern.replaceAll('\\', '/') : pattern;
  if (!isDynamicPattern(forward) || (await stat(pattern).catch(() => false))) return [pattern];
  const found = await glob(forward, { absolute: true, expandDirectories: false });
  // Excel leaves `~$` files beside an open workbook.
  const paths = found.filter((path) => !basename(path).startsWith('~$')).sort();
  if (paths.length === 0) throw new Refusal('file', `No file matches ${pattern}.`);
  return paths;
}

/** The backend on native DuckDB, for one process. */
export class Session {
  readonly store: FolderStore;
  readonly backend: Backend;
  /** Every file that was read, so that none is written over. */
  readonly inputs: string[] = [];
  /** The call under way. */
  jobId = '';
  private readonly engine: NativeEngine;

  constructor(options: { workspace?: string; memoryLimit?: string } = {}) {
    this.store = new FolderStore(options.workspace);
    this.engine = new NativeEngine(this.store, options.memoryLimit);
    this.backend = new Backend(this.store, this.engine);
  }

  async call<M extends Method>(method: M, request: Request<M>): Promise<Result<M>> {
    this.jobId = newId();
    return unwrap(await this.backend.call(method, request, this.jobId));
  }

  /** Files that share a name, as those in a folder per subsidiary do, are told apart by their paths. */
  async uploads(paths: string[]): Promise<Upload[]> {
    const distinct = new Set(paths.map((path) => basename(path))).size === paths.length;
    const uploads: Upload[] = [];
    for (const path of paths) {
      const file = await this.store.adopt(path).catch((error) => {
        throw CAUSES[error.code]
          ? new Refusal('file', `${path} ${CAUSES[error.code]}.`, { place: { file: path } })
          : error;
      });
      this.backend.workspace.accept(file);
      this.inputs.push(path);
      uploads.push({ name: distinct ? basename(path) : relative('.', path).replaceAll('\\', '/'), file });
    }
    return uploads;
  }

  async close(): Promise<void> {
    await this.backend.idle();
    await this.engine.restart();
    this.store.close();
  }
}
