import type { Value } from '../base/engine';
import type { Job } from '../base/job';

// The interface by which statements reach a Trino server. It needs sockets, so it is implemented outside the core.

export interface TrinoColumn {
  name: string;
  /** As Trino spells it, such as `decimal(12, 2)`. */
  type: string;
}

export interface TrinoBatch {
  columns: TrinoColumn[];
  rows: Value[][];
}

/** Runs a statement of our own making. Stopping early, or cancelling the job, stops it on the server. */
export type RunStatement = (sql: string, job: Job) => AsyncIterable<TrinoBatch>;
