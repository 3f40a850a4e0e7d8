import { create } from 'zustand';
import { type Problem, toProblem } from '../../core/problem';
import type { Upload } from '../../core/reading/read-file';
import type { Reading } from '../../core/reading/settings';
import { act } from '../backend/act';
import { refresh, upload } from '../backend/client';
import { go, paths } from '../paths';

export interface Refused {
  upload: Upload;
  problem: Problem;
}

/** The files that were added last, for the Cockpit to offer what to do with them. */
export const useArrivals = create<{ datasets: string[]; refused: Refused[] }>(() => ({ datasets: [], refused: [] }));

export const clearArrivals = (): void => useArrivals.setState({ datasets: [], refused: [] });
export const arrived = (dataset: string): void =>
  useArrivals.setState(({ datasets }) => ({ datasets: [...datasets, dataset] }));

/** Makes a dataset of each file, and a DTP of each DTP file. */
export async function addFiles(files: File[], reading?: Reading): Promise<void> {
  go('/');
  useArrivals.setState({ refused: [] });
  const dtp = await act('Adding files', async (job) => {
    let imported: string | undefined;
    for (const file of files) {
      const uploaded = await upload(file);
      try {
        if (/\.ya?ml$/i.test(file.name))
          imported = await job.call('addDtp', { dtp: await job.call('readDtp', uploaded) });
        else arrived(await job.call('addDataset', { uploads: [uploaded], reading }));
        await refresh();
      } catch (error) {
        const problem = toProblem(error);
        if (problem.code === 'cancelled') throw error;
        useArrivals.setState(({ refused }) => ({ refused: [...refused, { upload: uploaded, problem }] }));
      }
    }
    return imported;
  });
  navigator.storage?.persist?.().catch(() => {});
  if (dtp && files.length === 1) go(paths.dtp(dtp));
}
