export interface Progress {
  label: string;
  /** 0 to 1, where it is known. */
  fraction?: number;
}

/** One piece of work that a user waits for and may cancel. */
export interface Job {
  readonly signal: AbortSignal;
  report(progress: Progress): void;
}

/** Reports progress, lets a cancel request arrive, and throws if one has. Long loops call it between batches. */
export async function checkpoint(job: Job, label: string, fraction?: number): Promise<void> {
  job.report({ label, fraction });
  await new Promise((resolve) => setTimeout(resolve));
  job.signal.throwIfAborted();
}
