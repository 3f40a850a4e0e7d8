import type { Engine } from '../base/engine';
import type { Files } from '../base/store';
import { type Databases, NO_DATABASES } from './databases';
import { Loader } from './loader';
import { Profiler } from './profiler';

/** An engine and files, with the caches that belong to the pair. */
export interface Services {
  engine: Engine;
  files: Files;
  databases: Databases;
  loader: Loader;
  profiler: Profiler;
}

export function createServices(engine: Engine, files: Files, databases = NO_DATABASES): Services {
  const loader = new Loader(engine, files);
  return { engine, files, databases, loader, profiler: new Profiler(loader) };
}
