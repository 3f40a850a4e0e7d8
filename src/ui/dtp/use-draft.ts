import { useRef, useState } from 'react';
import type { Dtp } from '../../core/workspace/dtp';
import type { SavedDtp } from '../../core/workspace/manifest';
import { tell } from '../backend/act';
import { call, refresh } from '../backend/client';

export type Edit = (change: (dtp: Dtp) => Dtp) => void;

/** A DTP being edited. Each edit shows at once and is saved behind it; `saved` resolves when all have been. */
export function useDraft({ id, dtp: stored }: SavedDtp): { dtp: Dtp; edit: Edit; saved(): Promise<void> } {
  const [draft, setDraft] = useState<Dtp>();
  const state = useRef<{ latest: Dtp; saving?: Promise<void> }>({ latest: stored }).current;
  if (!state.saving && !draft) state.latest = stored;

  const saveLatest = async () => {
    try {
      for (let sent: Dtp | undefined; sent !== state.latest; ) {
        sent = state.latest;
        await call('saveDtp', { id, dtp: sent });
        await refresh();
      }
    } catch (error) {
      tell(error);
    }
    state.saving = undefined;
    setDraft(undefined);
  };
  const edit: Edit = (change) => {
    state.latest = change(state.latest);
    setDraft(state.latest);
    state.saving ??= saveLatest();
  };
  return { dtp: draft ?? stored, edit, saved: async () => state.saving };
}
