import type { Progress } from '../base/job';
import type { FileId } from '../base/store';
import type { Method, Reply, Request } from './backend';

/** How a page reaches a `Backend`, in a worker or behind `tieout serve`. */
export interface Connection {
  call<M extends Method>(method: M, request: Request<M>, jobId: string): Promise<Reply<M>>;
  cancel(jobId: string): Promise<void>;
  progress(jobId: string): Promise<Progress | undefined>;
  upload(content: Blob): Promise<FileId>;
  download(file: FileId): Promise<Blob>;
}
