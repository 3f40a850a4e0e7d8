import type { Job } from '../base/job';
import type { Wanted } from '../suggestions/checks';
import { suggestChecks } from '../suggestions/checks';
import { counterOfAllRows } from '../suggestions/counter';
import { suggestKeys } from '../suggestions/key-fields';
import { sampleOf, samplesOf } from '../suggestions/sample';
import { firstLook } from '../workspace/first-look';
import { requireVersion } from '../workspace/manifest';
import type { Suggested } from '../workspace/suggested';
import { countSuggested } from '../workspace/suggested';
import type { Workspace } from '../workspace/workspace';

export const suggestionCalls = {
  /** The checks that dropped files call for, with what the first finds. It comes before they are added. */
  firstLook,

  /** The same for datasets that are stored, as a hint that nobody waits for. */
  secondLook: (workspace: Workspace, { datasets }: { datasets: string[] }, job: Job) =>
    firstLook(workspace, { datasets }, job),

  countSuggested: async (workspace: Workspace, suggested: Suggested, job: Job) =>
    countSuggested(workspace, await workspace.manifest(), suggested, job),

  /** Checks that these datasets seem to call for, the likeliest first. */
  async suggestChecks(workspace: Workspace, { datasets, ...wanted }: Wanted & { datasets: string[] }, job: Job) {
    const manifest = await workspace.manifest();
    const tables = datasets.map((name) => ({ name, table: requireVersion(manifest, name).table }));
    return workspace.remembered([tables, wanted], async () =>
      suggestChecks(counterOfAllRows(workspace.services, job), await samplesOf(workspace.files, tables), wanted, job),
    );
  },

  async suggestKeys(workspace: Workspace, { dataset, version }: { dataset: string; version?: number }, job: Job) {
    const { table } = requireVersion(await workspace.manifest(), dataset, version);
    return table.remote
      ? []
      : suggestKeys(counterOfAllRows(workspace.services, job), await sampleOf(workspace.files, table));
  },
};
