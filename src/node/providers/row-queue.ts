import { type Job, unlessCancelled } from '../../core/base/job';
import { BATCH_ROWS } from './provider';

/** Turns a driver that pushes rows into batches to pull, pausing it while too many wait. */
export class RowQueue<Row> {
  /** Whether the server has sent everything. */
  ended = false;
  private rows: Row[] = [];
  private failure?: unknown;
  private wake = () => {};

  constructor(private readonly flow: { pause(): void; resume(): void }) {}

  push(row: Row): void {
    if (this.rows.push(row) === BATCH_ROWS * 4) this.flow.pause();
    if (this.rows.length === 1) this.wake();
  }

  /** An error counts even after the end, and only the first one does. */
  end(error?: unknown): void {
    this.failure ??= error ?? undefined;
    this.ended = true;
    this.wake();
  }

  /** The last batch may be empty. */
  async *batches(job: Job): AsyncGenerator<Row[]> {
    for (let last = false; !last; ) {
      if (this.rows.length === 0 && !this.ended) {
        await unlessCancelled(new Promise<void>((resolve) => Object.assign(this, { wake: resolve })), job);
      }
      if (this.failure) throw this.failure;
      const { rows } = this;
      [this.rows, last] = [[], this.ended];
      if (rows.length >= BATCH_ROWS * 4) this.flow.resume();
      yield rows;
    }
  }
}
