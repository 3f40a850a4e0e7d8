import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Problem } from '../../core/base/problem';
import type { Upload } from '../../core/reading/read-file';
import type { ReadOptions } from '../../core/reading/settings';
import { act } from '../backend/act';
import { refresh, upload } from '../backend/client';
import { go, paths } from '../paths';
import { importWorkspace } from '../shell/removing';

export interface Refused {
  upload: Upload;
  problem: Problem;
}

/** The files that were added last, for the Cockpit to offer what to do with them. */
export const useArrivals = create(
  persist((): { datasets: string[]; refused: Refused[] } => ({ datasets: [], refused: [] }), {
    name: 'tieout-arrivals',
    partialize: ({ datasets }) => ({ datasets }),
  }),
);

export const clearArrivals = (): void => void useArrivals.setState({ datasets: [], refused: [] });
export const arrived = (dataset: string, inPlaceOf: string[] = []): void =>
  void useArrivals.setState(({ datasets }) => ({
    datasets: [...datasets.filter((name) => name !== dataset && !inPlaceOf.includes(name)), dataset],
  }));

/** Whether a file could hold rows, as a DTP file does not. */
export const isData = ({ name }: File): boolean => !/\.ya?ml$/i.test(name);

/** Makes a dataset of each file, and a DTP of each DTP file. */
export async function addFiles(files: File[], reading?: ReadOptions): Promise<void> {
  go('/');
  useArrivals.setState({ refused: [] });
  const added = await act(
    'Adding files',
    async (job) => {
      const result = await job.call('addFiles', { uploads: await Promise.all(files.map(upload)), reading });
      await refresh();
      useArrivals.setState({ refused: result.refused });
      for (const dataset of result.datasets) arrived(dataset);
      return result;
    },
    { mayRepeat: true },
  );
  navigator.storage?.persist?.().catch(() => {});
  const [[dtp], [archive]] = [added?.dtps ?? [], added?.archives ?? []];
  if (dtp && files.length === 1) go(paths.dtp(dtp));
  if (archive) await importWorkspace(archive);
}
