import { create } from 'zustand';
import type { Method, Request, Result } from '../../core/api/backend';
import type { Overview } from '../../core/api/overview';
import { type Problem, Refusal, toProblem } from '../../core/base/problem';
import type { Upload } from '../../core/reading/read-file';
import type { Download } from '../../core/reports/download';
import { connect } from './connect';

interface WorkspaceState {
  overview?: Overview;
  /** Why the workspace cannot be shown at all. */
  failure?: Problem;
  /** Set while another tab has the workspace. */
  takeOver?: () => void;
}

export const useWorkspace = create<WorkspaceState>(() => ({}));

const NOTHING: Overview = { datasets: [], dtps: [], runs: [], tests: [], history: [], connections: [] };
export const useOverview = (): Overview => useWorkspace((state) => state.overview) ?? NOTHING;

const connected = connect({
  onElsewhere: (takeOver) => useWorkspace.setState({ takeOver }),
  onCrash: () =>
    useWorkspace.setState({
      failure: {
        code: 'internal',
        message: 'The background worker stopped. Your saved work is safe: reload the page.',
      },
    }),
});

/** Calls that one gesture makes in turn share a job, and so one progress line and one Cancel. */
export class ClientJob {
  private static made = 0;
  private static readonly page = Math.random().toString(36).slice(2);
  readonly id = `${ClientJob.page}-${ClientJob.made++}`;
  cancelled = false;

  async call<M extends Method>(method: M, request: Request<M>): Promise<Result<M>> {
    const { connection } = await connected;
    if (this.cancelled) throw new DOMException('Cancelled', 'AbortError');
    const reply = await connection.call(method, request, this.id);
    if ('problem' in reply) throw new Refusal(reply.problem.code, reply.problem.message, reply.problem);
    return reply.result;
  }

  async cancel(): Promise<void> {
    this.cancelled = true;
    await (await connected).connection.cancel(this.id).catch(() => {});
  }

  async progress() {
    return (await connected).connection.progress(this.id).catch(() => undefined);
  }
}

export const call = <M extends Method>(method: M, request: Request<M>): Promise<Result<M>> =>
  new ClientJob().call(method, request);

export async function refresh(): Promise<void> {
  const overview = await call('overview', {});
  if (JSON.stringify(overview) !== JSON.stringify(useWorkspace.getState().overview))
    useWorkspace.setState({ overview });
}

export async function upload(file: File): Promise<Upload> {
  return { name: file.name, file: await (await connected).connection.upload(file) };
}

export async function save({ name, file }: Download): Promise<void> {
  const href = URL.createObjectURL(
    new Blob([await (await connected).connection.download(file)], { type: 'application/octet-stream' }),
  );
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

connected.then(async ({ shared }) => {
  useWorkspace.setState({ takeOver: undefined });
  await refresh().catch((error) => useWorkspace.setState({ failure: toProblem(error) }));
  // Scheduled runs write to a shared folder behind this page's back.
  if (shared) setInterval(() => refresh().catch(() => {}), 4000);
});
