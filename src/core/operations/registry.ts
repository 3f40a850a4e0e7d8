import { z } from 'zod';
import type { Definition } from './definition/operation';
import { expectation } from './expectations/expectation';
import { checkMissingKeys } from './keys/check-missing-keys';
import { checkMultipleKeys } from './keys/check-multiple-keys';
import { deleteMissingKeys } from './keys/delete-missing-keys';
import { deleteMultipleKeys } from './keys/delete-multiple-keys';
import { loadRecords } from './references/load-records';
import { resolveMissingReferences } from './references/resolve-missing-references';
import { calculateField } from './shaping/calculate-field';
import { combineDatasets } from './shaping/combine-datasets';
import { filterRows } from './shaping/filter-rows';
import { summarise } from './shaping/summarise';

export const DEFINITIONS = [
  checkMissingKeys,
  deleteMultipleKeys,
  checkMultipleKeys,
  deleteMissingKeys,
  filterRows,
  calculateField,
  combineDatasets,
  summarise,
  resolveMissingReferences,
  loadRecords,
  expectation,
] as const;

type Known = (typeof DEFINITIONS)[number];
export type OperationId = Known['id'];

const common = z.object({
  /** Given by the workspace, so that runs can be compared however the operation is moved or edited. */
  id: z.string().optional(),
  /** Shown in place of the operation's title. */
  name: z.string().optional(),
  disabled: z.boolean().optional(),
  stopOnWarning: z.boolean().optional(),
});

/** One configured step of a DTP. */
export type Operation<Id extends OperationId = OperationId> = {
  [D in Known as D['id']]: { operation: D['id'] } & z.infer<D['settings']> & z.infer<typeof common>;
}[Id];

const [first, ...rest] = DEFINITIONS.map(({ id, settings }) =>
  z.strictObject({ operation: z.literal(id), ...common.shape, ...settings.shape }),
);
export const operation = z.discriminatedUnion('operation', [
  first as NonNullable<typeof first>,
  ...rest,
]) as unknown as z.ZodType<Operation>;

/** The definition that goes with an operation's own settings. */
export const definitionOf = ({ operation: id }: { operation: OperationId }) =>
  DEFINITIONS.find((definition) => definition.id === id) as unknown as Definition<OperationId, z.ZodObject>;

export const titleOf = (step: Operation): string => step.name?.trim() || definitionOf(step).title;
export const usesOf = (step: Operation) => definitionOf(step).reads(step);

export const takesExceptions = (step: Operation): step is Operation & { target: string; exceptions?: string } =>
  'exceptions' in definitionOf(step).settings.shape;
