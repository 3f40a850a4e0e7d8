import { z } from 'zod';
import type { Job } from '../../base/job';
import type { Anomalies } from '../../findings/anomalies';
import type { Total } from '../../findings/worth';
import type { Step } from '../../steps/step';
import type { Use } from '../../steps/use';
import type { Ignorable } from '../../values/key-options';

/** A dataset's name in settings. It may be empty while a form is being filled in, but running then fails. */
export const datasetName = z.string();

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
  /**
   * A write outside the workspace, made only after the whole run has finished, and never in a preview. `run` resolves
   * to the SQL that it ran, and `done` is the message for the audit.
   */
  write?: { run(job: Job): Promise<string>; done: string };
  /** The settings, with what the DTP should remember from this run. */
  remembered?: Settings;
}

interface SuggestedCheck {
  target: string;
  source: string;
  match?: { target: string; source?: string }[];
}

export interface Definition<Id extends string, Schema extends z.ZodObject> {
  id: Id;
  title: string;
  summary: string;
  /** Whether it can end in `warning`. */
  warns?: boolean;
  /** Whether its results only mean something if they are kept from run to run. */
  needsWorkspace?: boolean;
  /** Present if it can run on a server. Gives the connections of any queries that it has beside its datasets. */
  remoteQueries?(settings: z.infer<Schema>): string[];
  settings: Schema;
  /**
   * The datasets and fields that it reads. In formulas, the entry with the key `target` has the prefix `target.`, and
   * any other has `source.`.
   */
  reads(settings: z.infer<Schema>): Record<string, Use>;
  /** The datasets and fields that it creates, so that the forms of later operations can offer them. */
  adds?(settings: z.infer<Schema>, fieldsOf: (dataset: string) => string[]): { dataset: string; fields: string[] }[];
  /** Datasets in which it only looks rows up. A new file for one of those does not start a new month. */
  lookUpLists?(settings: z.infer<Schema>): string[];
  /** The settings to change, so that each part of its key ignores `more`. */
  ignoring?(settings: z.infer<Schema>, more: Ignorable[][], keyFields: string[]): Partial<z.infer<Schema>>;
  /** A further check that its result suggests, and the words for the button that starts it. */
  followUp?(
    settings: z.infer<Schema>,
    counts: Record<string, number | undefined>,
  ): { label: string; check: SuggestedCheck } | undefined;
  run(settings: z.infer<Schema>, step: Step): Promise<Outcome<z.infer<Schema>>>;
}

export const defineOperation = <const Id extends string, Schema extends z.ZodObject>(
  definition: Definition<Id, Schema>,
) => definition;
