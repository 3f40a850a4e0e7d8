import { useEffect, useState } from 'react';
import type { Method, Request, Result } from '../../core/api/backend';
import { type Problem, toProblem } from '../../core/base/problem';
import { ClientJob } from './client';

export interface Query<M extends Method> {
  data?: Result<M>;
  problem?: Problem;
  /** Present while the answer is being worked out. `data` is then from the request before, if `keep` was asked for. */
  job?: ClientJob;
  retry(): void;
}

/** Asks the backend, again whenever the request or `version` changes, and cancels what is no longer wanted. */
export function useQuery<M extends Method>(
  method: M,
  request: Request<M> | undefined,
  { delay = 0, keep = false, version = '' } = {},
): Query<M> {
  const [attempt, setAttempt] = useState(0);
  const key = request && JSON.stringify([request, version, attempt]);
  const [answer, setAnswer] = useState<{ key?: string; data?: Result<M>; problem?: Problem }>({});
  const [job, setJob] = useState<ClientJob>();

  useEffect(() => {
    if (!key) return;
    const started = new ClientJob();
    let wanted = true;
    const ask = () =>
      started.call(method, JSON.parse(key)[0]).then(
        (data) => wanted && setAnswer({ key, data }),
        (error) => wanted && setAnswer({ key, problem: toProblem(error) }),
      );
    const timer = setTimeout(ask, delay);
    setJob(started);
    return () => {
      wanted = false;
      clearTimeout(timer);
      started.cancel();
    };
  }, [method, key, delay]);

  const current = answer.key === key;
  return {
    data: current || (keep && key) ? answer.data : undefined,
    problem: current ? answer.problem : undefined,
    job: key && !current ? job : undefined,
    retry: () => setAttempt(attempt + 1),
  };
}
