// An edit shows at once and is saved behind it, which can mean waiting for a long run. Until then it is noted in the
// browser, so that a reload does not lose it.
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { SavedDtp } from '../../core/workspace/manifest';
import { tell } from './act';
import { call, refresh, useWorkspace } from './client';

type Unsaved = Partial<Pick<SavedDtp, 'dtp' | 'values'>>;

/** By the DTP's id. It is read back only once this tab has the workspace. */
const useUnsaved = create(
  persist((): Record<string, Unsaved> => ({}), { name: 'tieout-unsaved', skipHydration: true }),
);

let saving: Promise<void> | undefined;

async function save(id: string, { dtp, values }: Unsaved): Promise<void> {
  if (!useWorkspace.getState().overview?.dtps.some((saved) => saved.id === id)) return;
  if (dtp) await call('saveDtp', { id, dtp });
  if (values) await call('saveValues', { id, values });
  await refresh();
}

async function saveAll(): Promise<void> {
  const next = () => Object.entries(useUnsaved.getState())[0];
  for (let entry = next(); entry; entry = next()) {
    const [id, sent] = entry;
    await save(id, sent).catch(tell);
    const { [id]: latest, ...others } = useUnsaved.getState();
    if (latest === sent) useUnsaved.setState(others, true);
  }
}

/** Resolves when every edit so far has been saved. */
export function allSaved(): Promise<void> {
  saving ??= saveAll().finally(() => {
    saving = undefined;
  });
  return saving;
}

export function saveLater(id: string, part: Unsaved): void {
  useUnsaved.setState((all) => ({ [id]: { ...all[id], ...part } }));
  allSaved();
}

/** A DTP and its parameters' values as the user last left them, saved or not. */
export const useLatest = (saved: SavedDtp): SavedDtp => ({ ...saved, ...useUnsaved((all) => all[saved.id]) });

export const latestOf = (id: string): Unsaved => ({
  ...useWorkspace.getState().overview?.dtps.find((saved) => saved.id === id),
  ...useUnsaved.getState()[id],
});

const stopWaiting = useWorkspace.subscribe(({ overview }) => {
  if (!overview) return;
  stopWaiting();
  useUnsaved.persist?.rehydrate();
  allSaved();
});
