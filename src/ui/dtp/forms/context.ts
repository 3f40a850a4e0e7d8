import { createContext, use } from 'react';
import type { Operation, OperationId } from '../../../core/operations/registry';
import type { OperationAudit } from '../../../core/runs/audit';

/** What a form knows beyond its own settings. */
export interface Surroundings {
  /** Each dataset's fields, as this operation will find them. */
  fields: ReadonlyMap<string, string[]>;
  /** The version that the DTP starts from, for datasets that the workspace has. */
  versions: ReadonlyMap<string, number>;
  parameters: string[];
  /** This operation's latest preview. */
  previewed?: OperationAudit;
}

export const SurroundingsContext = createContext<Surroundings>({
  fields: new Map(),
  versions: new Map(),
  parameters: [],
});
export const useSurroundings = (): Surroundings => use(SurroundingsContext);

export interface FormProps<Id extends OperationId> {
  value: Operation<Id>;
  /** Merges into the latest settings. */
  change(part: Partial<Operation<Id>>): void;
}
