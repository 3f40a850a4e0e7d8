import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { useArrivals } from './arrivals';

/** The checks among the datasets just added. They are there while the files are still being stored, and are then `isEarly`. */
export function useFirstLook(added: string[]) {
  const { early, adding, isStarting } = useArrivals();
  const { datasets } = useOverview();
  const { data, problem } = useQuery(
    'secondLook',
    adding || isStarting || added.length === 0 ? undefined : { datasets: added },
    { version: JSON.stringify(datasets.map(({ versions }) => versions.at(-1)?.id)) },
  );
  const { suggestions = [], counted, caveats } = data ?? (problem ? undefined : early) ?? {};
  return { suggestions, counted, caveats, isEarly: !data };
}
