import type { DatasetSummary } from '../../core/api/overview';
import { looseName } from '../../core/base/words';
import { act } from '../backend/act';
import { arrived } from '../home/arrivals';
import { go } from '../paths';

const loadedOf = ({ versions }: DatasetSummary) => versions.findLast(({ loaded }) => loaded);

/** The sets of several datasets that are made of files with the same fields. */
export function joinable(datasets: DatasetSummary[]): DatasetSummary[][] {
  const layoutOf = (dataset: DatasetSummary) => {
    const { fields = [], files = [], reading } = loadedOf(dataset) ?? {};
    // A dataset of several files has our `File` as its last field.
    const own = files.length > 1 || reading?.fileField ? fields.slice(0, -1) : fields;
    return own.map(looseName).sort().join('\0');
  };
  const ofFiles = datasets.filter((dataset) => loadedOf(dataset)?.files.length && !dataset.versions.at(-1)?.ownsKeys);
  return [...Map.groupBy(ofFiles, layoutOf).values()].filter((group) => group.length > 1);
}

/** An earlier one of the datasets that has one of this one's files too. */
export function copyAmong(datasets: DatasetSummary[], dataset: DatasetSummary): DatasetSummary | undefined {
  const digests = (of: DatasetSummary) => loadedOf(of)?.files.map(({ sha256 }) => sha256) ?? [];
  const earlier = datasets.slice(0, datasets.indexOf(dataset));
  return earlier.find((other) => digests(other).some((digest) => digests(dataset).includes(digest)));
}

export const joinDatasets = (datasets: string[]) =>
  act('Combining the files', async (job) => {
    const joined = await job.call('joinDatasets', { datasets });
    arrived(joined, datasets);
    go('/');
  });
