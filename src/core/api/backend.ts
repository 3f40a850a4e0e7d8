import type { Engine } from '../base/engine';
import type { Job, Progress } from '../base/job';
import { type Problem, Refusal, toProblem } from '../base/problem';
import type { Store } from '../base/store';
import type { Sheet } from '../findings/sheets';
import { type AuditId, type OpenProject, Workspace } from '../workspace/workspace';
import { addingCalls } from './adding-calls';
import { datasetCalls } from './dataset-calls';
import { dtpCalls } from './dtp-calls';
import { lineCalls } from './line-calls';
import { type Overview, overviewOf, runNow } from './overview';
import { referenceCalls } from './reference-calls';
import { reportCalls } from './report-calls';
import { reviewCalls } from './review-calls';
import { runCalls } from './run-calls';
import { suggestionCalls } from './suggestion-calls';
import { testCalls } from './test-calls';
import { needsEngine, openView, type View } from './views';
import { workspaceCalls } from './workspace-calls';

/** Calls that use the engine or make files. They run one at a time, in the order asked. */
const queued = {
  ...addingCalls,
  ...datasetCalls,
  ...lineCalls,
  ...dtpCalls,
  ...suggestionCalls,
  ...runCalls,
  ...reportCalls,
  ...reviewCalls,
  ...referenceCalls,
  ...testCalls,
  ...workspaceCalls,

  /** Returns once everything asked before it is done and saved. */
  settle: async (_: Workspace, __: object) => {},
};

/** Calls that only read, so screens stay live during a long run. */
const immediate = {
  overview: async (workspace: Workspace, _: object): Promise<Overview> => ({
    ...overviewOf(await workspace.manifest(), workspace.services.databases.connections()),
    projectEdits: workspace.project?.edits,
  }),
  storage: (workspace: Workspace, _: object) => workspace.store.storage(),
  audit: (workspace: Workspace, { audit }: { audit: AuditId }) => workspace.audit(audit),
  runNow,
};

export type Page = Omit<Sheet, 'read' | 'readLines'> & { rows: Awaited<ReturnType<Sheet['read']>> };

type Calls = typeof queued &
  typeof immediate & { page(workspace: Workspace, request: { view: View; from: number; to: number }): Promise<Page> };
export type Method = keyof Calls;
export type Request<M extends Method> = Parameters<Calls[M]>[1];
export type Result<M extends Method> = Awaited<ReturnType<Calls[M]>>;

/** Errors travel as data, since neither Comlink nor HTTP keeps an error's own properties. */
export type Reply<M extends Method> = { result: Result<M> } | { problem: Problem };

export function unwrap<M extends Method>(reply: Reply<M>): Result<M> {
  if ('problem' in reply) throw new Refusal(reply.problem.code, reply.problem.message, reply.problem);
  return reply.result;
}

const OPEN_VIEWS = 8;

/** Hints that nobody is waiting for. They give way to any other call, and start again after it. */
const IN_BACKGROUND: Method[] = ['causes', 'secondLook', 'countSuggested', 'suggestKeys', 'countCells'];
/** These need the causes themselves, so they gain nothing by going first. */
const AFTER_CAUSES: Method[] = ['report', 'splitReport', 'evidence', 'summary'];

/** The product behind every front end: the browser's worker, the local server and the CLI. Requests and results are JSON. */
export class Backend {
  readonly workspace: Workspace;
  private readonly jobs = new Map<string, { controller: AbortController; progress?: Progress }>();
  private readonly views = new Map<string, Sheet>();
  private queue: Promise<unknown> = Promise.resolve();
  private interruption = new AbortController();
  private viewsOf?: object;

  constructor(store: Store, engine: Engine, project?: OpenProject) {
    this.workspace = new Workspace(store, engine, project);
  }

  async call<M extends Method>(method: M, request: Request<M>, jobId: string): Promise<Reply<M>> {
    const state: { controller: AbortController; progress?: Progress } = { controller: new AbortController() };
    const job: Job = { signal: state.controller.signal, report: (progress) => Object.assign(state, { progress }) };
    this.jobs.set(jobId, state);
    try {
      return { result: (await this.dispatch(method, request as never, job)) as Result<M> };
    } catch (error) {
      return { problem: toProblem(job.signal.aborted ? job.signal.reason : error) };
    } finally {
      this.jobs.delete(jobId);
    }
  }

  cancel(jobId: string): void {
    this.jobs.get(jobId)?.controller.abort();
  }

  progress(jobId: string): Progress | undefined {
    return this.jobs.get(jobId)?.progress;
  }

  /** Resolves when all the calls made so far have ended and been tidied up after. */
  async idle(): Promise<void> {
    await this.queue;
  }

  private dispatch(method: Method, request: never, job: Job): Promise<unknown> {
    if (method === 'page') return this.page(request, job);
    if (Object.hasOwn(immediate, method)) return immediate[method as keyof typeof immediate](this.workspace, request);
    if (!Object.hasOwn(queued, method)) throw new Refusal('settings', `There is no call “${method}”.`);
    const work = (within: Job) => queued[method as keyof typeof queued](this.workspace, request, within);
    if (IN_BACKGROUND.includes(method)) return this.inBackground<unknown>(job, work);
    if (!AFTER_CAUSES.includes(method)) this.interrupt();
    return this.inTurn<unknown>(job, () => work(job));
  }

  private interrupt(): void {
    this.interruption.abort();
    this.interruption = new AbortController();
  }

  private async inBackground<T>(job: Job, work: (job: Job) => Promise<T>): Promise<T> {
    for (;;) {
      const attempt = { ...job, signal: AbortSignal.any([job.signal, this.interruption.signal]) };
      try {
        return await this.inTurn(attempt, () => work(attempt));
      } catch (error) {
        if (job.signal.aborted || !attempt.signal.aborted) throw error;
      }
    }
  }

  private inTurn<T>(job: Job, work: () => Promise<T>): Promise<T> {
    const { loader } = this.workspace.services;
    job.report({ label: 'Waiting for other work to finish' });
    const result = this.queue.then(async () => {
      job.signal.throwIfAborted();
      job.report({ label: 'Working' });
      try {
        return await work();
      } catch (error) {
        throw await loader.recover(error);
      }
    });
    const tidy = () => this.workspace.release().catch(() => {});
    this.queue = result.then(tidy, tidy);
    return result;
  }

  private async page({ view, from, to }: Request<'page'>, job: Job): Promise<Page> {
    // What a name or number stands for can change with any commit.
    const manifest = await this.workspace.manifest();
    if (manifest !== this.viewsOf) this.views.clear();
    this.viewsOf = manifest;
    const key = JSON.stringify(view);
    const open = async () => this.views.get(key) ?? openView(this.workspace, view, job);
    const waits = needsEngine(view) && !this.views.has(key);
    if (waits && !('findings' in view)) this.interrupt();
    const { read, ...sheet } = await (waits ? this.inTurn(job, open) : open());
    this.views.delete(key);
    this.views.set(key, { read, ...sheet });
    if (this.views.size > OPEN_VIEWS) this.views.delete(this.views.keys().next().value as string);
    return { ...sheet, rows: await read(Math.min(from, sheet.length), Math.min(to, sheet.length)) };
  }
}
