import type { Engine } from './engine';
import { Profiler } from './fields/profiler';
import type { Files } from './store';
import { Loader } from './tables/loader';

/** An engine and files, with the caches that belong to the pair. */
export interface Services {
  engine: Engine;
  files: Files;
  loader: Loader;
  profiler: Profiler;
}

export function createServices(engine: Engine, files: Files): Services {
  const loader = new Loader(engine, files);
  return { engine, files, loader, profiler: new Profiler(loader) };
}
