import { z } from 'zod';
import { operation } from '../operations/registry';
import { readOptions } from '../reading/settings';
import { PARAMETER_NAME, parameter } from '../sql/parameters';

const datasetSettings = z.strictObject({
  /**
   * A path or glob, or a list of them, relative to the DTP file. `as` gives a file another name. Only the CLI reads
   * these paths.
   */
  files: z
    .union([z.string(), z.array(z.union([z.string(), z.strictObject({ file: z.string(), as: z.string() })]))])
    .optional(),
  /** In place of files: a connection's name and a query, run afresh by each run. */
  connection: z.string().optional(),
  query: z.string().optional(),
  /** `loaded`, or the name of the DTP whose result this one starts from. */
  from: z.string().optional(),
  read: readOptions.optional(),
  /** Its fields in their defined order, as the first run found them. */
  fields: z.array(z.string()).optional(),
});

export const dtp = z.strictObject({
  name: z.string().trim().min(1, 'must not be empty'),
  parameters: z
    .record(z.string().regex(PARAMETER_NAME, 'must be a letter followed by letters, digits or _'), parameter)
    .optional(),
  datasets: z.record(z.string(), datasetSettings).optional(),
  operations: z.array(operation),
});
export type Dtp = z.infer<typeof dtp>;
