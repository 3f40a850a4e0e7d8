import type { Operation } from '../operations/registry';
import type { Connection } from '../query/databases';
import { fieldNames } from '../tables/table';
import { isOfEarlierMonth } from '../workspace/baseline';
import { whyNotUndo } from '../workspace/history';
import {
  type Gesture,
  type Load,
  type Manifest,
  namesNow,
  type Run,
  readsVersion,
  requireRun,
  type SavedDtp,
  type Version,
} from '../workspace/manifest';
import { dtpRenamed } from '../workspace/renaming';
import { unsavedLoads } from '../workspace/running';
import { changesToInputs } from '../workspace/starts';
import type { Workspace } from '../workspace/workspace';

export interface VersionSummary extends Omit<Version, 'table' | 'previous' | 'sources'> {
  rowCount: number;
  fields: string[];
  ownsKeys: boolean;
  /** Whether its rows stay on a server, so that `rowCount` is only a sample's. */
  remote: boolean;
  deletable: boolean;
}

export interface DatasetSummary {
  id: string;
  name: string;
  versions: VersionSummary[];
}

export interface RunSummary extends Omit<Run, 'audit' | 'files' | 'sources' | 'unsaved'> {
  /** Sentences on what has happened to its inputs since. */
  outdated: string[];
  /** Whether a later run of its DTP has checked other files. */
  replaced: boolean;
}

export interface GestureSummary extends Pick<Gesture, 'id' | 'title' | 'time' | 'run'> {
  changesData: boolean;
  /** Why it cannot be undone, if it cannot. */
  whyNot?: string;
}

/** All that the screens hold of a workspace: documents and counts, never rows. */
export interface Overview {
  datasets: DatasetSummary[];
  dtps: SavedDtp[];
  runs: RunSummary[];
  tests: Manifest['tests'];
  history: GestureSummary[];
  connections: Connection[];
  projectEdits?: number;
}

export function overviewOf(manifest: Manifest, connections: Overview['connections']): Overview {
  const signed = manifest.runs.filter((run) => run.signed);
  const datasets = manifest.datasets.map(({ id, name, versions: all }) => {
    const versions = all.map(({ table, previous, sources, ...version }) => ({
      ...version,
      rowCount: table.rowCount,
      fields: fieldNames(table),
      remote: !!table.remote,
      ownsKeys: !!table.ownedKeys,
      deletable: all.length > 1 && !signed.some((run) => readsVersion(run, version.id)),
    }));
    return { id, name, versions };
  });
  return {
    datasets,
    dtps: manifest.dtps,
    tests: manifest.tests,
    connections,
    runs: manifest.runs.map((run) => {
      const { audit, files, sources, unsaved, ...summary } = run;
      return {
        ...summary,
        outdated: run.undone ? [] : changesToInputs(manifest, run),
        replaced: isOfEarlierMonth(manifest, run),
      };
    }),
    history: manifest.history.map((done) => {
      const { id, title, time, run, versions } = done;
      return { id, title, time, run, changesData: versions.length > 0, whyNot: whyNotUndo(manifest, done) };
    }),
  };
}

/** A run in today's names: its datasets, its operations, and the files that came with it but were not loaded. */
export async function runNow(
  workspace: Workspace,
  { run: number }: { run: number },
): Promise<{ names: Record<string, string>; operations: Operation[]; unsaved: Load[] }> {
  const manifest = await workspace.manifest();
  const run = requireRun(manifest, number);
  const names = namesNow(manifest, run);
  const { operations } = dtpRenamed((await workspace.audit(number)).definition, names);
  return { names: Object.fromEntries(names), operations, unsaved: unsavedLoads(manifest, run) };
}
