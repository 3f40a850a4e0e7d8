import { toProblem } from '../../core/base/problem';
import { Session } from '../session';
import type { CommonOptions } from './options';
import { printJson, problemHelp, showProgress, warn } from './terminal';

/** The build puts it beside the bin. */
export const HELPER_SCRIPT = new URL(/* @vite-ignore */ 'helper.js', import.meta.url);

export function fail(error: unknown, json?: boolean): void {
  const problem = toProblem(error);
  if (json)
    printJson({
      status: problem.code === 'cancelled' ? 'cancelled' : 'error',
      verdict: problem.message,
      problem,
      operations: [],
    });
  warn([`tieout: ${problem.message}`, ...problemHelp(problem, false)].join('\n'));
  process.exitCode = 2;
}

/** Calls `stop` at the first signal to end, and ends at once at the second. However it ends, users' rows leave the temporary folder. */
export function onStop(session: Session | undefined, stop: () => void): void {
  let signals = 0;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'])
    process.on(signal, () => (signals++ === 0 ? stop() : process.exit(2)));
  process.once('exit', () => session?.store.close());
}

/** Gives a command a session, and turns its outcome into the exit status. Ctrl-C cancels; a second one ends at once. */
export async function act(options: CommonOptions, command: (session: Session) => Promise<number>): Promise<void> {
  const session = await Session.open({ ...options, helperScript: HELPER_SCRIPT }).catch((error) =>
    fail(error, options.json),
  );
  if (!session) return;
  const stopProgress = showProgress(session);
  onStop(session, () => session.cancel());
  try {
    process.exitCode = await command(session);
  } catch (error) {
    fail(error, options.json);
  } finally {
    stopProgress();
    await session.close();
  }
}
