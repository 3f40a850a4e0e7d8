// How a part of a pass gets to another thread, and its result back.

import { type Job, unlessCancelled } from '../../base/job';
import { type Problem, Refusal, toProblem } from '../../base/problem';
import { type Bytes, type FileId, newId } from '../../base/store';
import { type Part, type PartResult, runPart } from './part';

/** Works a part out on another thread. */
export type Helper = (part: Part, job: Job) => Promise<PartResult>;

declare module '../../base/store' {
  interface Files {
    /** Further threads that can read them, one for each further core. */
    readonly helpers?: Helper[];
  }
}

/** Beyond this many threads, a pass waits for the disk. */
export const helperCount = (cores: number): number => Math.min(8, cores) - 1;

type Reply = { result: PartResult } | { problem: Problem };

export function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  return typeof value === 'object' && value ? Object.values(value).flatMap(buffersIn) : [];
}

/** A helper thread's side. A `Handle` is whatever lets it read a file there: a path, or a Blob. */
export function passServer<Handle>(
  open: (handle: Handle) => Promise<Bytes>,
  transfer: (reply: Reply, buffers: ArrayBuffer[]) => Reply,
) {
  const controllers = new Map<string, AbortController>();
  return {
    async run(id: string, part: Part, handles: Record<FileId, Handle>): Promise<Reply> {
      const controller = new AbortController();
      controllers.set(id, controller);
      try {
        const files = { open: (file: FileId) => open(handles[file] as Handle) };
        const { result } = await runPart(files, part, { signal: controller.signal, report() {} });
        return transfer({ result }, [...new Set(buffersIn(result))]);
      } catch (error) {
        return { problem: toProblem(error) };
      } finally {
        controllers.delete(id);
      }
    },
    cancel: async (id: string) => controllers.get(id)?.abort(),
  };
}
export type PassServer<Handle> = ReturnType<typeof passServer<Handle>>;

/** The other side, given a way to start that thread. */
export function passClient<Handle>(
  start: () => PassServer<Handle>,
  handleOf: (file: FileId) => Promise<Handle>,
): Helper {
  let thread: PassServer<Handle> | undefined;
  return async (part, job) => {
    const [id, handles] = [newId(), {} as Record<FileId, Handle>];
    for (const { file } of part.ranges.map((range) => part.files[range.file] as Part['files'][0]))
      handles[file] ??= await handleOf(file);
    thread ??= start();
    const reply = await unlessCancelled(thread.run(id, part, handles), job).catch((error) => {
      thread?.cancel(id);
      throw error;
    });
    if ('problem' in reply) throw new Refusal(reply.problem.code, reply.problem.message, reply.problem);
    return reply.result;
  };
}
