import { z } from 'zod';
import type { Differences } from '../expectations/differences';
import type { Job } from '../job';
import type { Total } from '../review/worth';
import type { Anomalies } from '../runs/anomalies';
import type { Step } from '../runs/step';
import type { FirstCells } from '../tables/rows';

/** May be empty while a form is being filled in; running then asks for it. */
export const datasetName = z.string();

/** What an operation reads of one dataset. Only this is loaded, and next month's files are checked against it. */
export interface Use {
  dataset: string;
  fields?: string[];
  formulas?: string[];
  /** Each is a field’s name, or else a formula. */
  fieldsOrFormulas?: string[];
  /** Fields that are read if the dataset has them, given a look at those that it has. */
  ifPresent?(firstCells: FirstCells): string[];
  allFields?: boolean;
  /** Fields to be read as numbers or dates as far as they can, however many stray cells they have. */
  expected?: ReadonlyMap<string, 'number' | 'date'>;
  /**
   * Which rows to load, if not all. `distinct`: one for each tuple of the fields, where equal rows have equal outcomes.
   * `later`: none until the operation asks for some, though the fields are typed.
   */
  rows?: 'distinct' | 'later';
  /** Fields whose key hashes it will ask for, so that the same pass can gather them. */
  hashed?: string[] | 'all';
}

export interface Outcome<Settings> {
  status: 'success' | 'warning';
  /** The verdict in one sentence, then what else the audit should say. */
  messages: string[];
  /** They appear in `--json` under these names. */
  counts: { rowsIn: number; rowsOut?: number } & Record<string, number | undefined>;
  /** Exact totals, by what they are of and their currency. */
  totals?: Total[];
  /** Their nets alone, unless they are in currencies that cannot be added. */
  amounts?: Record<string, string | undefined>;
  anomalies?: Anomalies[];
  differences?: Differences;
  /** Writes outside the workspace, once the whole run has finished. Resolves to the SQL. A preview never calls it. */
  write?: { run(job: Job): Promise<string>; done: string };
  /** The settings, with what the DTP should remember from this run. */
  remembered?: Settings;
}

export interface Definition<Id extends string, Schema extends z.ZodObject> {
  id: Id;
  title: string;
  summary: string;
  /** Whether it can end in `warning`. */
  warns?: boolean;
  /** Whether its results only mean something if they are kept from run to run. */
  needsWorkspace?: boolean;
  /** Present if it can run on Trino. Gives the connections of any queries that it has beside its datasets. */
  onTrino?(settings: z.infer<Schema>): string[];
  settings: Schema;
  /** The key `target` is `target.` in formulas; any other is `source.`. */
  reads(settings: z.infer<Schema>): Record<string, Use>;
  /** Datasets and fields that it brings into being, for the forms of later operations. */
  adds?(settings: z.infer<Schema>, fieldsOf: (dataset: string) => string[]): { dataset: string; fields: string[] }[];
  run(settings: z.infer<Schema>, step: Step): Promise<Outcome<z.infer<Schema>>>;
}

export const defineOperation = <const Id extends string, Schema extends z.ZodObject>(
  definition: Definition<Id, Schema>,
) => definition;
