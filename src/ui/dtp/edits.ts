import { create } from 'zustand';
import type { Dtp } from '../../core/runs/dtp';
import { inputsOf } from '../../core/workspace/dtps';
import { latestOf, saveLater } from '../backend/unsaved';

export type Edit = (change: (dtp: Dtp) => Dtp) => void;

const MOST_EDITS = 200;

interface Edits {
  past: Dtp[];
  future: Dtp[];
  /** The text that the last edit typed in. */
  typingIn?: string;
  /** The datasets that the DTP read after the last edit. */
  inputs?: string;
}

/** By the DTP's id, for as long as the page is open. */
const useEdits = create<Record<string, Edits>>(() => ({}));
const NO_EDITS: Edits = { past: [], future: [] };

const inputsNow = (id: string) => {
  const { dtp } = latestOf(id);
  return dtp && JSON.stringify(inputsOf(dtp));
};

/** A rename or accepted exceptions end the history, since an older state would name the wrong datasets. */
const ownEdits = (edits: Edits | undefined, id: string): Edits =>
  edits && edits.inputs === inputsNow(id) ? edits : NO_EDITS;

function goTo(id: string, dtp: Dtp, edits: Edits): void {
  saveLater(id, { dtp });
  useEdits.setState({ [id]: { ...edits, inputs: inputsNow(id) } });
}

/** The path to the one text in which two values differ, if they differ by a keystroke there and nowhere else. */
function typedIn(before: unknown, after: unknown): string | undefined {
  const [a = '', b = ''] = [before, after];
  if (typeof a === 'string' && typeof b === 'string') return Math.abs(a.length - b.length) === 1 ? '' : undefined;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return undefined;
  const part = (of: object, key: string) => (of as Record<string, unknown>)[key];
  const [key, second] = Object.keys({ ...a, ...b }).filter(
    (each) => JSON.stringify(part(a, each)) !== JSON.stringify(part(b, each)),
  );
  const rest = key === undefined || second !== undefined ? undefined : typedIn(part(a, key), part(b, key));
  return rest === undefined ? undefined : `${key}/${rest}`;
}

/** Changes a DTP as the editor does, so that its Undo takes the change back. */
export function editDtp(id: string, change: (dtp: Dtp) => Dtp): void {
  const before = latestOf(id).dtp as Dtp;
  const dtp = change(before);
  const { past, typingIn: earlier } = ownEdits(useEdits.getState()[id], id);
  const typingIn = typedIn(before, dtp);
  const goesOn = typingIn !== undefined && typingIn === earlier;
  goTo(id, dtp, { past: goesOn ? past : [...past, before].slice(-MOST_EDITS), future: [], typingIn });
}

/** Undo and redo of a DTP's edits. Each is absent while there is nothing for it to do. */
export function useUndo(id: string): { undo?(): void; redo?(): void } {
  const { past, future } = ownEdits(
    useEdits((all) => all[id]),
    id,
  );
  const step = (dtp: Dtp | undefined, edits: (current: Dtp) => Edits) =>
    dtp && (() => goTo(id, dtp, edits(latestOf(id).dtp as Dtp)));
  return {
    undo: step(past.at(-1), (current) => ({ past: past.slice(0, -1), future: [...future, current] })),
    redo: step(future.at(-1), (current) => ({ past: [...past, current], future: future.slice(0, -1) })),
  };
}
