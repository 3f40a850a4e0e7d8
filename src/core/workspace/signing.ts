import { Refusal } from '../base/problem';
import { type Manifest, type Run, requireRun, type Version, versionFiles, versionRead } from './manifest';
import type { Workspace } from './workspace';

/**
 * The versions that a run read, by their datasets' names then. Their files and the run's own are read anew and checked.
 */
export async function checkedInputs({ files }: Workspace, within: Manifest, run: Run): Promise<Map<string, Version>> {
  const inputs = new Map<string, Version>();
  for (const { name } of run.datasets.filter(({ version }) => version)) {
    const version = versionRead(within, run, name);
    if (!version) {
      const message = `Run ${run.number} read a version of ${name} that is no longer in the workspace. Run the DTP again.`;
      throw new Refusal('settings', message);
    }
    inputs.set(name, version);
  }
  await files.recheck([run.audit, ...run.files, ...[...inputs.values()].flatMap(versionFiles)]);
  return inputs;
}

/** Records who reviewed a run. From then on it and its inputs are spared by undo and clean-up. */
export async function signRun(workspace: Workspace, draft: Manifest, number: number, name: string, comment = '') {
  const run = requireRun(draft, number);
  const refuse = (cause: string) => new Refusal('settings', `Run ${run.number} ${cause}.`);
  if (!name.trim()) throw new Refusal('settings', 'Signing off needs a name.');
  if (run.signed) throw refuse(`is already signed off, by ${run.signed.name}`);
  if (run.undone) throw refuse('was undone, so it cannot be signed off');
  if (run.status === 'error' || run.status === 'cancelled') throw refuse('did not finish, so it cannot be signed off');
  await checkedInputs(workspace, draft, run);
  run.signed = { name: name.trim(), time: new Date().toISOString(), comment: comment.trim() };
}
