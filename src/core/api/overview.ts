import type { Connection } from '../databases';
import type { Account } from '../reading/account';
import type { Reading } from '../reading/settings';
import { fieldNames } from '../tables/table';
import { spareVersions } from '../workspace/clean-up';
import type { Manifest, Run, SavedDtp, Version } from '../workspace/manifest';
import { undoableRun } from '../workspace/running';

export interface VersionSummary
  extends Pick<Version, 'number' | 'created' | 'loaded' | 'run' | 'descendsFrom' | 'query'> {
  rowCount: number;
  fields: string[];
  ownsKeys: boolean;
  /** Whether its rows stay on Trino, so that `rowCount` is only a sample's. */
  remote: boolean;
  files: Account[];
  reading: Reading;
  deletable: boolean;
}

export interface DatasetSummary {
  name: string;
  versions: VersionSummary[];
}

export type RunSummary = Omit<Run, 'audit' | 'files'>;

/** All that the screens hold of a workspace: documents and counts, never rows. */
export interface Overview {
  datasets: DatasetSummary[];
  dtps: SavedDtp[];
  runs: RunSummary[];
  tests: Manifest['tests'];
  connections: Connection[];
  undoable?: number;
}

export function overviewOf(manifest: Manifest, connections: Overview['connections']): Overview {
  const datasets = manifest.datasets.map((dataset) => {
    const spare = spareVersions(manifest, dataset);
    const versions = dataset.versions.map(({ table, previous, ...version }) => ({
      ...version,
      rowCount: table.rowCount,
      fields: fieldNames(table),
      remote: !!table.remote,
      ownsKeys: !!table.ownedKeys,
      deletable: spare.includes(version.number),
    }));
    return { name: dataset.name, versions };
  });
  return {
    datasets,
    dtps: manifest.dtps,
    tests: manifest.tests,
    connections,
    runs: manifest.runs.map(({ audit, files, ...run }) => run),
    undoable: undoableRun(manifest),
  };
}
