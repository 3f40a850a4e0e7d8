// An operation says here how its findings are shown, so that screens and reports need not know the operation.
import { z } from 'zod';

export const presentation = z.object({
  /** Names this set among its operation's, so that the same set is found in an earlier run. */
  kind: z.string(),
  isAccepted: z.boolean().optional(),
  /**
   * In the order of their tabs. `rows` lists every row, `keys` each key once, and `groups` each key's rows under its
   * lead. `amounts` lists the keys by their totals, and is left out where there is no amount.
   */
  sheets: z.array(z.object({ label: z.string(), show: z.enum(['rows', 'keys', 'groups', 'amounts']) })),
  /** What a workbook calls the sheet of rows, and that of keys if it has one. */
  workbookSheets: z.array(z.string()),
  /** Adds where each row's lead is: `Kept` gives the columns `Kept line` and `Kept file`. */
  leadHeading: z.string().optional(),
  /** Adds a column of this name with each row's finding, by which the sheets of several sides can be matched up. */
  findingHeading: z.string().optional(),
  /** Whether a key part of only spaces counts as empty, when keys are compared with exceptions or with earlier runs. */
  blankIsEmpty: z.boolean().optional(),
  /** Present if the operation can look for hints after the verdict. */
  hints: z
    .object({
      /**
       * The hints' heading: `title` on screen, `plural` on the command line, and `fact` before each one in a report.
       */
      title: z.string(),
      plural: z.string(),
      fact: z.string(),
      /** Whether they explain the rows found. Otherwise they are about other keys, and get a sheet of their own. */
      explainRows: z.boolean(),
    })
    .optional(),
});
export type Presentation = z.infer<typeof presentation>;

/** How the rows that exceptions cover are shown, whatever found them. */
export const ACCEPTED_ROWS = {
  kind: 'accepted',
  isAccepted: true,
  sheets: [
    { label: 'Accepted rows', show: 'rows' },
    { label: 'Accepted keys', show: 'keys' },
  ],
  workbookSheets: ['Accepted rows', 'Accepted keys'],
} satisfies Presentation;

/** Whether findings are listed by key, and so can be accepted and followed from run to run. */
export const hasKeys = ({ sheets }: Presentation): boolean => sheets.some(({ show }) => show === 'keys');
