import { unlessCancelled } from '../job';
import { type Problem, Refusal, toProblem } from '../problem';
import { type Bytes, type FileId, newId } from '../store';
import { type Gathered, gatherForHelper, type Helper, type Part } from './passes';

type Reply = { gathered: Gathered } | { problem: Problem };

/** A helper thread's side. A `Handle` is whatever lets it read a file there: a path, or a Blob. */
export function helping<Handle>(
  open: (handle: Handle) => Promise<Bytes>,
  transfer: (reply: Reply, buffers: ArrayBuffer[]) => Reply,
) {
  const controllers = new Map<string, AbortController>();
  return {
    async gather(id: string, part: Part, handles: Record<FileId, Handle>): Promise<Reply> {
      const controller = new AbortController();
      controllers.set(id, controller);
      try {
        const files = { open: (file: FileId) => open(handles[file] as Handle) };
        const { gathered, buffers } = await gatherForHelper(files, part, { signal: controller.signal, report() {} });
        return transfer({ gathered }, buffers);
      } catch (error) {
        return { problem: toProblem(error) };
      } finally {
        controllers.delete(id);
      }
    },
    cancel: async (id: string) => controllers.get(id)?.abort(),
  };
}
export type Helping<Handle> = ReturnType<typeof helping<Handle>>;

/** The other side, given a way to call that thread. */
export function helperOn<Handle>(thread: () => Helping<Handle>, handleOf: (file: FileId) => Promise<Handle>): Helper {
  return async (part, job) => {
    const [id, { file, index }] = [newId(), part.body];
    const handles = { [file]: await handleOf(file), [index]: await handleOf(index) };
    const reply = await unlessCancelled(thread().gather(id, part, handles), job).catch((error) => {
      thread().cancel(id);
      throw error;
    });
    if ('problem' in reply) throw new Refusal(reply.problem.code, reply.problem.message, reply.problem);
    return reply.gathered;
  };
}
