import { z } from 'zod';

const cells = z.array(z.string().nullable());

/** What a failed expectation shows: its logged rows side by side. */
export const differences = z.object({
  /** Each side's name and columns. */
  sides: z.array(z.object({ name: z.string(), fields: z.array(z.string()) })),
  /** How many rows were logged. `rows` has the first of them, and the operation's anomalies have all. */
  count: z.number().optional(),
  rows: z.array(
    z.object({
      kind: z.enum(['missing', 'extra', 'changed']),
      cells: z.array(cells.nullable()),
      changed: z.array(z.number()),
    }),
  ),
  /** For each column, how many changed rows differ in it. */
  mismatches: z.array(z.number()),
});
export type Differences = z.infer<typeof differences>;
