import type { Result } from '../../core/api/backend';
import type { GestureSummary } from '../../core/api/overview';
import type { Removal } from '../../core/api/workspace-calls';
import { plural } from '../../core/base/words';
import type { Upload } from '../../core/reading/read-file';
import { act, say } from '../backend/act';
import { useWorkspace } from '../backend/client';
import { allSaved } from '../backend/unsaved';
import { confirm } from './confirm';

export const CAN_BE_TAKEN_BACK = 'You can take this back until you next clean up the workspace.';

const lossesOf = (removal: Removal) =>
  act('Looking at what depends on it', (job) => allSaved().then(() => job.call('losses', removal)));

/** Names what depends on something, and deletes it if the user then agrees. `before` is called just before. */
export async function remove(
  removal: Removal,
  title: string,
  text: (lost: Result<'losses'>) => string,
  before?: () => void,
) {
  const lost = await lossesOf(removal);
  if (!lost || !(await confirm({ title, text: text(lost), losses: lost.dependents, verb: 'Delete' }))) return;
  before?.();
  await act('Deleting', (job) => job.call(removal.method, removal.request));
}

/** Takes a gesture back. Unless `asks`, the user is asked only if something depends on it. */
export async function takeBack({ id, title }: GestureSummary, asks = true): Promise<void> {
  const request = { gesture: id };
  const losses = (await lossesOf({ method: 'undo', request }))?.dependents;
  const text = 'The workspace goes back to how it was before this.';
  const asked = { title: `Take back “${title}”?`, text, losses, verb: 'Take back', isHarmless: !losses?.length };
  if (!losses || ((asks || losses.length > 0) && !(await confirm(asked)))) return;
  if ((await act('Undoing', (job) => job.call('undo', request))) && asks) say(`Taken back: ${title}`);
}

export async function restore(dataset: string, version: number): Promise<void> {
  const request = { dataset, version };
  const losses = (await lossesOf({ method: 'restoreVersion', request }))?.dependents;
  const asked = { title: `Restore version ${version}?`, text: CAN_BE_TAKEN_BACK, losses, verb: 'Restore' };
  if (losses && (losses.length === 0 || (await confirm(asked))))
    await act('Restoring', (job) => job.call('restoreVersion', request));
}

export async function importWorkspace(archive: Upload): Promise<void> {
  const contents = () => {
    const { datasets = [], dtps = [], runs = [] } = useWorkspace.getState().overview ?? {};
    const signed = runs.some((run) => run.signed) ? ', signed ones among them' : '';
    const words = `${plural(datasets.length, 'dataset')}, ${plural(dtps.length, 'DTP')} and ${plural(runs.length, 'run')}${signed}`;
    return { words, isEmpty: datasets.length + dtps.length + runs.length === 0 };
  };
  const { words, isEmpty } = contents();
  const text = `Everything here now (${words}) is replaced by ${archive.name}.`;
  if (!isEmpty && !(await confirm({ title: 'Replace this workspace?', text, verb: 'Replace' }))) return;
  if (await act('Importing the workspace', (job) => job.call('importWorkspace', archive).then(() => true)))
    say(`Imported ${archive.name}: ${contents().words}.`, 'green');
}
