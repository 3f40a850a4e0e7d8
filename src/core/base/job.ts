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

/** Pauses are spaced out, because each one costs up to 4 ms in a browser. */
const PAUSE_EVERY_MS = 40;
let lastPause = 0;

/** Reports progress, lets a cancel request arrive, and throws if one has. Long loops call it between batches. */
export async function checkpoint(job: Job, label: string, fraction?: number): Promise<void> {
  job.report({ label, fraction });
  if (performance.now() - lastPause > PAUSE_EVERY_MS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastPause = performance.now();
  }
  job.signal.throwIfAborted();
}

/** Settles as `work` does, or rejects as soon as the job is cancelled. It does not stop `work`. */
export function unlessCancelled<T>(work: Promise<T>, { signal }: Job): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = () => reject(signal.reason);
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
  });
}
