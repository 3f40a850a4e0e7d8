import { wrap } from 'comlink';
import type { Connection } from '../../core/api/connection';
import { Refusal } from '../../core/base/problem';

const TOKEN_KEY = 'tieout-token';
const LOCK = 'tieout-workspace';

export interface Events {
  /** Another tab holds the workspace. `takeOver` claims it for this one. */
  onElsewhere(takeOver: () => void): void;
  onCrash(): void;
}

function serverConnection(token: string): Connection {
  const post = async (path: string, body?: BodyInit) => {
    const response = await fetch(`api/${path}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body,
    }).catch(() => {
      throw new Refusal(
        'storage',
        '“tieout serve” is no longer running. Start it again, and open the address that it prints.',
      );
    });
    if (response.ok) return response;
    const { problem } = await response.json();
    throw new Refusal(problem.code, problem.message, problem);
  };
  const result = async (path: string, body?: BodyInit) => (await (await post(path, body)).json()).result;
  return {
    call: async (method, request, jobId) => {
      const reply = await (await post('call', JSON.stringify({ method, request, jobId }))).json();
      return { result: undefined, ...reply };
    },
    cancel: (jobId) => result(`cancel/${jobId}`),
    progress: (jobId) => result(`progress/${jobId}`),
    upload: (content) => result('upload', content),
    download: async (file) => (await post(`download/${file}`)).blob(),
  };
}

/** The token that `tieout serve --workspace` printed, if this page's server has a workspace. */
async function serverToken(): Promise<string | undefined> {
  const given = new URLSearchParams(location.search).get('token');
  if (given) {
    localStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, '', location.pathname + location.hash);
    return given;
  }
  const known = localStorage.getItem(TOKEN_KEY);
  if (!known || (await fetch('api/progress/none', { method: 'POST' })).status === 401) return known ?? undefined;
  localStorage.removeItem(TOKEN_KEY);
  return undefined;
}

/** Resolves once this tab is the one with the workspace. `onLost` follows if another takes it. */
function holdLock(onWaiting: Events['onElsewhere'], onLost: () => void): Promise<void> {
  if (!navigator.locks) return Promise.resolve();
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const request = (options: LockOptions) => {
      let held = false;
      const hold = () => {
        held = true;
        clearTimeout(timer);
        resolve();
        return new Promise(() => {});
      };
      // Where storage is blocked, so are locks, and there is nothing to share.
      navigator.locks
        .request(LOCK, options, hold)
        .catch((error) => (held ? onLost() : error.name === 'SecurityError' && hold()));
    };
    const steal = () => {
      waiting.abort();
      request({ steal: true });
    };
    // After a reload, the page before may take a moment to let go.
    const timer = setTimeout(() => onWaiting(steal), 700);
    request({ signal: waiting.signal });
  });
}

export async function connect({ onElsewhere, onCrash }: Events): Promise<{ connection: Connection; shared: boolean }> {
  const token = await serverToken().catch(() => undefined);
  if (token) return { connection: serverConnection(token), shared: true };
  let worker: Worker | undefined;
  await holdLock(onElsewhere, () => {
    worker?.terminate();
    onElsewhere(() =>
      holdLock(
        (steal) => steal(),
        () => {},
      ).then(() => location.reload()),
    );
  });
  worker = new Worker(new URL('../../worker/worker.ts', import.meta.url), { type: 'module' });
  worker.addEventListener('error', onCrash);
  return { connection: wrap<Connection>(worker) as Connection, shared: false };
}
