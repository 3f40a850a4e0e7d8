import { Refusal } from '../problem';
import type { Audit } from '../runs/audit';
import { type Manifest, requireRun, type Version } from './manifest';

/** The version that a run read. A signed run finds it even after its dataset was renamed. */
export function inputVersion({ datasets }: Manifest, { run }: Audit, input: Audit['inputs'][number]): Version {
  const marked = datasets
    .flatMap(({ versions }) => versions)
    .find(({ signedIn }) => signedIn?.some((mark) => mark.run === run && mark.dataset === input.dataset));
  const isIt = ({ number, created }: Version) => number === input.version && created === input.created;
  const named = datasets.find(({ name }) => name === input.dataset)?.versions.find(isIt);
  const found = marked ?? named ?? datasets.flatMap(({ versions }) => versions).find(isIt);
  if (found) return found;
  throw new Refusal(
    'settings',
    `Run ${run} read version ${input.version} of ${input.dataset}, which is no longer in the workspace. Run the DTP again.`,
  );
}

/** Records who reviewed a run. From then on it and its inputs are spared by undo and clean-up. */
export function signRun(draft: Manifest, audit: Audit, name: string, comment = ''): void {
  const run = requireRun(draft, audit.run as number);
  const refuse = (cause: string) => new Refusal('settings', `Run ${run.number} ${cause}.`);
  if (!name.trim()) throw new Refusal('settings', 'Signing off needs a name.');
  if (run.signed) throw refuse(`is already signed off, by ${run.signed.name}`);
  if (run.undone) throw refuse('was undone, so it cannot be signed off');
  if (run.status === 'error' || run.status === 'cancelled') throw refuse('did not finish, so it cannot be signed off');
  for (const input of audit.inputs) {
    const version = inputVersion(draft, audit, input);
    version.signedIn = [...(version.signedIn ?? []), { run: run.number, dataset: input.dataset }];
  }
  run.signed = { name: name.trim(), time: new Date().toISOString(), comment: comment.trim() };
}
