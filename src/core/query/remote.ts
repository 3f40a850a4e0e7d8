// An engine that runs an operation where its rows are, so that only counts and findings travel. Any operation runs on
// the local engine. One that can run remotely too builds the same plan, and finds its rows with `classify`.

import type { Job } from '../base/job';
import type { Files } from '../base/store';
import type { Table } from '../tables/table';
import type { DatasetSql } from './dataset-sql';
import type { AmountSql, Measured } from './measured';
import type { Scope } from './scope';

export interface RemoteExecutor {
  /** The product's name, for messages. */
  readonly engine: string;
  readonly connection: string;
  /** A table whose rows stay on the server. It holds the first `sampleRows` of them, to look at. */
  describe(files: Files, query: string, sampleRows: number, job: Job): Promise<Table>;
  scope(files: Files, ...rest: ConstructorParameters<typeof Scope>): RemoteScope;
  /**
   * Refuses if the connection is read-only. Otherwise returns a function that writes the query's rows to the new table
   * `into`, and resolves to the SQL that it ran.
   */
  tableWriter(query: string, into: string): (job: Job) => Promise<string>;
}

export interface RemoteScope extends Scope {
  side(key: string): RemoteDatasetSql;
  /** Runs one query. Fetched rows go into a table for each side, ordered by key, and have no line. */
  classify(query: Classification, sides: RemoteDatasetSql[]): Promise<Classified>;
}

export const isRemote = (scope: Scope): scope is RemoteScope => 'classify' in scope;

export interface RemoteDatasetSql extends DatasetSql {
  /** SQL for a row's cells as one text. A row on a server has no number by which to fetch it later. */
  readonly cells: string;
  /** SQL by which rows sort where nothing else decides. */
  readonly order: string[];
}

/**
 * A query that gives every row a state, counts the rows in each state, and fetches those whose state is in `fetched`.
 * Its strings are SQL over `from`.
 */
export interface Classification {
  from: string;
  /** SQL for a row's state, a small integer. */
  state: string;
  fetched: number[];
  /** The side that a fetched row belongs to. */
  sideOf(state: number): RemoteDatasetSql;
  cells: string;
  key: string[];
  /** The sort terms that rank the rows of one key. */
  terms?: { sql: string; order: string }[];
  /** Further sort terms, which order the rows that tie on `terms`. */
  rest: string[];
  amount?: AmountSql;
  /** Stops at the first new key after this many rows. */
  enough?: number;
}

export interface Fetched {
  table: Table;
  /** For each row: its state, the first row of its key, and whether it ties with that one. */
  states: number[];
  leads: number[];
  tied: boolean[];
  amounts: bigint[];
  currencies: string[];
}

export interface Classified {
  /** For each side. */
  fetched: Fetched[];
  /** False if it stopped at `enough`. */
  complete: boolean;
  /** How many rows are in these states, or in any. */
  rowsIn(states?: number[]): number;
  /** The total of these states, and the amounts of the first side's rows. */
  measured(states?: number[]): Measured | undefined;
}
