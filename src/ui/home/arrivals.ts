import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Problem } from '../../core/base/problem';
import type { Upload } from '../../core/reading/read-file';
import type { ReadOptions } from '../../core/reading/settings';
import type { FirstLook } from '../../core/workspace/first-look';
import { act } from '../backend/act';
import { type ClientJob, refresh, upload, useWorkspace } from '../backend/client';
import { go, paths } from '../paths';
import { importWorkspace } from '../shell/removing';

export interface Refused {
  upload: Upload;
  problem: Problem;
}

interface Arrivals {
  datasets: string[];
  refused: Refused[];
  /** What was found before the files were stored. */
  early?: FirstLook;
  /** Present while files are being added. It resolves to whether they all were. */
  adding?: Promise<boolean>;
  /** Set while a suggestion becomes a DTP, when looking for more would only slow that down. */
  isStarting?: boolean;
}

/** The files that were added last, for the Cockpit to offer what to do with them. */
export const useArrivals = create(
  persist((): Arrivals => ({ datasets: [], refused: [] }), {
    name: 'tieout-arrivals',
    partialize: ({ datasets }) => ({ datasets }),
  }),
);

// Any later change to the workspace may put the early answer out of date.
useWorkspace.subscribe(() => useArrivals.getState().adding || useArrivals.setState({ early: undefined }));

export const clearArrivals = (): void => void useArrivals.setState({ datasets: [], refused: [], early: undefined });
export const arrived = (dataset: string, inPlaceOf: string[] = []): void =>
  void useArrivals.setState(({ datasets }) => ({
    datasets: [...datasets.filter((name) => name !== dataset && !inPlaceOf.includes(name)), dataset],
  }));

/** Whether a file could hold rows, as a DTP file does not. */
export const isData = ({ name }: File): boolean => !/\.ya?ml$/i.test(name);

async function lookAndAdd(job: ClientJob, files: File[], reading?: ReadOptions) {
  const uploads = await Promise.all(files.map(upload));
  const { datasets } = useArrivals.getState();
  // Whatever is wrong with the files, adding them will say so.
  const early = await job.call('firstLook', { uploads, reading, datasets }).catch(() => undefined);
  useArrivals.setState({ early });
  const result = await job.call('addFiles', { uploads, reading });
  await refresh();
  useArrivals.setState({ refused: result.refused });
  for (const dataset of result.datasets) arrived(dataset);
  return result;
}

/** Makes a dataset of each file, and a DTP of each DTP file. */
export async function addFiles(files: File[], reading?: ReadOptions): Promise<void> {
  go('/');
  const before = useArrivals.getState().adding;
  // A second drop waits, so that it is looked at together with the first.
  const work = act(
    'Adding files',
    async (job) => before?.then(() => lookAndAdd(job, files, reading)) ?? lookAndAdd(job, files, reading),
    { mayRepeat: true },
  );
  const adding = work.then((result) => result?.refused.length === 0);
  useArrivals.setState({ refused: [], early: undefined, adding });
  const added = await work;
  // An answer stands only if the files were stored as they were read. One that has changed since cannot be.
  if (!(await adding)) useArrivals.setState({ early: undefined });
  if (useArrivals.getState().adding === adding) useArrivals.setState({ adding: undefined });
  navigator.storage?.persist?.().catch(() => {});
  const [[dtp], [archive]] = [added?.dtps ?? [], added?.archives ?? []];
  if (dtp && files.length === 1) go(paths.dtp(dtp));
  if (archive) await importWorkspace(archive);
}
